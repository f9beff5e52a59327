import { sha256 } from "@noble/hashes/sha2.js";
import { checkHistory, type Failed, failed } from "../../audit/verify-journal.js";
import { openSeed, type SeedStatement } from "../../audit/verify-seed.js";
import { toHex } from "../../journal/bytes.js";
import type { Checkpoint } from "../../journal/checkpoint.js";
import { parseVerifierKey } from "../../journal/note.js";
import type { Reader } from "../../journal/store.js";
import { decodeText } from "../../text.js";

export interface Files {
  readonly journal: Blob;
  readonly checkpoint: Blob;
  readonly key: Blob;
  readonly seed: Blob | undefined;
  readonly since: Blob | undefined;
}

export interface Checked {
  readonly ok: true;
  readonly key: string;
  readonly checkpoint: Checkpoint;
  readonly seed: { readonly statement: SeedStatement; readonly checkpoint: Checkpoint } | undefined;
}

const CHUNK_BYTES = 1 << 20;

/** The checks of `findgate verify`, by the same code. `onProgress` is told the share that was read, and may throw to stop. */
export async function checkFiles(files: Files, onProgress: (share: number) => void): Promise<Checked | Failed> {
  try {
    const verifier = parseVerifierKey(decodeText(await bytesOf(files.key)).text);
    const seed = files.seed && openSeed(await bytesOf(files.seed), verifier);
    const since = files.since && (await bytesOf(files.since));
    const options = { verifier, since, sha256: (data: Uint8Array) => toHex(sha256(data)) };
    const checkpoint = await checkHistory(readerOf(files, onProgress), options, seed);
    return { ok: true, key: verifier.text, checkpoint, seed };
  } catch (error) {
    return failed(error);
  }
}

function readerOf({ journal, checkpoint }: Files, onProgress: (share: number) => void): Reader {
  return {
    async head() {
      // A byte order mark is kept, so that it is named as the cause of the failure.
      const note = new TextDecoder("utf-8", { ignoreBOM: true }).decode(await bytesOf(checkpoint));
      return { checkpoint: note, length: journal.size, generation: 0 };
    },
    async *read(from, end) {
      for (let offset = from.offset; offset < end; offset += CHUNK_BYTES) {
        onProgress(offset / journal.size);
        yield await bytesOf(journal.slice(offset, Math.min(offset + CHUNK_BYTES, end)));
      }
    },
  };
}

async function bytesOf(blob: Blob): Promise<Uint8Array> {
  return new Uint8Array(await blob.arrayBuffer());
}
