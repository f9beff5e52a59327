import type { PolicyFile } from "./bundle.js";
import { withCedar } from "./cedar.js";
import { type Problem, problemAt } from "./errors.js";

/** The file as `cedar format` lays it out by default. A file that the formatter gives up on is left as it is. */
export function formatted({ text }: PolicyFile): string {
  const laidOut = runFormatter(text);
  if (laidOut === undefined) return text;
  // The formatter would join a file's heading to its first rule.
  const headings = new Set(text.match(/^\/\/.*(?=\n\n)/gm));
  return laidOut.replace(/^\/\/.*(?=\n.)/gm, (comment) => (headings.has(comment) ? `${comment}\n` : comment));
}

function runFormatter(policyText: string): string | undefined {
  try {
    const answer = withCedar(({ cedar }) => cedar.formatPolicies({ policyText, lineWidth: 80, indentWidth: 2 }));
    return answer.type === "success" ? answer.formatted_policy : undefined;
  } catch {
    // It recurses over a list's elements, so a very long list overflows its stack.
    return undefined;
  }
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
