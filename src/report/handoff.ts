import type { Caller } from "../gate/action.js";
import type { Answer } from "../gate/answer.js";
import type { Gate, OpenCommit } from "../gate/gate.js";
import { signEnvelope } from "../journal/dsse.js";
import { ReportError } from "./errors.js";
import { isSettled, type SeedContents, seedContents, seedPayload } from "./seed.js";

export interface Handoff {
  readonly contents: SeedContents;
  /** The signed note that covers every decision used. */
  readonly checkpoint: string;
}

/** Asks the gate about every finding in one commit. A refusal is journaled like any other denial, and then thrown. */
export async function decideHandoff(gate: Gate, caller: Caller): Promise<Handoff> {
  const { value, checkpoint } = await gate.exclusively(caller, askForAll);
  if (!("decision" in value)) return { contents: value, checkpoint };
  const message = `No report was written, because the gate did not settle the handoff (entry ${value.seq}). ${value.message}`;
  throw new ReportError("input", "denied", message);
}

/** engagement-seed.json. */
export function signSeed(gate: Gate, { contents, checkpoint }: Handoff): string {
  const payload = Buffer.from(seedPayload(contents, checkpoint));
  return `${JSON.stringify(signEnvelope(gate.casebook.signer, "application/vnd.in-toto+json", payload))}\n`;
}

/** The contents of the seed, or the first answer that stands in its way. */
async function askForAll({ state, submit }: OpenCommit): Promise<SeedContents | Answer> {
  const [issued] = await submit([{ action: "issue_seed" }]);
  if (issued?.decision === "deny") return issued;
  const answers = await submit(Array.from(state.findings.keys(), (finding) => ({ action: "emit_to_seed", finding })));
  return answers.find((answer) => !isSettled(answer)) ?? seedContents(state, answers);
}
