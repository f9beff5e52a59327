// Checkpoints, as in c2sp.org/tlog-checkpoint.
import { fromBase64, fromHex, toBase64, toHex } from "./bytes.js";
import { malformedNote, openNote, parseNote, type Signing, signNote, type Verifier } from "./note.js";
import type { TreeHead } from "./proofs.js";

export interface Checkpoint extends TreeHead {
  readonly origin: string;
  /** The signed note itself. */
  readonly note: string;
}

export function encodeHash(hash: string): string {
  return toBase64(fromHex(hash));
}

export function decodeHash(base64: string): string | undefined {
  const bytes = fromBase64(base64);
  return bytes?.length === 32 ? toHex(bytes) : undefined;
}

/** Decimal, with no sign and no leading zero. */
export function decodeCount(text: string): number | undefined {
  return /^(0|[1-9]\d*)$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : undefined;
}

export function signCheckpoint(signer: Signing, { size, root }: TreeHead): Checkpoint {
  const origin = signer.verifier.name;
  return { origin, size, root, note: signNote(signer, `${origin}\n${size}\n${encodeHash(root)}\n`) };
}

/** What a checkpoint says. Its signature is not verified. */
export function parseCheckpoint(note: string): Checkpoint {
  const lines = parseNote(note).text.slice(0, -1).split("\n");
  const [origin = "", count = "", encodedRoot = ""] = lines;
  const size = decodeCount(count);
  const root = decodeHash(encodedRoot);
  if (lines.includes("")) throw malformedNote("it has an empty line before its signatures");
  if (size === undefined) throw malformedNote("its second line is not a number of entries");
  if (root === undefined) throw malformedNote("its third line is not a SHA-256 hash in base64");
  return { origin, size, root, note };
}

export function openCheckpoint(note: string, verifier: Verifier): Checkpoint {
  openNote(note, verifier);
  const checkpoint = parseCheckpoint(note);
  if (checkpoint.origin !== verifier.name) throw malformedNote(`its first line is not ${verifier.name}`);
  return checkpoint;
}

/** A signed text as it was before mail, an editor or a shell added a mark, carriage returns or white space. */
export function asSigned(text: string): string {
  const lines = text.trim().split(/\r\n?|\n/);
  return `${lines.map((line) => line.trim()).join("\n")}\n`;
}
