import type { PolicyFile } from "./bundle.js";
import { withCedar } from "./cedar.js";
import { type Problem, problemAt } from "./errors.js";

/** The file as `cedar format` lays it out by default. A file that the formatter gives up on is left as it is. */
export function formatted({ text }: PolicyFile): string {
  const answer = withCedar(({ cedar }) => cedar.formatPolicies({ policyText: text, lineWidth: 80, indentWidth: 2 }));
  if (answer.type === "failure") return text;
  // The formatter would join a file's heading to its first rule.
  const headings = new Set(text.match(/^\/\/.*(?=\n\n)/gm));
  return answer.formatted_policy.replace(/^\/\/.*(?=\n.)/gm, (comment) =>
    headings.has(comment) ? `${comment}\n` : comment,
  );
}

/** The first place at which the file departs from that layout. Blank lines are left to the author. */
export function findFormatProblem(file: PolicyFile): Problem | undefined {
  const wanted = formatted(file)
    .split("\n")
    .filter((line) => line.trim() !== "");
  const written = [...file.text.matchAll(/[^\n]+/g)].filter(([line]) => line.trim() !== "");
  const index = written.findIndex(([line], at) => line !== wanted[at]);
  const departing = written[index];
  if (!departing) return undefined;
  const offset = departing.index + firstDifference(departing[0], wanted[index] ?? "");
  return problemAt(file, offset, "not laid out as Cedar's formatter would; run: findgate policy check --write");
}

export function firstDifference(a: string, b: string): number {
  let offset = 0;
  while (offset < a.length && a[offset] === b[offset]) offset += 1;
  return offset;
}
