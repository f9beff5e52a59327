import { MIB } from "../files.js";
import { NEWLINE } from "../journal/bytes.js";
import { checkJournal } from "../journal/check.js";
import { parseEntry } from "../journal/entry.js";
import { sha256Hex } from "../journal/hash.js";
import type { Verifier } from "../journal/note.js";
import { type Commit, type Reader, START } from "../journal/store.js";

const PIECE_BYTES = 8 * MIB;

export interface Copied {
  readonly entries: number;
  readonly evidence: number;
  readonly checkpoint: string;
}

export interface CopySource {
  readonly reader: Reader;
  readonly verifier: Verifier;
  /** Nothing for evidence that is rightly gone. */
  evidence(hash: string): Promise<Uint8Array | undefined>;
}

/**
 * Hands a journal to `append` byte for byte, in pieces of bounded size, and checks it on the way. Every piece carries
 * the final checkpoint, so the copy must stay out of sight until this has resolved.
 */
export async function copyJournal(
  { reader, verifier, evidence }: CopySource,
  append: (piece: Commit) => Promise<void>,
): Promise<Copied> {
  const head = await reader.head();
  const { checkpoint } = head;
  const copied = new Set<string>();
  let end = START;
  const newPiece = () => ({ at: end, lines: [] as Uint8Array[], evidence: new Map<string, Uint8Array>(), checkpoint });
  let piece = newPiece();
  let held = 0;

  const visit = async (lines: readonly Uint8Array[]): Promise<void> => {
    for (const line of lines) {
      if (held >= PIECE_BYTES) {
        await append(piece);
        [piece, held] = [newPiece(), 0];
      }
      for (const hash of parseEntry(line, end.seq).evidence ?? []) {
        const bytes = copied.has(hash) ? undefined : await evidence(hash);
        if (!bytes) continue;
        copied.add(hash);
        piece.evidence.set(hash, bytes);
        held += bytes.length;
      }
      piece.lines.push(Buffer.concat([line, Uint8Array.of(NEWLINE)]));
      held += line.length + 1;
      end = { seq: end.seq + 1, offset: end.offset + line.length + 1 };
    }
  };
  const asOfHead: Reader = { head: async () => head, read: (from, to) => reader.read(from, to) };
  await checkJournal(asOfHead, { verifier, sha256: sha256Hex, visit });
  await append(piece);
  return { entries: end.seq, evidence: copied.size, checkpoint };
}
