// The heavy part of an import: parse, redact, and place every result. It runs on a thread of its own.
import type { ScanOptions } from "../../engagement/scans.js";
import { items } from "../../sarif/loose.js";
import { checkSarif, type SarifLog } from "../../sarif/parse.js";
import type { Manifest } from "../../source/manifest.js";
import { PinnedTree } from "../../source/tree.js";
import { redactScan } from "../secrets/redact.js";
import { parseLog, type Sarif } from "./parse-log.js";
import { type ReadScan, readResults } from "./read-results.js";

export interface ScanJob {
  /** A new log, or one that is evidence already. */
  readonly log: { readonly sarif: Sarif; readonly name: string } | { readonly stored: Uint8Array };
  readonly root: string;
  readonly manifest: Manifest;
  readonly options: ScanOptions;
}

/** Bytes rather than objects, so that handing it to the main thread takes no time. */
export interface PackedScan extends ReadScan {
  /** The redacted log, if it was new. */
  readonly redacted: Uint8Array<ArrayBuffer>;
  /** The results that report a problem, each as JSON, one after the other; `ends` has where each ends. */
  readonly results: Uint8Array<ArrayBuffer>;
  readonly ends: Float64Array;
  /** By run and by result: its position among those, or -1 if it reports no problem. */
  readonly positions: readonly Int32Array[];
}

export async function runScanJob({ log: given, root, manifest, options }: ScanJob): Promise<PackedScan> {
  const log =
    "stored" in given ? parseStored(given.stored) : ((await redactScan(parseLog(given.sarif, given.name))) as SarifLog);
  const byRun = (log.runs ?? []).map((run) => new Array<string | undefined>(items(run.results).length).fill(undefined));
  const read = readResults(log, new PinnedTree(root, manifest), options, (result) => {
    (byRun[result.run] ?? [])[result.result] = JSON.stringify(result);
  });
  let count = 0;
  const positions = byRun.map((run) => Int32Array.from(run, (json) => (json === undefined ? -1 : count++)));
  return {
    ...read,
    ...pack(byRun.flat().filter((json) => json !== undefined)),
    positions,
    redacted: pack("stored" in given ? [] : [JSON.stringify(log), "\n"]).results,
  };
}

function parseStored(bytes: Uint8Array): SarifLog {
  return checkSarif(JSON.parse(new TextDecoder().decode(bytes)), "The stored scan");
}

function pack(texts: readonly string[]): Pick<PackedScan, "results" | "ends"> {
  let length = 0;
  const ends = Float64Array.from(texts, (text) => {
    length += Buffer.byteLength(text);
    return length;
  });
  const bytes = Buffer.alloc(length);
  for (const [index, text] of texts.entries()) bytes.write(text, ends[index - 1] ?? 0);
  return { results: bytes, ends };
}
