// What makes a journal valid. Writers, `verify` and the page for browsers all go by this file.
import { plural } from "../text.js";
import { toUtf8 } from "./bytes.js";
import { Chain } from "./chain.js";
import { type Checkpoint, openCheckpoint } from "./checkpoint.js";
import { explainConversion, mergeConflict } from "./damage.js";
import { damagedEntry, FORMAT, parseEntry, readObject } from "./entry.js";
import { JournalError } from "./errors.js";
import { LineSplitter } from "./lines.js";
import { Frontier, type Sha256 } from "./merkle.js";
import type { Verifier } from "./note.js";
import type { TreeHead } from "./proofs.js";
import { type Head, type Position, type Reader, START } from "./store.js";

export interface CheckOptions {
  readonly verifier: Verifier;
  readonly sha256: Sha256;
  /** Verified checkpoints that the journal must extend, each with words for it such as "the seed's checkpoint". */
  readonly earlier?: readonly { readonly checkpoint: TreeHead; readonly what: string }[];
  /** Shown the lines in order, before they are proven. Lines must be copied to be kept. */
  readonly visit?: ((lines: readonly Uint8Array[]) => void | Promise<void>) | undefined;
  /** If given, what a crash left after the checkpoint is reported here and is no failure. */
  readonly onTail?: ((bytes: number) => void) | undefined;
  readonly onProgress?: ((entries: number) => void) | undefined;
}

/** Checks a whole journal in constant memory. Returns its checkpoint, or throws a `JournalError` for the first damage. */
export async function checkJournal(reader: Reader, options: CheckOptions): Promise<Checkpoint> {
  const { verifier, sha256, earlier = [], visit, onTail, onProgress } = options;
  const head = await reader.head();
  const checkpoint = openStoredCheckpoint(head, verifier);
  const chain = new Chain(
    new Frontier(sha256),
    earlier.map((each) => each.checkpoint.size),
  );
  await extendChain(chain, reader.read(START, head.length), { checkpoint, verifier }, async (lines) => {
    await visit?.(lines);
    onProgress?.(chain.tree.size);
  });
  for (const { checkpoint: old, what } of earlier) checkExtends(checkpoint, old, chain.rootAt(old.size), what);
  const tail = await measureTail(reader, chain.end, head);
  if (tail.bytes > 0) onTail?.(tail.bytes);
  if (tail.bytes === 0 || onTail) return checkpoint;
  throw new JournalError(
    "unsigned-tail",
    `${plural(tail.bytes, "byte")} from entry ${checkpoint.size} on are not covered by the checkpoint. They were added by hand, or a writer crashed before it answered. The next write through the gate moves them into evidence.`,
    { seq: checkpoint.size },
  );
}

export function openStoredCheckpoint({ checkpoint: note }: Head, verifier: Verifier): Checkpoint {
  let checkpoint: Checkpoint;
  try {
    checkpoint = openCheckpoint(note, verifier);
  } catch (error) {
    if (/^<{7} /m.test(note)) throw mergeConflict("The checkpoint");
    throw explainConversion("The checkpoint", toUtf8(note)) ?? error;
  }
  if (checkpoint.size > 0) return checkpoint;
  throw new JournalError("journal-empty", "The checkpoint covers no entries, but every journal has an opening entry.");
}

/**
 * Extends `chain` up to `checkpoint`. What `visit` throws is held back until the lines are proven, since on
 * tampered lines it would only be a symptom.
 */
export async function extendChain(
  chain: Chain,
  chunks: AsyncIterable<Uint8Array>,
  { checkpoint, verifier }: { checkpoint: TreeHead; verifier: Verifier },
  visit?: CheckOptions["visit"],
): Promise<void> {
  let opened = chain.tree.size > 0;
  let failure: { error: unknown } | undefined;
  for await (const lines of chain.follow(chunks, checkpoint)) {
    if (failure || !lines[0]) continue;
    try {
      if (!opened) checkOpening(lines[0], verifier);
      opened = true;
      await visit?.(lines);
    } catch (error) {
      failure = { error };
    }
  }
  if (failure) throw failure.error;
}

function checkOpening(line: Uint8Array, verifier: Verifier): void {
  const format = readObject(line)?.format;
  if (typeof format === "number" && format > FORMAT) {
    const message = `The journal has format ${format}, and this findgate reads up to format ${FORMAT}. Upgrade findgate.`;
    throw new JournalError("unsupported-format", message, { seq: 0 });
  }
  const { key } = parseEntry(line, 0);
  if (format !== FORMAT) throw damagedEntry("entry-malformed", 0, "names no format");
  if (key !== verifier.text) throw damagedEntry("unknown-signer", 0, "names another key than signed the checkpoint");
}

/** `rootThen` is the root of the journal's first `old.size` entries, if it has that many. */
export function checkExtends(now: TreeHead, old: TreeHead, rootThen: string | undefined, what: string): void {
  if (now.size < old.size) {
    throw new JournalError(
      "rolled-back",
      `The journal was rolled back: it has ${plural(now.size, "entry", "entries")}, but ${what} covers ${old.size}. Get the current journal.`,
      { seq: now.size },
    );
  }
  if (rootThen !== old.root) {
    throw new JournalError(
      "diverged",
      `The journal does not extend ${what}: its first ${old.size} entries are not the ones that were signed then. The key's holder rewrote it, or two copies have diverged. Keep both checkpoints: they prove it.`,
    );
  }
}

/** Sizes up what follows the checkpoint, which ends at `end`. Throws unless a crash could have left it. */
export async function measureTail(
  reader: Reader,
  end: Position,
  head: Head,
): Promise<{ bytes: number; entries: number }> {
  const tail = { bytes: head.length - end.offset, entries: 0 };
  if (tail.bytes === 0) return tail;
  const splitter = new LineSplitter();
  for await (const chunk of reader.read(end, head.length)) {
    // A torn write can leave any rubbish, but no whole entry of another commit.
    for (const entry of splitter.split(chunk).map(readObject)) {
      if (typeof entry?.commit !== "number") continue;
      if (entry.commit !== end.seq) throw notOneCommit(end.seq, entry.commit);
      tail.entries += 1;
    }
    if (splitter.overflowed) splitter.rest();
  }
  const next = end.seq + tail.entries;
  const torn = String.fromCharCode(...splitter.rest().subarray(0, 200));
  if (tail.entries > 0 && torn.startsWith(`{"seq":${next},`) && torn.includes(`Z","commit":${next},`)) {
    throw notOneCommit(end.seq, next);
  }
  return tail;
}

function notOneCommit(seq: number, commit: number): JournalError {
  if (commit < seq) return damagedEntry("entry-inserted", seq, "is past the checkpoint, and from an earlier commit");
  return new JournalError(
    "stale-checkpoint",
    `The checkpoint covers ${plural(seq, "entry", "entries")}, and more than one commit follows them: an old checkpoint was put back. Restore the latest one.`,
    { seq },
  );
}
