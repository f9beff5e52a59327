// A finding's record in words: for a verifier, and for the results file.
import { type Finding, formatLocation } from "../../engagement/finding.js";
import type { Attempt, Verdict } from "../../engagement/judgements.js";
import { outcomeOf } from "../../engagement/run-outcome.js";
import { standingOf } from "../../engagement/standing.js";
import type { State } from "../../engagement/state.js";
import { type Group, othersIn } from "../../gate/views/duplicates.js";
import { summarize } from "../../gate/views/listing.js";
import { isTriggerable, type Subject } from "./verifier.js";

export interface VerificationResult {
  readonly finding_id: string;
  /** The gate's verdict. */
  readonly status: Verdict;
  /** What a run or a proof has shown; null if neither has. */
  readonly triggerable: boolean | null;
  readonly bug_description: string;
  readonly root_cause: string | null;
  readonly strategy: string;
  /** What the gate has established. What the verifier adds is in `metadata`. */
  readonly evidence: readonly string[];
  readonly confidence: number;
  readonly metadata: {
    readonly seq: number;
    readonly duplicates: readonly string[];
    readonly verifier: string | null;
    readonly outcome: Attempt["outcome"];
    readonly problem: string | null;
    readonly verifier_triggerable: boolean | null;
    readonly verifier_evidence: readonly string[];
  };
}

export function subjectOf(state: State, finding: Finding, time: string): Subject {
  const { withheld: _withheld, ...summary } = summarize(state, finding, time, false);
  const { advocacy, taintChains } = standingOf(state, finding, time);
  const flows = taintChains.map(({ id, hops }) => {
    const [source, sink] = [hops.at(0), hops.at(-1)].map((hop) => hop && `${formatLocation(hop)} (${hop.note})`);
    return `Taint chain ${id} carries untrusted data from ${source} to ${sink}.`;
  });
  const runs = state.runs.of(finding.id).all.flatMap((run) => {
    if (run.kind !== "reproducer" || run.tree !== state.tree) return [];
    const { outcome, why } = outcomeOf(run);
    return `Reproducer ${run.id} by ${run.principal}: ${outcome}. ${why}`;
  });
  const record = [
    ...runs,
    ...(finding.fix?.tree === state.tree ? [`The fix proof ${finding.fix.run} passed.`] : []),
    ...flows,
    ...(advocacy ? [`${advocacy.principal} recorded ${advocacy.verdict}: ${advocacy.reason}`] : []),
    ...finding.reviews.map(({ principal, outcome, reason }) => `${principal} reviewed it as ${outcome}: ${reason}`),
  ];
  // A verifier is somebody else's code, and must not be handed the gate's own objects.
  return structuredClone({ ...summary, description: finding.description ?? null, record, flow: flows[0] ?? null });
}

/** Whether this verifier has finished with a finding, and nothing has been learnt about it since. */
export function isAssessed(state: State, finding: Finding, time: string, verifier: string): boolean {
  const { verification, advocacy, poc, fix, reviews } = finding;
  if (verification?.attempt?.outcome !== "completed" || verification.attempt.verifier !== verifier) return false;
  const lastSeq = Math.max(state.pinnedAt, ...[advocacy, poc, fix, reviews.at(-1)].map((stamp) => stamp?.seq ?? 0));
  return verification.seq > lastSeq && verification.verdict === standingOf(state, finding, time).verdict;
}

/** Read back from the journal, so it is redacted, and the same after a resumed run. */
export function resultOf(state: State, finding: Finding, group: Group, time: string): VerificationResult | undefined {
  const attempt = finding.verification?.attempt;
  if (!finding.verification || !attempt) return undefined;
  const subject = subjectOf(state, finding, time);
  const completed = attempt.outcome === "completed";
  return {
    finding_id: finding.id,
    status: subject.verdict,
    triggerable: isTriggerable(subject),
    bug_description: (completed && attempt.detail) || finding.title,
    root_cause: attempt.root_cause ?? null,
    strategy: attempt.strategy,
    evidence: subject.record,
    confidence: attempt.confidence ?? 0,
    metadata: {
      seq: finding.verification.seq,
      duplicates: othersIn(group, finding.id),
      verifier: attempt.verifier ?? null,
      outcome: attempt.outcome,
      problem: completed ? null : (attempt.detail ?? null),
      verifier_triggerable: attempt.triggerable ?? null,
      verifier_evidence: attempt.evidence ?? [],
    },
  };
}
