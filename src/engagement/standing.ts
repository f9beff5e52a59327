import type { Finding } from "./finding.js";
import { type Advocacy, type Attempt, isClosing, type PocStatus, type Review, type Verdict } from "./judgements.js";
import type { Severity } from "./severity.js";
import type { State } from "./state.js";
import type { RecordedChain } from "./taint-chains.js";

/** What a finding's record amounts to at one moment. */
export interface Standing {
  readonly severity: Severity;
  /** The advocate's latest word; null if it was a rebuttal that has fallen. */
  readonly advocacy: Advocacy | null;
  readonly rebutted: boolean;
  readonly closingReview: Review | null;
  /** How many different people stand behind closing it. */
  readonly closingReviewers: number;
  /** A person confirmed or reopened it. */
  readonly upheld: boolean;
  readonly poc: PocStatus | null;
  readonly taintChains: readonly RecordedChain[];
  readonly verdict: Verdict;
}

/** `attempt` stands in for the verifier's recorded one, to ask what the verdict would be after it. */
export function standingOf(state: State, finding: Finding, time: string, attempt?: Attempt): Standing {
  const reviews = finding.reviews.filter((review) => stands(review, time));
  const closings = closingReviews(finding, time);
  const closingReview = closings.at(-1) ?? null;
  const advocacy = hasFallen(state, finding) ? null : finding.advocacy;
  const rebutted = advocacy?.verdict === "rebutted";
  const poc = pocOf(state, finding);
  const taintChains = finding.lost ? [] : state.taintChains.endingAt(finding, state.specifierHash);
  const lastAttempt = attempt ?? (finding.verification?.tree === state.tree ? finding.verification.attempt : undefined);

  const verdictRows: readonly (readonly [Verdict, boolean])[] = [
    ["fixed", finding.fix?.tree === state.tree],
    ["false_positive", rebutted || closingReview?.outcome === "dismissed"],
    ["verified", poc === "reproduced" || reviews.some(({ outcome }) => outcome === "confirmed")],
    ["verified", advocacy?.verdict === "confirmed" && taintChains.length > 0],
    ["not_verified", poc === "refuted" || lastAttempt?.outcome === "failed"],
  ];

  return {
    severity: reviews.findLast((review) => review.severity)?.severity ?? finding.severity,
    advocacy,
    rebutted,
    closingReview,
    closingReviewers: closings.length > 1 ? new Set(closings.map(({ principal }) => principal)).size : closings.length,
    upheld: reviews.some(upholds),
    poc,
    taintChains,
    verdict: verdictRows.find(([, holds]) => holds)?.[0] ?? "insufficient_evidence",
  };
}

function stands(review: Review, time: string): boolean {
  return !review.lapsed && (review.expires === undefined || Date.parse(time) < Date.parse(review.expires));
}

function upholds({ outcome }: Review): boolean {
  return outcome === "confirmed" || outcome === "reopened";
}

/** The closing reviews since a person last upheld the finding. When the latest ends, no earlier one comes back. */
function closingReviews({ reviews }: Finding, time: string): Review[] {
  const closings = reviews.slice(reviews.findLastIndex(upholds) + 1).filter(({ outcome }) => isClosing(outcome));
  const latest = closings.at(-1);
  return latest && stands(latest, time) ? closings.filter((review) => stands(review, time)) : [];
}

/** A rebuttal falls for good when it is not proved again under a new pin, or when a reproduction or a person overturns it. */
function hasFallen(state: State, { advocacy, poc, reviews }: Finding): boolean {
  if (advocacy?.verdict !== "rebutted") return false;
  return (
    advocacy.specifier_hash !== state.specifierHash ||
    (advocacy.proved_again ?? advocacy.seq) < state.pinnedAt ||
    (poc?.status === "reproduced" && poc.seq > advocacy.seq) ||
    reviews.some((review) => upholds(review) && review.seq > advocacy.seq)
  );
}

/** A run speaks of the tree that it ran on. A reproduction outlasts that tree, because doubt keeps a finding. */
function pocOf(state: State, { poc }: Finding): PocStatus | null {
  return poc && (poc.status === "reproduced" || poc.tree === state.tree) ? poc.status : null;
}
