import type { Obstacle, Proof } from "../analysis/results.js";
import type { Finding } from "../engagement/finding.js";
import { type Standing, standingOf } from "../engagement/standing.js";
import type { Actor } from "../gate/actor.js";
import type { Gate } from "../gate/gate.js";
import { attemptProof, leadingWitnesses } from "../gate/observing/witnesses.js";
import { type StageOptions, unlessAborted } from "./stage.js";

export interface TriageOptions extends StageOptions {
  /** The ids of the findings to look at. By default, all. */
  readonly only?: readonly string[] | undefined;
}

export type TriagedFinding = { readonly finding: string } & (
  | { readonly status: "rebutted" | "denied"; readonly message: string }
  | { readonly status: "kept"; readonly obstacle: Obstacle }
);

export interface TriageSummary {
  readonly findings: number;
  /** The next four add up to `findings`. */
  readonly rebutted: number;
  /** No proof was found, so they stay. */
  readonly kept: number;
  /** Rebutted, reproduced or decided by a person already. */
  readonly settled: number;
  readonly denied: number;
  readonly results: readonly TriagedFinding[];
}

/** As the advocate, rebuts each finding for which the gate can prove a witness. The gate still checks every one. */
export async function triageFindings(gate: Gate, options: TriageOptions = {}): Promise<TriageSummary> {
  const { caller = { principal: "devils_advocate", via: "claimed" }, signal, onProgress, only } = options;
  const { state, time } = await gate.moment();
  const chosen = only ? only.flatMap((id) => state.findings.get(id) ?? []) : [...state.findings.values()];
  const open = chosen.filter((finding) => !isSettled(standingOf(state, finding, time)));
  const pinned = await gate.casebook.pinned();

  const results: TriagedFinding[] = [];
  const provable: (readonly [Finding, Proof])[] = [];
  for (const [index, finding] of open.entries()) {
    onProgress?.(`Looking for proofs: ${index + 1} of ${open.length}`);
    const outcome = await unlessAborted(attemptProof(finding, pinned), signal);
    if (outcome.proven) provable.push([finding, outcome.proof]);
    else results.push({ finding: finding.id, status: "kept", obstacle: outcome.obstacle });
  }

  onProgress?.(`Submitting ${provable.length} rebuttals…`);
  const advocate = gate.actor(caller, signal);
  const rebuttals = await Promise.all(provable.map(([finding, proof]) => rebut(advocate, finding.id, proof)));
  const rebutted = rebuttals.filter(({ status }) => status === "rebutted").length;
  return {
    findings: chosen.length,
    rebutted,
    kept: results.length,
    settled: chosen.length - open.length,
    denied: rebuttals.length - rebutted,
    results: [...rebuttals, ...results],
  };
}

function isSettled({ rebutted, upheld, closingReview, poc }: Standing): boolean {
  return rebutted || upheld || closingReview !== null || poc === "reproduced";
}

async function rebut(advocate: Actor, finding: string, proof: Proof): Promise<TriagedFinding> {
  const reasons = leadingWitnesses(proof);
  const reason = [...new Set(reasons.map(({ why }) => why))].join(" ");
  const witnesses = reasons.map(({ why: _why, ...witness }) => witness);
  const answer = await advocate.advocateFinding({ finding, verdict: "rebutted", reason, witnesses });
  return answer.decision === "allow"
    ? { finding, status: "rebutted", message: reason }
    : { finding, status: "denied", message: answer.message };
}
