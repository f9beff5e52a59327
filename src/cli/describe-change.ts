import { formatLocation } from "../engagement/finding.js";
import type { Change } from "../pipeline/diff.js";
import { truncate } from "../text.js";
import { table } from "./table.js";

/** A heading, then a line for each finding with its reason below it. Nothing if there is none. */
export function describeChanges(
  heading: string,
  changes: readonly (Omit<Change, "id"> & { id: string | null })[],
): string[] {
  if (changes.length === 0) return [];
  const rows = changes.map(({ id, severity, location, title }) => [
    `  ${id ?? "+"}`,
    severity,
    location ? truncate(formatLocation(location), 80) : "-",
    truncate(title, 100),
  ]);
  const withReasons = table(rows).flatMap((row, index) => {
    const reason = changes[index]?.reason;
    return reason ? [row, `      ${reason}`] : [row];
  });
  return [`${heading} (${changes.length})`, ...withReasons];
}
