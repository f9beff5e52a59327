import { groupBy } from "../maps.js";
import type { SourceFile } from "./source-file.js";

/** A line that is not blank. */
export interface Row {
  readonly index: number;
  readonly line: number;
  /** A checksum of the line without its white space. */
  readonly sum: number;
  /** A checksum of the lines that open the blocks around it. */
  readonly scope: number;
  /** Neither a comment nor bare punctuation. Only such rows count as a finding's neighbours. */
  readonly isCode: boolean;
  /** How many rows of code come before it. */
  readonly codeBefore: number;
}

const CODE = /^(?!\s*(?:\/\/|\/\*|\*|#|--|<!--))[^\p{L}\p{N}]*[\p{L}\p{N}]/u;
const OPENS_BLOCK = /(?:[{[(:]|=>|\bdo|\bthen)\s*(?:(?:\/\/|#)[^"']{0,200})?$|^\s*(?:def|class|module)\s/;
const LATER_BRANCH = /^[\s}]*(?:else|elif|elsif|elseif)\b/;
const SPACE = /\s/;

/** An outline is several times the size of its file. */
const MAX_ROWS_KEPT = 250_000;

const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

/** Checksums only tell places apart. They prove nothing: that two texts are the same is settled by SHA-256. */
export function mix(...sums: number[]): number {
  let mixed = FNV_OFFSET;
  for (const sum of sums) {
    mixed = Math.imul(mixed ^ sum, 0x9e3779b1);
    mixed ^= mixed >>> 15;
  }
  return mixed;
}

function sumOf(line: string): number {
  let sum = FNV_OFFSET;
  for (let index = 0; index < line.length; index += 1) {
    const unit = line.charCodeAt(index);
    if (unit > 0x20 && (unit < 0x80 || !SPACE.test(line.charAt(index)))) sum = Math.imul(sum ^ unit, FNV_PRIME);
  }
  return sum | 0;
}

/** A file's shape, read from its indentation alone, so that it works for any language. */
export class Outline {
  static #known = new WeakMap<SourceFile, Outline>();
  static #rowsKnown = 0;
  readonly rows: Row[] = [];
  readonly code: Row[] = [];
  readonly bySum: ReadonlyMap<number, readonly Row[]>;
  /** The rows of code, by `leadInOf`. */
  readonly byLeadIn: ReadonlyMap<number, readonly Row[]>;

  static of(file: SourceFile): Outline {
    const known = Outline.#known.get(file);
    if (known) return known;
    if (Outline.#rowsKnown > MAX_ROWS_KEPT) {
      Outline.#known = new WeakMap();
      Outline.#rowsKnown = 0;
    }
    const outline = new Outline(file);
    Outline.#known.set(file, outline);
    Outline.#rowsKnown += outline.rows.length;
    return outline;
  }

  private constructor({ text }: SourceFile) {
    const open: { indent: number; scope: number }[] = [];
    let above: { row: Row; text: string; indent: number } | undefined;
    for (const [index, line] of text.split(text.includes("\r") ? /\r\n?|\n/ : "\n").entries()) {
      const indent = line.search(/\S/);
      if (indent === -1) continue;
      const isDeeper = above && indent > above.indent;
      if (above && (isDeeper ? OPENS_BLOCK.test(above.text.trimEnd().slice(-300)) : line.trim() === "{")) {
        const { row, indent, text: header } = above;
        // An `else` means what the branches before it leave over.
        const branch = LATER_BRANCH.test(header) ? open.find((block) => block.indent === indent) : undefined;
        open.length = open.findLastIndex((block) => block.indent < indent) + 1;
        open.push({ indent, scope: mix(branch?.scope ?? row.scope, row.sum) });
      }
      if (isDeeper) above = undefined;

      const scope = open.findLast((block) => block.indent < indent)?.scope ?? 0;
      const isCode = CODE.test(line);
      const row = {
        index: this.rows.length,
        line: index + 1,
        sum: sumOf(line),
        scope,
        isCode,
        codeBefore: this.code.length,
      };
      this.rows.push(row);
      if (!isCode) continue;
      this.code.push(row);
      above = { row, text: line, indent };
    }
    this.bySum = groupBy(this.rows, ({ sum }) => sum);
    this.byLeadIn = groupBy(this.code, (row) => this.leadInOf(row));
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

  /** A checksum of a row's blocks and of the code just before it. */
  leadInOf({ scope, codeBefore }: Row): number {
    return mix(scope, this.sumOfCode(codeBefore - 1, codeBefore));
  }

  /** A checksum of the rows of code from one index up to another, as far as the file has them. */
  sumOfCode(from: number, to: number): number {
    let sum = 0;
    for (let index = Math.max(from, 0); index < to; index += 1) sum = mix(sum, this.code[index]?.sum ?? 0);
    return sum;
  }
}
