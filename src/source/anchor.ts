import { getOrCreate, groupBy } from "../maps.js";
import { digest, Outline, type Row } from "./outline.js";
import type { Place } from "./place.js";
import type { SourceFile } from "./source-file.js";

/**
 * The ways to tell some lines from others with the same text. A mark is recorded only if no look-alike in the file
 * shares it, and counts in a later revision only if exactly one place there has it.
 * - `block`: the blocks around them.
 * - `near`: the code just above and just below, and how many look-alikes in the block share either.
 * - `wide`: the blocks, and three lines of code on each side.
 * - `order`: their rank among the look-alikes, and all the code from before the first to after the last.
 * - `above`, `below`: the code on that side, for lines that have no look-alike.
 */
const MARKS = ["block", "near", "wide", "order", "above", "below"] as const;
type Marks = { [Mark in (typeof MARKS)[number]]?: string };

/**
 * What it takes to find a finding's lines in a later revision, when the old file may be gone. It holds only digests,
 * and ignores white space, blank lines and line ends. Journals store it, so its form is fixed: the fields of `Clues`
 * and then the marks, in order, joined by commas.
 */
export type Anchor = string;

interface Clues extends Marks {
  /** How many lines are not blank, their digest, and that of the first. */
  rows: number;
  text: string;
  first: string;
  /** The blocks around them. */
  scope: string;
  /** The code before and the code after, without the lines themselves. This finds them after an edit. */
  leadIn: string;
  leadOut: string;
}

function encode(clues: Clues): Anchor {
  const { rows, text, first, scope, leadIn, leadOut } = clues;
  return [rows, text, first, scope, leadIn, leadOut, ...MARKS.map((mark) => clues[mark])].join(",");
}

export function cluesOf(anchor: Anchor): Clues {
  const [rows, text = "", first = "", scope = "", leadIn = "", leadOut = "", ...marks] = anchor.split(",");
  const named = Object.fromEntries(MARKS.map((mark, index) => [mark, marks[index]]));
  return { rows: Number(rows), text, first, scope, leadIn, leadOut, ...named };
}

export interface Lines {
  start_line: number;
  end_line: number;
}

/** Where anchored lines are now. */
export interface Sighting extends Lines {
  /** What differs: nothing, the blocks around the lines, or the lines themselves. */
  change: "none" | "surroundings" | "edited";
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
  readonly marksByLine: ReadonlyMap<number, Marks>;
  /** Only the marks that one span alone has. */
  readonly spansByMark: ReadonlyMap<string, Span>;
}

/** Undefined if the lines are blank, or the file does not have them. */
export function anchorOf(file: SourceFile, place: Omit<Place, "path">): Anchor | undefined {
  const outline = Outline.of(file);
  const from = outline.rowFrom(place.start_line);
  const rows = outline.rowFrom((place.end_line ?? place.start_line) + 1) - from;
  const span = spanAt(outline, from, rows);
  if (!span) return undefined;
  const shape = { text: textDigest(outline, from, rows), first: digest([span.first.text]), rows };
  const leadIn = leadInOf(outline, span.first);
  const isBracketed = span.first.isCode && rowsByLeadIn(outline).get(leadIn)?.length === 1;
  return encode({
    ...shape,
    scope: span.first.scope,
    ...lookAlikes(outline, shape).marksByLine.get(span.first.line),
    leadIn: isBracketed ? leadIn : "",
    leadOut: isBracketed ? leadOutOf(outline, span) : "",
  });
}

/** Finds anchored lines in a revision of their file. Every mark that has an answer must give the same one. */
export function findAnchor(file: SourceFile, anchor: Anchor): Sighting | "ambiguous" | "gone" {
  const clues = cluesOf(anchor);
  const outline = Outline.of(file);
  const { marksByLine, spansByMark } = lookAlikes(outline, clues);
  const vote = (mark: keyof Marks): Span | undefined => spansByMark.get(clues[mark] ?? "");
  const [span, ...rivals] = new Set(MARKS.flatMap((mark) => vote(mark) ?? []));
  if (rivals.length > 0) return "ambiguous";
  const edited = findEdited(outline, clues);
  if (span) {
    const inContext = (vote("near") ?? vote("wide")) !== undefined;
    // Either the lines were moved and others took their place, or they were edited and a look-alike was added.
    if (!inContext && edited && (edited.last.line < span.first.line || span.last.line < edited.first.line)) {
      return "ambiguous";
    }
    return { ...linesOf(span), change: span.first.scope === clues.scope ? "none" : "surroundings", inContext };
  }
  const holdsLookAlike = ({ first, last }: Span): boolean =>
    outline.rows
      .slice(outline.rowFrom(first.line), outline.rowFrom(last.line + 1))
      .some(({ line }) => marksByLine.has(line));
  if (edited && !holdsLookAlike(edited)) return { ...linesOf(edited), change: "edited", inContext: false };
  return marksByLine.size > 0 ? "ambiguous" : "gone";
}

/** Whatever now stands between the code that was before the lines and the code that was after them. */
function findEdited(outline: Outline, { leadIn, leadOut, rows }: Clues): Span | undefined {
  const [first, rival] = rowsByLeadIn(outline).get(leadIn) ?? [];
  if (!first || rival || digest([first.text]) === leadOut) return undefined;
  const last = outline.code
    .slice(first.codeBefore, first.codeBefore + rows + GROWTH)
    .find((row) => leadOutOf(outline, { first, last: row }) === leadOut);
  return last && { first, last };
}

function linesOf({ first, last }: Span): Lines {
  return { start_line: first.line, end_line: last.line };
}

function spanAt(outline: Outline, from: number, rows: number): Span | undefined {
  const [first, last] = [outline.rows[from], outline.rows[from + rows - 1]];
  return rows > 0 && first && last ? { first, last } : undefined;
}

function textDigest(outline: Outline, from: number, rows: number): string {
  const texts = outline.rows.slice(from, from + rows).map(({ text }) => text);
  return digest(texts, TEXT_DIGEST_LENGTH);
}

/** The index in `Outline.code` of the first code after a span. */
function codeAfter({ last }: Span): number {
  return last.codeBefore + Number(last.isCode);
}

function sidesOf(outline: Outline, span: Span, count: number): [above: string, below: string] {
  const [before, after] = [span.first.codeBefore, codeAfter(span)];
  return [outline.codeBetween(before - count, before), outline.codeBetween(after, after + count)];
}

function leadInOf(outline: Outline, row: Row): string {
  return digest([row.scope, outline.code[row.codeBefore - 1]?.text ?? ""]);
}

function leadOutOf(outline: Outline, span: Span): string {
  return digest([outline.code[codeAfter(span)]?.text ?? ""]);
}

// A file may hold thousands of findings, so what they have in common is worked out once.
const leadInsKnown = new WeakMap<Outline, Map<string, Row[]>>();
const lookAlikesKnown = new WeakMap<Outline, Map<string, LookAlikes>>();

function rowsByLeadIn(outline: Outline): ReadonlyMap<string, readonly Row[]> {
  return getOrCreate(leadInsKnown, outline, () => groupBy(outline.code, (row) => leadInOf(outline, row)));
}

function lookAlikes(outline: Outline, { text, first, rows }: Pick<Clues, "text" | "first" | "rows">): LookAlikes {
  const known = getOrCreate(lookAlikesKnown, outline, () => new Map<string, LookAlikes>());
  return getOrCreate(known, text, () => {
    const starts = outline.rowsLike(first).filter((from) => textDigest(outline, from, rows) === text);
    const spans = starts.flatMap((from) => spanAt(outline, from, rows) ?? []);
    const marksByLine = new Map<number, Marks>(spans.map((span) => [span.first.line, {}]));
    const spansByMark = new Map<string, Span>();
    for (const [value, [only, ...others]] of groupBy(marksOf(outline, spans), ({ value }) => value)) {
      if (!only || others.length > 0) continue;
      spansByMark.set(value, only.span);
      Object.assign(marksByLine.get(only.span.first.line) ?? {}, { [only.mark]: value });
    }
    return { marksByLine, spansByMark };
  });
}

function marksOf(outline: Outline, spans: readonly Span[]): { span: Span; mark: string; value: string }[] {
  const [earliest, latest] = [spans[0], spans.at(-1)];
  if (!earliest || !latest) return [];
  const sideKeys = (span: Span): string[] =>
    sidesOf(outline, span, 1).map((code, side) => `${span.first.scope} ${side} ${code}`);
  const sharing = groupBy(spans.flatMap(sideKeys), (key) => key);
  const stretch =
    spans.length > 1 && digest([outline.codeBetween(earliest.first.codeBefore - 1, codeAfter(latest) + 1)]);
  return spans.flatMap((span, rank) => {
    const { scope } = span.first;
    const [above, below] = sidesOf(outline, span, 1);
    const parts = {
      block: [scope],
      near: [above, below, ...sideKeys(span).map((key) => sharing.get(key)?.length ?? 0)],
      wide: [scope, ...sidesOf(outline, span, WIDE)],
      ...(stretch ? { order: [stretch, spans.length, rank] } : { above: [above], below: [below] }),
    };
    return Object.entries(parts).map(([mark, values]) => ({ span, mark, value: digest([mark, ...values]) }));
  });
}
