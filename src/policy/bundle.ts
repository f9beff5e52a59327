import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { errnoOf } from "../errors.js";
import { fileError, MIB, readInputFile } from "../files.js";
import { isRecord, parseJson } from "../json.js";
import { decodeText } from "../text.js";
import { PolicyError } from "./errors.js";

export const SCHEMA_FILE = "findgate.cedarschema";

/** The most text, as UTF-8, that the schema and the policy files may hold together. */
export const MAX_BUNDLE_BYTES = MIB;

/** Neither hidden nor in another folder. */
export const POLICY_FILE_NAME = /^[^./\\\p{Cc}\p{Cs}][^/\\\p{Cc}\p{Cs}]*\.[cC][eE][dD][aA][rR]$/u;

export interface PolicyFile {
  readonly name: string;
  readonly text: string;
}

/** Policies and their schema. Files are sorted by name; all text has LF line ends and no byte order mark. */
export interface Bundle {
  readonly schema: string;
  readonly files: readonly PolicyFile[];
}

/** Reads `folder/*.cedar` and the schema beside them. How a file was saved does not change the result. */
export async function readBundle(folder: string): Promise<Bundle> {
  const paths = await listPolicyFiles(folder);
  let size = 0;
  const read = async (name: string): Promise<string> => {
    // UTF-32 takes four times the room of the text that the limit counts.
    const bytes = await readInputFile(join(folder, name), 4 * MAX_BUNDLE_BYTES);
    const text = normalizeText(decodeText(bytes).text);
    size += Buffer.byteLength(text);
    checkSize(size);
    return text;
  };
  const schema = await read(SCHEMA_FILE);
  const files: PolicyFile[] = [];
  for (const path of paths) files.push({ name: path, text: await read(path) });
  return normalizeBundle({ schema, files });
}

/** One spelling, so that the same policies have the same hash on every system. */
export function normalizeBundle({ schema, files }: Bundle): Bundle {
  const normal = files.map(({ name, text }) => ({ name: name.normalize("NFC"), text: normalizeText(text) }));
  return { schema: normalizeText(schema), files: normal.sort((a, b) => (a.name < b.name ? -1 : 1)) };
}

function normalizeText(text: string): string {
  return text
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .toWellFormed();
}

/** The schema and the policy files, as a folder would hold them. */
export function filesOf({ schema, files }: Bundle): PolicyFile[] {
  return [...files, { name: SCHEMA_FILE, text: schema }];
}

/** The names of the files that only one bundle has, or that differ. */
export function differingFiles(a: Bundle, b: Bundle): string[] {
  const [ours, theirs] = [filesOf(a), filesOf(b)];
  const textIn = (files: readonly PolicyFile[], name: string) => files.find((file) => file.name === name)?.text;
  const names = new Set([...ours, ...theirs].map(({ name }) => name));
  return [...names].filter((name) => textIn(ours, name) !== textIn(theirs, name)).sort();
}

export async function listPolicyFiles(folder: string): Promise<string[]> {
  const paths = await readdir(folder, { recursive: true }).catch((cause: unknown): string[] => {
    if (errnoOf(cause) === "ENOENT") return [];
    throw fileError("read", folder, cause);
  });
  // Hidden files are an editor's or a file manager's, such as `.#roles.cedar` and `._roles.cedar`.
  const found = paths.filter((path) => /\.cedar$/i.test(path) && !/(^|[\\/])\./.test(path));
  const nested = found.find((path) => path !== basename(path));
  if (nested !== undefined) {
    const message = `${join(folder, nested)} is in a subfolder, where it would have no effect. Move it into ${folder}, or out of it.`;
    throw new PolicyError("invalid-bundle", message);
  }
  const misnamed = found.find((path) => !POLICY_FILE_NAME.test(path));
  if (misnamed !== undefined) {
    throw new PolicyError(
      "invalid-bundle",
      `${JSON.stringify(misnamed)} in ${folder} cannot name a policy file. Rename it.`,
    );
  }
  if (found.length === 0) {
    const message = `There are no .cedar files in ${folder}. Name the folder that holds the policies, or run \`findgate init\`, which writes the default ones.`;
    throw new PolicyError("no-policies", message);
  }
  return found;
}

function checkSize(bytes: number): void {
  if (bytes <= MAX_BUNDLE_BYTES) return;
  const message = `The policies and schema are larger than the limit of ${MAX_BUNDLE_BYTES / MIB} MiB in all. Shorten them.`;
  throw new PolicyError("policies-too-large", message);
}

/** The bytes that are kept as evidence. Their SHA-256 is an entry's `policies`. */
export function encodeBundle({ schema, files }: Bundle): Uint8Array {
  return Buffer.from(JSON.stringify({ schema, files: files.map(({ name, text }) => ({ name, text })) }));
}

export function decodeBundle(bytes: Uint8Array): Bundle {
  const value = parseJson(new TextDecoder().decode(bytes), "the policy bundle");
  if (!isRecord(value) || !isText(value.schema) || !Array.isArray(value.files) || !value.files.every(isPolicyFile)) {
    const message =
      'A policy bundle is {"schema": TEXT, "files": [{"name": TEXT, "text": TEXT}]}, and this is not one.';
    throw new PolicyError("invalid-bundle", message);
  }
  return { schema: value.schema, files: value.files };
}

/** Refuses a bundle that is too large, wherever it came from. */
export function checkBundleSize({ schema, files }: Bundle): void {
  checkSize(files.reduce((sum, file) => sum + Buffer.byteLength(file.text), Buffer.byteLength(schema)));
}

function isPolicyFile(value: unknown): value is PolicyFile {
  return isRecord(value) && isText(value.name) && POLICY_FILE_NAME.test(value.name) && isText(value.text);
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value.isWellFormed();
}
