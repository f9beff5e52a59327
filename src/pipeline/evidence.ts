// Run, then claim what the run shows. The gate decides both steps.
import type { BrokenLink } from "../engagement/fix-chain.js";
import type { PocStatus } from "../engagement/judgements.js";
import { standingOf } from "../engagement/standing.js";
import type { InputOf, ResultOf } from "../gate/actor.js";
import type { Answer } from "../gate/answer.js";
import type { Gate } from "../gate/gate.js";
import { storedFinding } from "../gate/views/detail.js";
import type { StageOptions } from "./stage.js";

/** `answer` is the gate's last: to the claim, or to the run if that was denied. Then nothing else is set. */
export type Reproduced = { readonly finding: string; readonly answer: Answer } & (
  | (ResultOf<"run_reproducer"> & { readonly status: PocStatus })
  | { readonly run: null }
);

export type Proved = { readonly finding: string; readonly fixed: boolean; readonly answer: Answer } & (
  | ResultOf<"run_fix_proof">
  | { readonly run: null; readonly broken: readonly BrokenLink[] }
);

/** As poc_forge, runs a reproducer and records its outcome. */
export async function reproduce(
  gate: Gate,
  request: InputOf<"run_reproducer">,
  options: StageOptions = {},
): Promise<Reproduced> {
  const forge = gate.actor(options.caller ?? { principal: "poc_forge", via: "claimed" }, options.signal);
  const { finding } = request;
  const ran = await forge.runReproducer(request);
  if (!ran.result) return { finding, run: null, answer: ran };
  const { run, outcome } = ran.result;
  const status = (await canOnlyBeCited(gate, finding, run)) ? "reproduced_by_citation" : outcome;
  return { finding, status, ...ran.result, answer: await forge.markPocStatus({ finding, status, run }) };
}

/** Code in a language that cannot be traced has its taint chain to speak for it. */
async function canOnlyBeCited(gate: Gate, id: string, run: string): Promise<boolean> {
  const { state, time } = await gate.moment();
  const isUntraceable = state.runs.get(run)?.obstacle?.code === "unsupported-language";
  return isUntraceable && standingOf(state, storedFinding(state, id), time).taintChains.length > 0;
}

/** As the patcher, runs a fix proof and asks for the finding to be marked fixed. */
export async function proveFix(
  gate: Gate,
  request: InputOf<"run_fix_proof">,
  options: StageOptions = {},
): Promise<Proved> {
  const patcher = gate.actor(options.caller ?? { principal: "patcher", via: "claimed" }, options.signal);
  const { finding } = request;
  const ran = await patcher.runFixProof(request);
  if (!ran.result) return { finding, fixed: false, run: null, broken: [], answer: ran };
  // Asked even when a link is broken: the policies decide, and their refusal belongs in the journal.
  const answer = await patcher.markFixed({ finding, run: ran.result.run });
  return { finding, fixed: answer.decision === "allow", ...ran.result, answer };
}
