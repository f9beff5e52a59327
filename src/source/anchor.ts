import { hash } from "node:crypto";
import { getOrCreate } from "../maps.js";
import { mix, Outline, type Row } from "./outline.js";
import type { Place } from "./place.js";
import { type SourceFile, squeeze } from "./source-file.js";
import { statementText } from "./statement.js";

/**
 * What it takes to find a finding's lines in a later revision, when the old file may be gone. It holds no code, and
 * ignores white space, blank lines and line ends. Journals store it, so its form is fixed: the fields of `Clues` in
 * order, numbers in base 36, joined by commas.
 */
export type Anchor = string;

interface Clues {
  /** A digest of the lines, how many of them are not blank, and the checksum of the first. */
  readonly text: string;
  readonly rows: number | undefined;
  readonly first: number | undefined;
  /** The blocks around them. */
  readonly scope: number | undefined;
  /** The code before and the code after, without the lines themselves. This finds them after an edit. */
  readonly leadIn: number | undefined;
  readonly leadOut: number | undefined;
  readonly marks: Marks;
  /** A digest of the whole statement, since a scanner may name only a part of it. It finds nothing, but shows an edit. */
  readonly statement: string;
}

/**
 * The ways to tell some lines from others with the same text. A mark is recorded only if no look-alike in the file
 * shares it, and counts in a later revision only if exactly one place there has it.
 * - `block`: the blocks around them.
 * - `near`: the code just above and just below, and how many look-alikes in the block share either.
 * - `wide`: the blocks, and three lines of code on each side.
 * - `order`: their rank among the look-alikes, and all the code from before the first to after the last.
 * - `above`, `below`: the code on that side, for lines that have no look-alike.
 */
type Marks = readonly [block?: Mark, near?: Mark, wide?: Mark, order?: Mark, above?: Mark, below?: Mark];
type Mark = number | undefined;

/** Where anchored lines are now. */
export interface Sighting {
  start_line: number;
  end_line: number;
  /** What differs: nothing, the blocks around the lines, the rest of their statement, or the lines themselves. */
  change: "none" | "surroundings" | "statement" | "edited";
  /** The code on both sides is the same too, which is evidence enough even in a file of another name. */
  inContext: boolean;
}

const TEXT_DIGEST_LENGTH = 24;
const WIDE = 3;
/** By how many lines of code an edit may lengthen a finding. */
const GROWTH = 3;

/** Consecutive rows. */
interface Span {
  readonly first: Row;
  readonly last: Row;
}

/** The spans of one file that have the same text. */
interface LookAlikes {
  readonly marksByRow: ReadonlyMap<Row, Marks>;
  /** Null where several have the mark. */
  readonly spanByMark: ReadonlyMap<Mark, Span | null>;
}

export function cluesOf(anchor: Anchor): Clues {
  const [text = "", ...fields] = anchor.split(",");
  const statement = fields.pop() ?? "";
  const [rows, first, scope, leadIn, leadOut, block, near, wide, order, above, below] = fields.map((field) =>
    field === "" ? undefined : Number.parseInt(field, 36) | 0,
  );
  return { text, rows, first, scope, leadIn, leadOut, marks: [block, near, wide, order, above, below], statement };
}

/** Undefined if the lines are blank, or the file does not have them. */
export function anchorOf(file: SourceFile, place: Omit<Place, "path">): Anchor | undefined {
  const outline = Outline.of(file);
  const first = outline.rows[outline.rowFrom(place.start_line)];
  const last = outline.rows[outline.rowFrom((place.end_line ?? place.start_line) + 1) - 1];
  if (!first || !last || last.index < first.index) return undefined;

  const text = textOf(file, { first, last });
  const rows = last.index - first.index + 1;
  const leadIn = outline.leadInOf(first);
  const isBracketed = first.isCode && outline.byLeadIn.get(leadIn)?.length === 1;
  const bracket = isBracketed ? [leadIn, leadOutOf(outline, last)] : [undefined, undefined];
  const { marksByRow, spanByMark } = lookAlikes(file, { text, rows, first: first.sum }, first);
  const marks = (marksByRow.get(first) ?? []).map((mark) => (spanByMark.get(mark) ? mark : undefined));
  const numbers = [rows, first.sum, first.scope, ...bracket, ...marks];
  const written = numbers.map((number) => (number === undefined ? "" : (number >>> 0).toString(36)));
  return [text, ...written, statementOf(file, { first, last })].join(",");
}

/** Finds anchored lines in a revision of their file. Every mark that has an answer must give the same one. */
export function findAnchor(file: SourceFile, anchor: Anchor): Sighting | "ambiguous" | "gone" {
  const clues = cluesOf(anchor);
  const outline = Outline.of(file);
  const { marksByRow, spanByMark } = lookAlikes(file, clues);
  const votes = clues.marks.map((mark) => spanByMark.get(mark) ?? undefined);
  const [span, rival] = new Set(votes.filter((vote) => vote !== undefined));
  if (rival) return "ambiguous";

  const edited = findEdited(outline, clues);
  if (span) {
    const [, near, wide] = votes;
    const inContext = (near ?? wide) !== undefined;
    // Either the lines were moved and others took their place, or they were edited and a look-alike was added.
    const isElsewhere = edited && (edited.last.line < span.first.line || span.last.line < edited.first.line);
    if (isElsewhere && !inContext) return "ambiguous";
    if (statementOf(file, span) !== clues.statement) return sightingOf(span, "statement", inContext);
    return sightingOf(span, span.first.scope === clues.scope ? "none" : "surroundings", inContext);
  }
  const editedRows = edited ? outline.rows.slice(edited.first.index, edited.last.index + 1) : [];
  if (edited && !editedRows.some((row) => marksByRow.has(row))) return sightingOf(edited, "edited", false);
  return marksByRow.size > 0 ? "ambiguous" : "gone";
}

function sightingOf({ first, last }: Span, change: Sighting["change"], inContext: boolean): Sighting {
  return { start_line: first.line, end_line: last.line, change, inContext };
}

/** Whatever now stands between the code that was before the lines and the code that was after them. */
function findEdited(outline: Outline, { leadIn, leadOut, rows = 1 }: Clues): Span | undefined {
  const [first, rival] = leadIn === undefined ? [] : (outline.byLeadIn.get(leadIn) ?? []);
  if (!first || rival || first.sum === leadOut) return undefined;
  const candidates = outline.code.slice(first.codeBefore, first.codeBefore + rows + GROWTH);
  const last = candidates.find((row) => leadOutOf(outline, row) === leadOut);
  return last && { first, last };
}

function textOf(file: SourceFile, { first, last }: Span): string {
  return hash("sha256", squeeze(file.lines(first.line, last.line))).slice(0, TEXT_DIGEST_LENGTH);
}

function statementOf(file: SourceFile, { first, last }: Span): string {
  const text = statementText(file, { start_line: first.line, end_line: last.line });
  return hash("sha256", text).slice(0, TEXT_DIGEST_LENGTH);
}

/** The index in `Outline.code` of the first code after a row. */
function codeAfter(row: Row): number {
  return row.codeBefore + Number(row.isCode);
}

function leadOutOf(outline: Outline, last: Row): number {
  return outline.code[codeAfter(last)]?.sum ?? 0;
}

// A file may repeat a line thousands of times, so what the repeats have in common is worked out once.
const repeatsKnown = new WeakMap<Outline, Map<string, LookAlikes>>();

/** `known` is a row at which the text is known to start. */
function lookAlikes(
  file: SourceFile,
  { text, rows = 1, first = 0 }: Pick<Clues, "text" | "rows" | "first">,
  known?: Row,
): LookAlikes {
  const outline = Outline.of(file);
  const starts = outline.bySum.get(first) ?? [];
  const find = (): LookAlikes => {
    const spans: Span[] = [];
    for (const start of starts) {
      const last = outline.rows[start.index + rows - 1];
      if (last && (start === known || textOf(file, { first: start, last }) === text))
        spans.push({ first: start, last });
    }
    return marksOf(outline, spans);
  };
  if (starts.length < 2) return find();
  return getOrCreate(
    getOrCreate(repeatsKnown, outline, () => new Map()),
    `${rows} ${text}`,
    find,
  );
}

function marksOf(outline: Outline, spans: readonly Span[]): LookAlikes {
  const sidesOf = ({ first, last }: Span, count: number): [above: number, below: number] => [
    mix(1, outline.sumOfCode(first.codeBefore - count, first.codeBefore)),
    mix(2, outline.sumOfCode(codeAfter(last), codeAfter(last) + count)),
  ];
  const sharing = new Map<number, number>();
  for (const span of spans) {
    for (const side of sidesOf(span, 1)) {
      const key = mix(span.first.scope, side);
      sharing.set(key, (sharing.get(key) ?? 0) + 1);
    }
  }
  const [earliest, latest] = [spans[0], spans.at(-1)];
  const stretch =
    earliest && latest && earliest !== latest
      ? outline.sumOfCode(earliest.first.codeBefore - 1, codeAfter(latest.last) + 1)
      : undefined;

  const marksByRow = new Map<Row, Marks>();
  const spanByMark = new Map<Mark, Span | null>();
  for (const [rank, span] of spans.entries()) {
    const { scope } = span.first;
    const [above, below] = sidesOf(span, 1);
    const near = mix(above, below, sharing.get(mix(scope, above)) ?? 0, sharing.get(mix(scope, below)) ?? 0);
    const shared = [mix(scope), near, mix(scope, ...sidesOf(span, WIDE))] as const;
    const marks: Marks =
      stretch === undefined ? [...shared, undefined, above, below] : [...shared, mix(stretch, spans.length, rank)];
    marksByRow.set(span.first, marks);
    for (const mark of marks) if (mark !== undefined) spanByMark.set(mark, spanByMark.has(mark) ? null : span);
  }
  return { marksByRow, spanByMark };
}
