// What a handoff does not cover, as data. limit-words.ts says it in sentences.
import { type HuntLimit, huntLimits } from "../engagement/hunt-limits.js";
import type { BrokenInvariant } from "../engagement/policy-history.js";
import { type ScanImport, seriesOf, toolsOf, unrecorded } from "../engagement/scans.js";
import type { Omitted, State } from "../engagement/state.js";
import type { Ground, SeedFinding, WithheldFinding } from "./seed-finding.js";

interface InvariantLimit extends Omit<BrokenInvariant, "id"> {
  readonly code: "invariant-broken";
  readonly invariant: string;
  /** The entries that pinned those policies, and the next ones. */
  readonly from: number;
  readonly to: number | undefined;
}

type ScanGap =
  | { readonly code: "scan-failed" | "scan-partial"; readonly problems: readonly string[] }
  | { readonly code: "scan-other-commit"; readonly commit: string }
  | { readonly code: "scan-outdated" }
  | { readonly code: "results-denied"; readonly results: number };

type ScanLimit = ScanGap & {
  /** The evidence hash of the log. */
  readonly scan: string;
  readonly name: string;
  readonly tools: readonly string[];
  /** A later scan by the same tools was conclusive. */
  readonly superseded: boolean;
};

type RecordLimit =
  | { readonly code: "nothing-examined" }
  | { readonly code: "evidence-withdrawn"; readonly evidence: readonly string[] }
  | ({ readonly code: "paths-not-pinned" } & Omitted);

interface FindingLimit {
  readonly code: "withheld-without-proof" | "not-reviewed" | "identity-claimed";
  readonly findings: readonly string[];
}

export type Limit = InvariantLimit | ScanLimit | HuntLimit | RecordLimit | FindingLimit;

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

function invariantLimits({ policyHistory }: State): InvariantLimit[] {
  return policyHistory.flatMap(({ seq: from, broken_invariants }, index) =>
    broken_invariants.map(({ id: invariant, statement, status }) => {
      return { code: "invariant-broken", invariant, statement, status, from, to: policyHistory[index + 1]?.seq };
    }),
  );
}

function scanLimits(state: State): ScanLimit[] {
  const { imports } = state.scans;
  const lastConclusive = new Map(
    imports.flatMap(({ seq, runs }) =>
      runs.filter((run) => run.conclusive).map((run) => [seriesOf(run), seq] as const),
    ),
  );
  // Importing a log again as complete does not take back that someone knew it to be less.
  const readings = new Map(imports.map((scan) => [`${scan.evidence} ${scan.status}`, scan]));
  return [...readings.values()].flatMap((scan) => {
    const { evidence, name, runs, seq } = scan;
    const superseded = runs.length > 0 && runs.every((run) => (lastConclusive.get(seriesOf(run)) ?? 0) > seq);
    const about = { scan: evidence, name, tools: toolsOf(scan), superseded };
    return gapsOf(scan, state, superseded).map((gap) => ({ ...gap, ...about }));
  });
}

function gapsOf(scan: ScanImport, { scans, pins, tree }: State, superseded: boolean): ScanGap[] {
  const { status, problems, runs, evidence, specifier_hash } = scan;
  const gaps: ScanGap[] = status === "complete" ? [] : [{ code: `scan-${status}`, problems }];
  if (scans.get(evidence) !== scan) return gaps;
  const commit = runs.find((run) => run.other_commit)?.other_commit;
  if (commit) gaps.push({ code: "scan-other-commit", commit });
  const treeThen = pins.find((pin) => pin.specifier_hash === specifier_hash)?.tree;
  if (treeThen !== tree && !superseded) gaps.push({ code: "scan-outdated" });
  if (unrecorded(scan) > 0) gaps.push({ code: "results-denied", results: unrecorded(scan) });
  return gaps;
}

function recordLimits({ findings, scans, hunts, withdrawn, pins }: State): RecordLimit[] {
  const limits: RecordLimit[] = [];
  const omitted = pins.at(-1)?.omitted;
  if (omitted) limits.push({ code: "paths-not-pinned", count: omitted.count, paths: omitted.paths });
  if (findings.size === 0 && scans.imports.length === 0 && !hunts.latest) limits.push({ code: "nothing-examined" });
  if (withdrawn.size > 0) limits.push({ code: "evidence-withdrawn", evidence: [...withdrawn.keys()] });
  return limits;
}

function findingLimits(handedOver: readonly SeedFinding[], withheld: readonly WithheldFinding[]): FindingLimit[] {
  const about = (code: FindingLimit["code"], findings: readonly SeedFinding[]): FindingLimit[] =>
    findings.length === 0 ? [] : [{ code, findings: findings.map(({ id }) => id) }];
  const restsOnClaim = (ground: Ground | undefined): boolean => ground?.kind === "review" && ground.via === "claimed";
  const unproved = withheld.filter(({ grounds }) => grounds.every(({ kind }) => kind === "unproven_rebuttal"));
  const unreviewed = handedOver.filter(({ reviewed }) => !reviewed);
  const onClaims = withheld.filter(({ grounds }) => restsOnClaim(grounds[0]));
  return [
    ...about("withheld-without-proof", unproved),
    ...about("not-reviewed", unreviewed),
    ...about("identity-claimed", onClaims),
  ];
}
