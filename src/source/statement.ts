// The whole statement that some lines are part of. It is read from punctuation alone, so it works for any language.
import type { Place } from "./place.js";
import type { SourceFile } from "./source-file.js";

/** A table of a thousand rows is one statement, and a finding is not about all of it. */
const MAX_LINES_ON_EACH_SIDE = 20;

const NO_CODE = /^\s*(?:$|\/\/|\/\*|\*(?:\s|\/|$)|#)/;
const TRAILING_COMMENT = /\s(?:#|\/\/)[^"']*$/;
const GOES_ON = /(?:[([,\\=.%|&?]|(?<!\+)\+|[(,=:]\s?\{|\band|\bor)$/;
const CARRIES_ON = /^\s*(?:[)\].+%,?:|&]|[rbfu]{0,2}["']|(?:and|or)\b)/;
const LONG_QUOTE = /"""|'''|`/g;

function areJoined(above: string, below: string): boolean {
  const end = above.slice(-300).replace(TRAILING_COMMENT, "").trimEnd();
  return GOES_ON.test(end) || (!/[;:{]$/.test(end) && CARRIES_ON.test(below));
}

function isInString(code: string): boolean {
  return (code.match(LONG_QUOTE)?.length ?? 0) % 2 === 1;
}

export function statementAround(file: SourceFile, place: Omit<Place, "path">): { first: number; last: number } {
  const { start_line: start, end_line: end = start } = place;
  let [first, last] = [start, end];
  for (let line = start - 1; line >= Math.max(1, start - MAX_LINES_ON_EACH_SIDE); line -= 1) {
    const above = file.lines(line);
    if (NO_CODE.test(above)) continue;
    if (!areJoined(above, file.lines(first))) break;
    first = line;
  }
  for (let line = end + 1; line <= Math.min(file.lineCount, end + MAX_LINES_ON_EACH_SIDE); line += 1) {
    const below = file.lines(line);
    if (NO_CODE.test(below)) continue;
    if (!areJoined(file.lines(last), below) && !isInString(file.lines(first, last))) break;
    last = line;
  }
  return { first, last };
}

/** The statement without its comment lines, and without any white space but that inside its strings. */
export function statementText(file: SourceFile, place: Omit<Place, "path">): string {
  const { first, last } = statementAround(file, place);
  const lines = file.lines(first, last).split("\n");
  const code = lines.filter((line) => !NO_CODE.test(line));
  return code.map((line) => line.replace(/((["'`])[^"'`]*\2)|\s+/g, "$1")).join("");
}
