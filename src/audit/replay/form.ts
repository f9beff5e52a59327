// The form of a line, more strictly than the gate needs to read it.
import { createRequire } from "node:module";
import { fromUtf8 } from "../../journal/bytes.js";
import { type Entry, malformedEntry, parseEntry } from "../../journal/entry.js";

/** `line` has passed the chain check, and `before` is the entry that it links to. */
export function readStrictly(line: Uint8Array, before: Entry | undefined): Entry {
  const seq = before ? before.seq + 1 : 0;
  const entry = parseEntry(line, seq);
  const ambiguity = findAmbiguity(fromUtf8(line), entry);
  if (ambiguity) throw malformedEntry(seq, ambiguity);
  if (entry.commit !== seq && entry.commit !== before?.commit) {
    throw malformedEntry(seq, 'its "commit" is neither its own seq nor that of the entry before');
  }
  // A release refuses to write after a newer one, so nobody can choose older rules for one decision or one seed.
  if (entry.rules < (before?.rules ?? 1)) throw malformedEntry(seq, 'its "rules" are older than those in force');
  if (entry.time !== before?.time) {
    const time = Date.parse(entry.time);
    if (Number.isNaN(time)) throw malformedEntry(seq, 'its "time" is no date');
    if (before && time < Date.parse(before.time)) throw malformedEntry(seq, "it is dated before the entry before it");
  }
  return entry;
}

/** Parsers disagree on which of two equal keys wins, so such a line could show two readers two decisions. */
export function findAmbiguity(text: string, value: unknown): string | undefined {
  try {
    // True of every line that findgate writes, and far quicker than looking.
    if (JSON.stringify(value) === text) return undefined;
    const key = findRepeatedKey(text);
    return key === undefined ? undefined : `it has the key ${JSON.stringify(key)} twice in one object`;
  } catch (error) {
    if (error instanceof RangeError) return "it is nested too deeply";
    throw error;
  }
}

function findRepeatedKey(text: string): string | undefined {
  const jsonc: typeof import("jsonc-parser") = createRequire(import.meta.url)("jsonc-parser");
  const open: Set<string>[] = [];
  let repeated: string | undefined;
  jsonc.visit(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key) {
      if (open.at(-1)?.has(key)) repeated ??= key;
      open.at(-1)?.add(key);
    },
  });
  return repeated;
}
