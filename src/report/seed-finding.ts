// A finding as a seed holds it. Replay rebuilds old seeds from this file, so each field is picked by name.
import { isReviewed, type Waiting, waitingOf } from "../engagement/attention.js";
import type { Evidence, Finding } from "../engagement/finding.js";
import type { Advocacy, Fix, Review, Stamp, Verification } from "../engagement/judgements.js";
import { type Mark, marksOf } from "../engagement/marks.js";
import type { Run } from "../engagement/runs.js";
import type { ScannerResult } from "../engagement/scanner-result.js";
import { type Standing, standingOf } from "../engagement/standing.js";
import type { State } from "../engagement/state.js";
import type { RecordedChain } from "../engagement/taint-chains.js";
import { type FindingSummary, summarize } from "../gate/views/listing.js";

export interface SeedFinding extends FindingSummary {
  readonly description: string | null;
  readonly stored: Stamp;
  /** What the scanner last said of it. Null for an agent's finding. */
  readonly scanner: Pick<ScannerResult, "tool" | "rule" | "severity_from" | "help_uri" | "suppressed" | "flow"> | null;
  readonly marks: readonly Mark["code"][];
  readonly in_scope: boolean;
  /** An advocate, a reproducer or a person has judged it, and that judgement still stands. */
  readonly reviewed: boolean;
  /** Why a person should look at it. */
  readonly waiting: Waiting["reason"] | null;
  readonly evidence: readonly Evidence[];
  readonly taint_chains: readonly Pick<RecordedChain, "id" | "weakness" | "hops">[];
  readonly advocacy: Advocacy | null;
  readonly reviews: readonly Review[];
  readonly verification: Omit<Verification, "tree"> | null;
  readonly runs: readonly SeedRun[];
  readonly fix: Fix | null;
}

/** Something that the gate ran. What it saw is in the entry `seq`. */
export interface SeedRun extends Stamp {
  readonly id: string;
  readonly kind: Run["kind"];
  /** The hash of the manifest that it ran on. */
  readonly tree: string;
}

export interface WithheldFinding extends SeedFinding {
  /** The `@id`s of the `forbid` rules that withheld it. */
  readonly reasons: readonly string[];
  /** On whose word, the strongest first. It is empty if a policy withheld the finding for what it is, such as its severity. */
  readonly grounds: readonly Ground[];
}

export interface Ground extends Stamp {
  /** `unproven_rebuttal` takes a policy that accepts witnesses which the gate only located. */
  readonly kind: "proof" | "unproven_rebuttal" | "review";
  readonly outcome: string;
  readonly reason: string;
  readonly expires?: string | undefined;
}

/** `reasons` are those for withholding it, if it is withheld. Nothing that the state can change later is shared. */
export function seedFinding(
  state: State,
  finding: Finding,
  reasons?: readonly string[],
): SeedFinding | WithheldFinding {
  const standing = standingOf(state, finding, state.time);
  const { advocacy, taintChains } = standing;
  const { verification, fix } = finding;
  const { id, title, severity, cwes, location, advocate, poc, verdict } = summarize(state, finding, state.time, false);
  const record: SeedFinding = {
    id,
    title,
    severity,
    cwes,
    location,
    advocate,
    poc,
    verdict,
    withheld: reasons !== undefined,
    description: finding.description ?? null,
    stored: stamp(finding.stored),
    scanner: finding.scanner && scannerOf(finding.scanner.result),
    marks: marksOf(finding).map(({ code }) => code),
    in_scope: finding.inScope,
    reviewed: isReviewed(standing),
    waiting: waitingOf(state, finding, state.time)?.reason ?? null,
    evidence: [...finding.evidence],
    taint_chains: taintChains.map(({ id, weakness, hops }) => ({ id, weakness, hops })),
    advocacy: advocacy && advocacyOf(advocacy),
    reviews: finding.reviews.map(reviewOf),
    verification: verification && {
      verdict: verification.verdict,
      attempt: verification.attempt,
      ...stamp(verification),
    },
    runs: state.runs.of(id).all.map((run) => ({ id: run.id, kind: run.kind, tree: run.tree, ...stamp(run) })),
    fix: fix && { run: fix.run, tree: fix.tree, ...stamp(fix) },
  };
  return reasons ? { ...record, reasons, grounds: groundsOf(standing) } : record;
}

export function isWithheld(finding: SeedFinding): finding is WithheldFinding {
  return finding.withheld;
}

export function isMarked({ marks }: SeedFinding, ...codes: Mark["code"][]): boolean {
  return marks.some((code) => codes.includes(code));
}

export function stamp({ seq, time, principal, via }: Stamp): Stamp {
  return { seq, time, principal, via };
}

function scannerOf({ tool, rule, severity_from, help_uri, suppressed, flow }: ScannerResult): SeedFinding["scanner"] {
  return { tool, rule, severity_from, help_uri, suppressed, flow };
}

function advocacyOf(advocacy: Advocacy): Advocacy {
  const { verdict, reason, recommendation, witnesses, proof, specifier_hash } = advocacy;
  return { verdict, reason, recommendation, witnesses, proof, specifier_hash, ...stamp(advocacy) };
}

function reviewOf(review: Review): Review {
  const { outcome, reason, expires, severity, lapsed } = review;
  return { outcome, reason, expires, severity, lapsed, ...stamp(review) };
}

function groundsOf({ advocacy, rebutted, closingReview }: Standing): Ground[] {
  const grounds: Ground[] = [];
  if (advocacy && rebutted) {
    const kind = advocacy.witnesses.some(({ grade }) => grade === "proven") ? "proof" : "unproven_rebuttal";
    grounds.push({ kind, outcome: advocacy.verdict, reason: advocacy.reason, ...stamp(advocacy) });
  }
  if (closingReview) {
    const { outcome, reason, expires } = closingReview;
    grounds.push({ kind: "review", outcome, reason, expires, ...stamp(closingReview) });
  }
  return grounds[0]?.kind === "unproven_rebuttal" ? grounds.reverse() : grounds;
}
