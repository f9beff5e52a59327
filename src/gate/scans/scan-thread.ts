import { parentPort } from "node:worker_threads";
import { FindgateError } from "../../errors.js";
import { type PackedScan, runScanJob, type ScanJob } from "./scan-job.js";

/** An error loses its class between threads, so an expected one travels as its parts. */
export type ScanReply = PackedScan | { readonly refusal: Pick<FindgateError, "kind" | "code" | "message"> };

parentPort?.once("message", async (job: ScanJob) => {
  try {
    const packed = await runScanJob(job);
    parentPort?.postMessage(packed satisfies ScanReply, [packed.redacted.buffer, packed.results.buffer]);
  } catch (error) {
    if (!(error instanceof FindgateError)) throw error;
    const { kind, code, message } = error;
    parentPort?.postMessage({ refusal: { kind, code, message } } satisfies ScanReply);
  }
});
