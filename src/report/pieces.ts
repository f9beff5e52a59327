// A large engagement's files are never held as one string.
import { isRecord } from "../record.js";

const GATHERED_LENGTH = 1 << 16;

/** The text of `JSON.stringify(value)`, split up as far as `depth` levels down. */
export function* jsonPieces(value: unknown, depth: number): Generator<string> {
  const isList = Array.isArray(value);
  if (depth === 0 || !(isList || isRecord(value))) {
    yield JSON.stringify(value) ?? "null";
    return;
  }
  let separator = "";
  yield isList ? "[" : "{";
  for (const [key, member] of isList ? value.entries() : Object.entries(value)) {
    if (!isList && member === undefined) continue;
    yield isList ? separator : `${separator}${JSON.stringify(key)}:`;
    yield* jsonPieces(member, depth - 1);
    separator = ",";
  }
  yield isList ? "]" : "}";
}

/** The same text in fewer pieces, since each may cost a system call. */
export function* gathered(pieces: Iterable<string>): Generator<string> {
  let text = "";
  for (const piece of pieces) {
    text += piece;
    if (text.length < GATHERED_LENGTH) continue;
    yield text;
    text = "";
  }
  yield text;
}
