// What a handoff does not cover. The messages are signed and replay rebuilds them, so their wording is part of the format.
import { huntLimits } from "../engagement/hunt-limits.js";
import { type ScanImport, seriesOf, unrecorded } from "../engagement/scans.js";
import type { State } from "../engagement/state.js";
import { plural } from "../text.js";
import type { Ground, SeedFinding, WithheldFinding } from "./seed-finding.js";

export interface Limit {
  readonly code: string;
  readonly message: string;
  /** The findings that it concerns. */
  readonly findings?: readonly string[] | undefined;
  /** The evidence hash of the scan that it concerns. */
  readonly scan?: string;
  /** A later scan by the same tools was conclusive. */
  readonly superseded?: boolean;
}

export function limitsOf(
  state: State,
  handedOver: readonly SeedFinding[],
  withheld: readonly WithheldFinding[],
): Limit[] {
  return [
    ...invariantLimits(state),
    ...scanLimits(state),
    ...huntLimits(state),
    ...recordLimits(state),
    ...findingLimits(handedOver, withheld),
  ];
}

function invariantLimits({ policyHistory }: State): Limit[] {
  return policyHistory.flatMap(({ seq, broken_invariants }, index) => {
    const next = policyHistory[index + 1];
    const when = next ? `from entry ${seq} to entry ${next.seq}` : `since entry ${seq}`;
    return broken_invariants.map(({ id, statement, status }) => ({
      code: "invariant-broken",
      message: `The policies in force ${when} ${status === "broken" ? "break" : "are not shown to keep"} the invariant ${id}: ${statement}`,
    }));
  });
}

function scanLimits({ scans: { latest } }: State): Limit[] {
  const lastConclusive = new Map(
    latest.flatMap(({ seq, runs }) => runs.filter((run) => run.conclusive).map((run) => [seriesOf(run), seq] as const)),
  );
  return latest.flatMap((scan) => {
    const superseded =
      scan.runs.length > 0 && scan.runs.every((run) => (lastConclusive.get(seriesOf(run)) ?? 0) > scan.seq);
    return gapsOf(scan).map(([code, message]) => ({ code, message, scan: scan.evidence, superseded }));
  });
}

function gapsOf(scan: ScanImport): [code: string, message: string][] {
  const { name, status, problems, runs } = scan;
  const gaps: [string, string][] = [];
  if (status !== "complete") {
    gaps.push([
      `scan-${status}`,
      [`The scan ${name} ${status === "failed" ? "failed" : "was partial"}.`, ...problems].join(" "),
    ]);
  }
  const otherCommit = runs.find((run) => run.other_commit)?.other_commit;
  if (otherCommit)
    gaps.push(["scan-other-commit", `The scan ${name} is of commit ${otherCommit}, not of the pinned one.`]);
  if (unrecorded(scan) > 0) {
    const results = plural(unrecorded(scan), "result");
    gaps.push([
      "results-denied",
      `The scan ${name} has ${results} with no finding: the gate denied them, or the import was cut short.`,
    ]);
  }
  return gaps;
}

function recordLimits({ findings, scans, hunts, withdrawn }: State): Limit[] {
  const limits: Limit[] = [];
  if (findings.size === 0 && scans.imports.length === 0 && !hunts.latest) {
    limits.push({
      code: "nothing-examined",
      message: "The journal has no scan, hunt or finding, so it says nothing about the code.",
    });
  }
  if (withdrawn.size > 0) {
    const message = `The operator withdrew ${plural(withdrawn.size, "evidence file")}, which nobody can check any more.`;
    limits.push({ code: "evidence-withdrawn", message });
  }
  return limits;
}

function findingLimits(handedOver: readonly SeedFinding[], withheld: readonly WithheldFinding[]): Limit[] {
  const about = (code: string, findings: readonly SeedFinding[], describe: (howMany: string) => string): Limit[] =>
    findings.length === 0
      ? []
      : [{ code, message: describe(plural(findings.length, "finding")), findings: findings.map(({ id }) => id) }];
  const restsOnClaim = (ground: Ground | undefined): boolean => ground?.kind === "review" && ground.via === "claimed";
  return [
    ...about(
      "withheld-without-proof",
      withheld.filter(({ grounds }) => grounds.every(({ kind }) => kind === "unproven_rebuttal")),
      (findings) => `The policies withheld ${findings} with neither a proof nor a person's review.`,
    ),
    ...about(
      "not-reviewed",
      handedOver.filter(({ reviewed }) => !reviewed),
      (findings) => `No advocate, reproducer or person has judged ${findings}.`,
    ),
    ...about(
      "identity-claimed",
      withheld.filter(({ grounds }) => restsOnClaim(grounds[0])),
      (findings) =>
        `The review that withholds ${findings} was made under a claimed name, which anyone with the private key can use.`,
    ),
  ];
}
