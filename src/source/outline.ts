import { hash } from "node:crypto";
import { getOrCreate } from "../maps.js";
import { type SourceFile, squeeze } from "./source-file.js";

/** A line that is not blank. */
export interface Row {
  readonly line: number;
  /** Without white space. */
  readonly text: string;
  /** The lines that open the blocks around it, hashed. */
  readonly scope: string;
  /** Neither a comment nor bare punctuation. Only such rows count as a finding's neighbours. */
  readonly isCode: boolean;
  /** How many rows of code come before it. */
  readonly codeBefore: number;
}

const COMMENT = /^(?:\/\/|\/\*|\*|#|--|<!--)/;
const WORD = /[\p{L}\p{N}]/u;
const OPENS_BLOCK = /(?:[{[(:]|=>|\bdo|\bthen)\s*(?:(?:\/\/|#)[^"']{0,200})?$|^\s*(?:def|class|module)\s/;

export function digest(parts: readonly (string | number)[], length = 12): string {
  return hash("sha256", parts.join("\n")).slice(0, length);
}

/** A file's shape, read from its indentation alone, so that it works for any language. */
export class Outline {
  static readonly #known = new WeakMap<SourceFile, Outline>();
  readonly rows: Row[] = [];
  readonly code: Row[] = [];
  /** The indexes of the rows, by the digest of their text. */
  readonly #byDigest = new Map<string, number[]>();

  static of(file: SourceFile): Outline {
    return getOrCreate(Outline.#known, file, () => new Outline(file));
  }

  private constructor(file: SourceFile) {
    const lines = file.text.split(/\r\n?|\n/);
    const open: { indent: number; scope: string }[] = [];
    for (const [index, line] of lines.entries()) {
      const text = squeeze(line);
      if (text === "") continue;
      const indent = line.search(/\S/);
      const scope = open.findLast((block) => block.indent < indent)?.scope ?? "";
      const isCode = WORD.test(text) && !COMMENT.test(text);
      const row = { line: index + 1, text, scope, isCode, codeBefore: this.code.length };
      getOrCreate(this.#byDigest, digest([text]), () => []).push(this.rows.length);
      this.rows.push(row);
      if (!isCode) continue;
      this.code.push(row);
      if (OPENS_BLOCK.test(line.trimEnd().slice(-300)) || lines[index + 1]?.trim() === "{") {
        open.length = open.findLastIndex((block) => block.indent < indent) + 1;
        open.push({ indent, scope: digest([scope, text]) });
      }
    }
  }

  /** The indexes of the rows whose text has this digest. */
  rowsLike(textDigest: string): readonly number[] {
    return this.#byDigest.get(textDigest) ?? [];
  }

  /** The index of the first row at or after a line. */
  rowFrom(line: number): number {
    let low = 0;
    let high = this.rows.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.rows[middle]?.line ?? line) < line) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The text of the rows of code from one index up to another. */
  codeBetween(from: number, to: number): string {
    return this.code
      .slice(Math.max(from, 0), Math.max(to, 0))
      .map(({ text }) => text)
      .join(" ");
  }
}
