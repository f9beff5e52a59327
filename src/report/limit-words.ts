import { plural } from "../text.js";
import type { Limit } from "./limits.js";

/** A limit as a sentence. No seed signs it, so a release is free to word it otherwise. */
export function describeLimit(limit: Limit): string {
  return "superseded" in limit && limit.superseded ? `Superseded: ${sentenceOf(limit)}` : sentenceOf(limit);
}

function sentenceOf(limit: Limit): string {
  switch (limit.code) {
    case "invariant-broken": {
      const when =
        limit.to === undefined ? `since entry ${limit.from}` : `from entry ${limit.from} to entry ${limit.to}`;
      const what = limit.status === "broken" ? "break" : "are not shown to keep";
      return `The policies in force ${when} ${what} the invariant ${limit.invariant}: ${limit.statement}`;
    }
    case "scan-failed":
      return [`The scan ${limit.name} failed.`, ...limit.problems].join(" ");
    case "scan-partial":
      return [`The scan ${limit.name} was partial.`, ...limit.problems].join(" ");
    case "scan-other-commit":
      return `The scan ${limit.name} is of commit ${limit.commit}, not of the pinned one.`;
    case "scan-outdated":
      return `The scan ${limit.name} was imported before the tree changed.`;
    case "results-denied":
      return `The scan ${limit.name} has ${plural(limit.results, "result")} with no finding: the gate denied them, or the import was cut short.`;
    case "same-model":
    case "coverage-gap":
      return limit.detail;
    case "hunt-unfinished":
      return `The run ${limit.hunt} is unfinished: no stage ${limit.after ? `after ${limit.after} ` : ""}has run to its end.`;
    case "hunt-outdated":
      return `The run ${limit.hunt} was made before the tree or the threat model changed.`;
    case "stage-not-run":
      return `The stage ${limit.stage} did not run: ${limit.detail}.`;
    case "stage-incomplete":
      return "findings" in limit
        ? `The stage ${limit.stage} left ${plural(limit.findings.length, "finding")} unreviewed.`
        : `The stage ${limit.stage} failed: ${limit.detail}.`;
    case "paths-not-pinned":
      return `The audit leaves out ${plural(limit.count, "path")} that could not be pinned, such as ${limit.paths[0]?.path}.`;
    case "nothing-examined":
      return "The journal has no scan, hunt or finding, so it says nothing about the code.";
    case "evidence-withdrawn":
      return `The operator withdrew ${plural(limit.evidence.length, "evidence file")}, which nobody can check any more.`;
    case "withheld-without-proof":
      return `The policies withheld ${plural(limit.findings.length, "finding")} with neither a proof nor a person's review.`;
    case "not-reviewed":
      return `No advocate, reproducer or person has judged ${plural(limit.findings.length, "finding")}.`;
    case "identity-claimed":
      return `The review that withholds ${plural(limit.findings.length, "finding")} was made under a claimed name, which anyone with the private key can use.`;
  }
}
