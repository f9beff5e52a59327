import { REDACTED } from "../../text.js";

export { REDACTED };

/** Where a secret stands in a text, in UTF-16 units, `end` excluded. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Where a capturing group matched. The expression needs the `d` flag. */
export function spanOfGroup(match: RegExpMatchArray, group: number): Span {
  const [start, end] = match.indices?.[group] ?? [0, 0];
  return { start, end };
}

/** The marker on every line that is not blank, so that line numbers stay true. */
export function blank(text: string): string {
  return text.replace(/\S[^\r\n]*/g, REDACTED);
}

/** Blanks the spans, which may come in any order, overlap or touch. */
export function blankSpans(text: string, spans: readonly Span[]): string {
  const merged: { start: number; end: number }[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  let result = "";
  let copied = 0;
  for (const { start, end } of merged) {
    result += text.slice(copied, start) + blank(text.slice(start, end));
    copied = end;
  }
  return result + text.slice(copied);
}
