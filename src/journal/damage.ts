// Says what happened to a journal that has already failed its check. Nothing here decides whether one passes.
import { plural, sniffEncoding } from "../text.js";
import { concat, toUtf8 } from "./bytes.js";
import { damagedEntry, MAX_LINE_BYTES, malformedEntry, readObject } from "./entry.js";
import { JournalError } from "./errors.js";
import { formatLink, type Link, readLink } from "./link.js";
import { type Frontier, leafHash } from "./merkle.js";
import type { TreeHead } from "./proofs.js";

/** The chain as far as it held. */
interface Scene {
  readonly tree: Frontier;
  /** The hash of its last line. */
  readonly last: string;
  /** That line, unless it was checked earlier. */
  readonly before: Uint8Array | undefined;
  /** What the checkpoint promised. */
  readonly head: TreeHead;
}

const CARRIAGE_RETURN = 0x0d;
const CONFLICT_MARKER = "<<<<<<< ";

/** The damage that git and editors do to a whole file, seen on its first line. */
export function explainConversion(what: string, line: Uint8Array, where?: { seq: number }): JournalError | undefined {
  const marked = sniffEncoding(line);
  if (marked) {
    const change = marked.encoding === "utf-8" ? "gained a byte order mark (BOM)" : `was saved as ${marked.encoding}`;
    const fix = "Restore it from a copy, or save it as UTF-8 without a BOM.";
    return new JournalError("byte-order-mark", `${what} ${change}, probably in an editor. ${fix}`, where);
  }
  if (line.includes(CARRIAGE_RETURN)) {
    const cause = "had its line ends converted from LF to CRLF or CR, probably by git (core.autocrlf) or an editor";
    const fix = 'Put "journal/** -text" in .gitattributes and check it out again, or convert it back to LF.';
    return new JournalError("line-ends-converted", `${what} ${cause}. ${fix}`, where);
  }
  if (String.fromCharCode(...line.subarray(0, CONFLICT_MARKER.length)) === CONFLICT_MARKER) {
    return mergeConflict(what, where);
  }
  return undefined;
}

export function mergeConflict(what: string, where?: { seq: number }): JournalError {
  const fix = "Keep one copy whole, and put the other's requests through the gate with findgate resubmit.";
  return new JournalError("diverged", `${what} holds a merge conflict: two copies have diverged. ${fix}`, where);
}

/** `line` does not link to the chain. */
export function explainBreak(scene: Scene, line: Uint8Array, after: Uint8Array | undefined): JournalError {
  const seq = scene.tree.size;
  const link = readLink(line);
  const earlier = link?.prev === scene.last ? undefined : explainLineBefore(scene);
  if (earlier) return earlier;
  if (!link) {
    const problem = line.length === 0 ? "the line is blank" : 'it does not start with {"seq":N,"prev":"…",';
    return explainConversion("The journal", line, { seq }) ?? malformedEntry(seq, problem);
  }
  if (link.seq !== seq && link.prev !== scene.last) return explainOrder(scene, line, link, after);
  // Either this line's link was edited, or the line before it was. What follows vouches for this line as it was written.
  const relinked = concat([toUtf8(formatLink({ seq, prev: scene.last })), line.subarray(formatLink(link).length)]);
  const linkWasEdited = seq === 0 || link.seq !== seq || isVouchedFor(scene, relinked, after);
  return altered(linkWasEdited ? seq : seq - 1);
}

function isVouchedFor({ tree, head }: Scene, line: Uint8Array, after: Uint8Array | undefined): boolean {
  const hash = leafHash(tree.sha256, line);
  return (after && readLink(after)?.prev === hash) || tree.rootWith(hash) === head.root;
}

/** A line that was converted, split or joined links to the one before it, and shows only at the next. */
function explainLineBefore({ tree, before }: Scene): JournalError | undefined {
  if (!before) return undefined;
  const seq = tree.size - 1;
  if (before.at(-1) === CARRIAGE_RETURN) return explainConversion("The journal", before, { seq });
  return readObject(before) ? undefined : altered(seq);
}

function explainOrder(scene: Scene, line: Uint8Array, link: Link, after: Uint8Array | undefined): JournalError {
  const seq = scene.tree.size;
  if (link.seq === seq - 1 && leafHash(scene.tree.sha256, line) !== scene.last) {
    return damagedEntry("entry-inserted", link.seq, "is there twice, with different contents: one was inserted");
  }
  if (link.seq < seq) return damagedEntry("entry-inserted", seq, `should follow, but entry ${link.seq} comes again`);
  // After a deletion the rest is in order, even if nothing is left of it.
  const restIsInOrder = after ? readLink(after)?.seq === link.seq + 1 : link.seq === scene.head.size - 1;
  return restIsInOrder
    ? damagedEntry("entry-missing", seq, `is missing: entry ${link.seq} stands in its place`)
    : damagedEntry("entry-reordered", seq, `is out of order: entry ${link.seq} stands in its place`);
}

/** Every whole line linked, but they are too few or have the wrong root. `rest` follows the last newline. */
export function explainEnd(scene: Scene, rest: Uint8Array): JournalError {
  const { tree, head } = scene;
  const seq = tree.size;
  const earlier = explainLineBefore(scene);
  if (earlier) return earlier;
  if (seq === head.size) {
    const what = "was changed, or the chain up to it was rewritten: it does not have the root that was signed";
    return damagedEntry("root-mismatch", seq - 1, what);
  }
  if (rest.length > MAX_LINE_BYTES) return malformedEntry(seq, `it is longer than ${MAX_LINE_BYTES} bytes`);
  const promised = `the checkpoint covers ${plural(head.size, "entry", "entries")}`;
  if (seq === 0 && rest.length === 0) {
    return new JournalError("journal-empty", `The journal is empty, but ${promised}. Restore it from a copy.`, { seq });
  }
  const what = `is ${rest.length === 0 ? "missing" : "cut short"}: the journal was truncated, and ${promised}`;
  return explainConversion("The journal", rest, { seq }) ?? damagedEntry("truncated", seq, what);
}

function altered(seq: number): JournalError {
  return damagedEntry("entry-altered", seq, "was changed after it was written");
}
