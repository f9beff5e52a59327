import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { ScanOptions } from "../../engagement/scans.js";
import { FindgateError } from "../../errors.js";
import { MIB } from "../../files.js";
import type { PinnedTree } from "../../source/tree.js";
import type { ReadResult, ReadScan } from "./read-results.js";
import type { PackedScan, ScanJob } from "./scan-job.js";
import type { ScanReply } from "./scan-thread.js";

/** A smaller log is read before a thread could have started. */
const THREAD_ABOVE_BYTES = MIB / 8;
const THREAD_HEAP_MB = 4096;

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
    const content = "stored" in log ? log.stored : log.sarif;
    const isSmall =
      (typeof content === "string" || content instanceof Uint8Array) && content.length <= THREAD_ABOVE_BYTES;
    const packed = isSmall ? await (await import("./scan-job.js")).runScanJob(job) : await onThread(job, signal);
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
    for (let index = from; index < Math.min(to, this.size); index += 1) {
      const json = Buffer.from(results.buffer).toString("utf8", ends[index - 1] ?? 0, ends[index]);
      yield JSON.parse(json) as ReadResult;
    }
  }

  find(run: number, result: number): ReadResult | undefined {
    const position = this.#packed.positions[run]?.[result] ?? -1;
    const [found] = position === -1 ? [] : this.results(position, position + 1);
    return found;
  }
}

async function onThread(job: ScanJob, signal: AbortSignal | undefined): Promise<PackedScan> {
  const script = createRequire(import.meta.url).resolve("#dist/gate/scans/scan-thread.js");
  const worker = new Worker(script, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB } });
  try {
    worker.postMessage(job);
    const [reply] = (await once(worker, "message", { signal })) as [ScanReply];
    if ("refusal" in reply) throw new FindgateError(reply.refusal.kind, reply.refusal.code, reply.refusal.message);
    return reply;
  } finally {
    await worker.terminate();
  }
}
