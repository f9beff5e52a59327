import { MIB } from "../files.js";
import { isRecord, nestsDeeperThan, parseJson } from "../json.js";
import { decodeText, truncate } from "../text.js";
import { SarifError } from "./errors.js";
import { text } from "./loose.js";

export const MAX_SARIF_BYTES = 256 * MIB;
const MAX_DEPTH = 200;

/** A SARIF 2.1.0 log whose outline was checked. Nothing inside a run is trusted to follow the schema. */
export interface SarifLog {
  readonly runs?: readonly Readonly<Record<string, unknown>>[] | null;
  readonly [property: string]: unknown;
}

const ASK_FOR_SARIF = "Run the scanner again with its SARIF output format.";

/** Reads a log however it was saved. `fileName` is for messages only. */
export function parseSarif(bytes: Uint8Array, fileName: string): SarifLog {
  if (bytes.length > MAX_SARIF_BYTES) {
    const limit = `${MAX_SARIF_BYTES / MIB} MiB`;
    throw new SarifError("too-large", `${fileName} is larger than the limit of ${limit}. Scan the tree in parts.`);
  }
  const packaging = packagingOf(bytes);
  if (packaging) throw notSarif(fileName, `it is a ${packaging} archive`, "Unpack it first.");
  const source = decodeText(bytes).text;
  const start = source.search(/\S/);
  if (start === -1) throw notSarif(fileName, "it is empty", "Check that the scanner finished, and run it again.");
  if (source[start] === "<") throw notSarif(fileName, "it is XML or HTML", ASK_FOR_SARIF);
  if (nestsDeeperThan(MAX_DEPTH, source)) throw tooDeep(fileName);
  return checkOutline(parseJson(source, fileName), fileName);
}

/** `parseSarif` for a log that is already parsed. */
export function checkSarif(value: unknown, fileName: string): SarifLog {
  if (isDeeperThan(MAX_DEPTH, value)) throw tooDeep(fileName);
  return checkOutline(value, fileName);
}

/** Its version, its runs and their lists of results. */
function checkOutline(value: unknown, fileName: string): SarifLog {
  if (!isRecord(value)) throw notSarif(fileName, "its top level is not a JSON object", ASK_FOR_SARIF);
  if (!("runs" in value)) throw notSarif(fileName, 'it has no "runs" at its top level', ASK_FOR_SARIF);
  checkVersion(value, fileName);
  const runs = value.runs ?? [];
  if (!Array.isArray(runs)) throw notSarif(fileName, '"runs" is not an array', ASK_FOR_SARIF);
  runs.forEach((run: unknown, index) => {
    if (!isRecord(run)) throw notSarif(fileName, `runs[${index}] is not an object`, ASK_FOR_SARIF);
    if (!Array.isArray(run.results ?? [])) {
      throw notSarif(fileName, `runs[${index}].results is not an array`, ASK_FOR_SARIF);
    }
  });
  return value;
}

function checkVersion(log: Record<string, unknown>, fileName: string): void {
  const version = text(log.version) ?? text(log.$schema)?.match(/\d+\.\d+\.\d+/)?.[0];
  if (version === undefined) {
    throw notSarif(fileName, 'it names no "version"', 'If it is SARIF 2.1.0, add "version": "2.1.0" at its top level.');
  }
  if (/^2\.1(\.0)?(-|$)/.test(version)) return;
  throw new SarifError(
    "unsupported-sarif-version",
    `${fileName} is SARIF version ${truncate(version, 40)}, and findgate reads version 2.1.0. ` +
      "Have the scanner write 2.1.0, or convert the file with the SARIF Multitool.",
  );
}

function packagingOf(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return "gzip";
  return bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 0x03 ? "zip" : undefined;
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return depth === 0 || children.some((child) => isDeeperThan(depth - 1, child));
}

function tooDeep(fileName: string): SarifError {
  const message = `${fileName} nests deeper than the limit of ${MAX_DEPTH} levels. Remove the nested property.`;
  return new SarifError("too-deep", message);
}

function notSarif(fileName: string, cause: string, fix: string): SarifError {
  return new SarifError("not-sarif", `${fileName} is not a SARIF log: ${cause}. ${fix}`);
}
