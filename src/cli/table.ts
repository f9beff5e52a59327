import { printable } from "../text.js";

/** Rows as aligned lines. The last column is never padded, so it may be long. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const shown = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of shown) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  return shown.map((row) =>
    row
      .map((cell, column) => (column === row.length - 1 ? cell : cell.padEnd(widths[column] ?? 0)))
      .join("  ")
      .trimEnd(),
  );
}

/** Text that may have line breaks, as indented lines. */
export function indented(text: string, by = "  "): string[] {
  return text.split(/\r?\n/).map((line) => `${by}${line}`);
}

/** A blank line, a title and its lines, indented. Nothing if there are no lines. */
export function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ["", title, ...lines.map((line) => `  ${line}`)];
}
