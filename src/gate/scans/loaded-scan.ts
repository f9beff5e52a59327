import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { ScanOptions } from "../../engagement/scans.js";
import { errnoOf, FindgateError } from "../../errors.js";
import { MIB } from "../../files.js";
import type { PinnedTree } from "../../source/tree.js";
import { parseLog } from "./parse-log.js";
import type { ReadResult, ReadScan } from "./read-results.js";
import type { PackedScan, ScanJob } from "./scan-job.js";
import type { ScanReply, ScanTask } from "./scan-thread.js";

/** A smaller log is read before a thread could have started. */
const THREAD_ABOVE_BYTES = MIB / 8;
const CHECK_ON_THREAD_ABOVE_BYTES = 8 * MIB;

/** V8 lets garbage grow to four times the live data in a heap of 2 GiB or more, and to twice in a smaller one. */
function heapMbFor(task: ScanTask): number {
  return "check" in task || sizeOf(task.log) <= 64 * MIB ? 2_000 : 4_096;
}

/** That of a parsed log is unknown. */
function sizeOf(log: ScanJob["log"]): number {
  const content = "stored" in log ? log.stored : log.sarif;
  return typeof content === "string" || content instanceof Uint8Array ? content.length : Number.POSITIVE_INFINITY;
}

/** A log whose results have been placed in one pinned tree. */
export class LoadedScan {
  readonly summary: ReadScan["summary"];
  readonly advice: ReadScan["advice"];
  readonly #packed: Pick<PackedScan, "results" | "ends" | "positions">;

  /** Also gives the redacted bytes of a log that was not stored yet. */
  static async load(
    log: ScanJob["log"],
    { root, manifest }: PinnedTree,
    options: ScanOptions,
    signal?: AbortSignal,
  ): Promise<{ scan: LoadedScan; redacted: Uint8Array }> {
    const job = { log, root, manifest, options };
    const packed =
      sizeOf(log) <= THREAD_ABOVE_BYTES
        ? await (await import("./scan-job.js")).runScanJob(job)
        : ((await onThread(job, "name" in log ? log.name : "The scan", signal)).packed as PackedScan);
    return { scan: new LoadedScan(packed), redacted: packed.redacted };
  }

  private constructor({ summary, advice, results, ends, positions }: PackedScan) {
    this.summary = summary;
    this.advice = advice;
    this.#packed = { results, ends, positions };
  }

  /** How many results report a problem. */
  get size(): number {
    return this.#packed.ends.length;
  }

  /** Those of them from one position up to another, in the order of the log. */
  *results(from = 0, to = this.size): Generator<ReadResult> {
    const { results, ends } = this.#packed;
    const bytes = Buffer.from(results.buffer);
    for (let index = from; index < Math.min(to, this.size); index += 1) {
      yield JSON.parse(bytes.toString("utf8", ends[index - 1] ?? 0, ends[index])) as ReadResult;
    }
  }

  find(run: number, result: number): ReadResult | undefined {
    const position = this.#packed.positions[run]?.[result] ?? -1;
    const [found] = position === -1 ? [] : this.results(position, position + 1);
    return found;
  }
}

/** Throws if a log cannot be imported. A large one is parsed on a thread, whose memory is given back at once. */
export async function checkLog(bytes: Uint8Array, name: string): Promise<void> {
  if (bytes.length > CHECK_ON_THREAD_ABOVE_BYTES) await onThread({ check: bytes, name }, name);
  else parseLog(bytes, name);
}

async function onThread(task: ScanTask, name: string, signal?: AbortSignal): Promise<ScanReply> {
  const script = createRequire(import.meta.url).resolve("#dist/gate/scans/scan-thread.js");
  const worker = new Worker(script, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: heapMbFor(task) } });
  try {
    worker.postMessage(task);
    const [reply] = (await once(worker, "message", { signal })) as [ScanReply];
    if (reply.refusal) throw new FindgateError(reply.refusal.kind, reply.refusal.code, reply.refusal.message);
    return reply;
  } catch (cause) {
    if (errnoOf(cause) !== "ERR_WORKER_OUT_OF_MEMORY") throw cause;
    throw new FindgateError("input", "too-large", `${name} does not fit in memory. Scan the tree in parts.`, { cause });
  } finally {
    await worker.terminate();
  }
}
