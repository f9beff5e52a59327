// A receipt is a c2sp.org/tlog-proof whose extra data is the entry's line, so that it can be checked on its own.
import { fromBase64, toBase64 } from "./bytes.js";
import { asSigned, type Checkpoint, decodeCount, decodeHash, encodeHash, openCheckpoint } from "./checkpoint.js";
import { type Entry, parseEntry } from "./entry.js";
import { JournalError } from "./errors.js";
import { leafHash, type Sha256 } from "./merkle.js";
import type { Verifier } from "./note.js";
import { checkInclusion } from "./proofs.js";

export const RECEIPT_HEADER = "c2sp.org/tlog-proof@v1";

interface Receipt {
  /** Without its newline. */
  readonly line: Uint8Array;
  readonly index: number;
  readonly proof: readonly string[];
  readonly checkpoint: string;
}

export function formatReceipt({ line, index, proof, checkpoint }: Receipt): string {
  return [RECEIPT_HEADER, `extra ${toBase64(line)}`, `index ${index}`, ...proof.map(encodeHash), "", checkpoint].join(
    "\n",
  );
}

function parseReceipt(text: string): Receipt {
  const split = text.indexOf("\n\n");
  const [header, extra = "", position = "", ...hashes] = text.slice(0, Math.max(split, 0)).split("\n");
  if (header !== RECEIPT_HEADER) throw malformed(`it does not start with ${RECEIPT_HEADER}, or has no checkpoint`);
  const line = extra.startsWith("extra ") ? fromBase64(extra.slice("extra ".length)) : undefined;
  if (!line) throw malformed('line 2 is not "extra" and an entry in base64');
  const index = position.startsWith("index ") ? decodeCount(position.slice("index ".length)) : undefined;
  if (index === undefined) throw malformed('line 3 is not "index" and a number');
  const proof = hashes.map((encoded, step) => {
    const hash = decodeHash(encoded);
    if (hash === undefined) throw malformed(`line ${step + 4} is not a SHA-256 hash in base64`);
    return hash;
  });
  return { line, index, proof, checkpoint: text.slice(split + 2) };
}

/** The entry in a receipt, if a checkpoint that `verifier` signed covers it. */
export function openReceipt(
  text: string,
  verifier: Verifier,
  sha256: Sha256,
): { entry: Entry; checkpoint: Checkpoint } {
  const { line, index, proof, checkpoint: note } = parseReceipt(asSigned(text));
  const checkpoint = openCheckpoint(note, verifier);
  if (!checkInclusion(sha256, { index, hash: leafHash(sha256, line) }, checkpoint, proof)) {
    const message = `The receipt's entry is not entry ${index} of the journal that was signed: it, or its proof, was changed.`;
    throw new JournalError("bad-proof", message, { seq: index });
  }
  return { entry: parseEntry(line, index), checkpoint };
}

function malformed(problem: string): JournalError {
  return new JournalError("receipt-malformed", `This is not a receipt: ${problem}. Make one with findgate receipt.`);
}
