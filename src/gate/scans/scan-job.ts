// The heavy part of an import: parse, redact, and place every result. It runs on a thread of its own.
import type { ScanOptions } from "../../engagement/scans.js";
import { items } from "../../sarif/loose.js";
import { checkSarif, parseSarif, type SarifLog } from "../../sarif/parse.js";
import type { Manifest } from "../../source/manifest.js";
import { PinnedTree } from "../../source/tree.js";
import { redactScan } from "../secrets/redact.js";
import { type ReadScan, readResults } from "./read-results.js";

/** A log as a caller has it: the bytes of the file, its text, or the parsed value. */
export type Sarif = Uint8Array | string | object;

export interface ScanJob {
  /** A new log, or one that is evidence already. */
  readonly log: { readonly sarif: Sarif; readonly name: string } | { readonly stored: Uint8Array };
  readonly root: string;
  readonly manifest: Manifest;
  readonly options: ScanOptions;
}

/** Bytes rather than objects, so that handing it to the main thread takes no time. */
export interface PackedScan extends Omit<ReadScan, "results"> {
  /** The redacted log, if it was new. */
  readonly redacted: Uint8Array<ArrayBuffer>;
  /** Each result as JSON, one after the other; `ends` has where each ends. */
  readonly results: Uint8Array<ArrayBuffer>;
  readonly ends: Float64Array;
  /** By run and by result: its position among those, or -1 if it reports no problem. */
  readonly positions: readonly Int32Array[];
}

export async function runScanJob({ log: given, root, manifest, options }: ScanJob): Promise<PackedScan> {
  const log = "stored" in given ? parseStored(given.stored) : ((await redactScan(parse(given))) as SarifLog);
  const { results, ...read } = readResults(log, new PinnedTree(root, manifest), options);
  const lines = results.map((result) => JSON.stringify(result));
  const positions = (log.runs ?? []).map((run) => new Int32Array(items(run.results).length).fill(-1));
  for (const [position, { run, result }] of results.entries()) positions[run]?.set([position], result);
  return {
    ...read,
    ...pack(lines),
    positions,
    redacted: pack("stored" in given ? [] : [JSON.stringify(log), "\n"]).results,
  };
}

function parse({ sarif, name }: { sarif: Sarif; name: string }): SarifLog {
  if (typeof sarif === "string") return parseSarif(Buffer.from(sarif), name);
  return sarif instanceof Uint8Array ? parseSarif(sarif, name) : checkSarif(sarif, name);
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
