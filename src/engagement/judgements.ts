// What principals have said about a finding, and the gate allowed.
import type { Entry, Via } from "../journal/entry.js";
import type { Severity } from "./severity.js";

/** Who recorded something, and in which entry. */
export interface Stamp {
  readonly seq: number;
  readonly time: string;
  readonly principal: string;
  readonly via: Via;
}

export function stampOf({ seq, time, principal, via }: Entry): Stamp {
  return { seq, time, principal, via };
}

export const ADVOCATE_VERDICTS = ["confirmed", "uncertain", "rebutted"] as const;
export type AdvocateVerdict = (typeof ADVOCATE_VERDICTS)[number];

export const WITNESS_TYPES = ["sanitizer", "envelope", "closed_set", "constant_caller"] as const;
export type WitnessGrade = "unresolved" | "located" | "proven";

export interface Witness {
  readonly type: (typeof WITNESS_TYPES)[number];
  readonly path: string;
  readonly start_line: number;
  readonly end_line?: number | undefined;
  readonly quote: string;
  readonly grade: WitnessGrade;
}

/** The advocate's latest word. */
export interface Advocacy extends Stamp {
  readonly verdict: AdvocateVerdict;
  readonly reason: string;
  readonly recommendation: string | undefined;
  /** Those that the gate located or proved. */
  readonly witnesses: readonly Witness[];
  /** The evidence hash of the proof, if there is one. */
  readonly proof: string | undefined;
  readonly specifier_hash: string;
  /** The entry that pinned another tree or threat model, and in which the gate last proved this rebuttal again. */
  readonly proved_again?: number;
}

export const POC_STATUSES = ["reproduced", "reproduced_by_citation", "refuted", "inconclusive"] as const;
export type PocStatus = (typeof POC_STATUSES)[number];

export interface Poc extends Stamp {
  readonly status: PocStatus;
  readonly run: string | undefined;
  /** The hash of the manifest that was pinned. */
  readonly tree: string;
}

/** A fix proof that passed. */
export interface Fix extends Stamp {
  readonly run: string;
  readonly tree: string;
}

export const VERDICTS = ["fixed", "false_positive", "verified", "not_verified", "insufficient_evidence"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const ATTEMPT_OUTCOMES = ["completed", "failed", "malformed"] as const;

/** The verifier that needs no model: it puts the record into words. */
export const MECHANICAL_VERIFIER = "mechanical";

/** What a verifier tried, and how it ended. Only `failed` bears on the verdict, and nothing here raises it. */
export interface Attempt {
  readonly strategy: string;
  readonly outcome: (typeof ATTEMPT_OUTCOMES)[number];
  readonly detail?: string | undefined;
  readonly root_cause?: string | undefined;
  /** The rest is the verifier's own word, kept so that an assessment can resume from the journal. */
  readonly verifier?: string | undefined;
  readonly evidence?: readonly string[] | undefined;
  readonly triggerable?: boolean | null | undefined;
  readonly confidence?: number | undefined;
}

export interface Verification extends Stamp {
  readonly verdict: Verdict;
  readonly attempt: Attempt | undefined;
  readonly tree: string;
}

const CLOSING_OUTCOMES = ["dismissed", "accepted_risk", "remediated", "duplicate", "out_of_scope"] as const;
export const REVIEW_OUTCOMES = [...CLOSING_OUTCOMES, "confirmed", "reopened", "regraded"] as const;
export type ReviewOutcome = (typeof REVIEW_OUTCOMES)[number];

export function isClosing(outcome: ReviewOutcome): boolean {
  return CLOSING_OUTCOMES.some((closing) => closing === outcome);
}

/** Why a review can end before its time. */
export const LAPSES = {
  edited: "the code at the finding changed",
  surroundings: "the block around the finding changed",
  file: "its file changed",
  gone: "its code was changed or removed, and cannot be found in the new tree",
  ambiguous: "its code cannot be told from look-alikes in the new tree",
  raised: "a scan raised its severity",
  still_reported: "a scan of a later revision still reports it",
};

export interface Review extends Stamp {
  readonly outcome: ReviewOutcome;
  readonly reason: string;
  readonly expires: string | undefined;
  readonly severity: Severity | undefined;
  lapsed?: keyof typeof LAPSES;
}
