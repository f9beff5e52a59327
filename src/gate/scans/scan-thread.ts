import { parentPort } from "node:worker_threads";
import { FindgateError } from "../../errors.js";
import { parseLog } from "./parse-log.js";
import { type PackedScan, runScanJob, type ScanJob } from "./scan-job.js";

export type ScanTask = ScanJob | { readonly check: Uint8Array; readonly name: string };

/** An error loses its class between threads, so an expected one travels as its parts. */
export interface ScanReply {
  readonly packed?: PackedScan;
  readonly refusal?: Pick<FindgateError, "kind" | "code" | "message">;
}

function reply(message: ScanReply, transfer: ArrayBuffer[] = []): void {
  parentPort?.postMessage(message, transfer);
}

parentPort?.once("message", async (task: ScanTask) => {
  try {
    if ("check" in task) {
      parseLog(task.check, task.name);
      reply({});
    } else {
      const packed = await runScanJob(task);
      reply({ packed }, [packed.redacted.buffer, packed.results.buffer]);
    }
  } catch (error) {
    if (!(error instanceof FindgateError)) throw error;
    const { kind, code, message } = error;
    reply({ refusal: { kind, code, message } });
  }
});
