import type { Caller } from "../gate/action.js";
import type { Answer } from "../gate/answer.js";
import type { Gate, OpenCommit } from "../gate/gate.js";
import { toBase64 } from "../journal/bytes.js";
import { preAuthenticationEncoding } from "../journal/dsse.js";
import type { Signing } from "../journal/note.js";
import { ReportError } from "./errors.js";
import { gathered } from "./pieces.js";
import { isSettled, type SeedContents, seedContents, seedPayloadPieces } from "./seed.js";

const PAYLOAD_TYPE = "application/vnd.in-toto+json";
// A multiple of three, so that only the last block is padded.
const BASE64_BLOCK = 3 << 14;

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

/** engagement-seed.json, in pieces: a DSSE envelope, whose payload can be too large to hold in base64 as well. */
export function* signSeed(signer: Signing, { contents, checkpoint }: Handoff): Generator<string> {
  const payload = Buffer.concat(
    Array.from(gathered(seedPayloadPieces(contents, checkpoint)), (text) => Buffer.from(text)),
  );
  const { name, id } = signer.verifier;
  const sig = toBase64(signer.sign(preAuthenticationEncoding(PAYLOAD_TYPE, payload)));
  yield `{"payloadType":"${PAYLOAD_TYPE}","payload":"`;
  for (let start = 0; start < payload.length; start += BASE64_BLOCK) {
    yield payload.toString("base64", start, start + BASE64_BLOCK);
  }
  yield `","signatures":${JSON.stringify([{ keyid: `${name}+${id}`, sig }])}}\n`;
}

/** The contents of the seed, or the first answer that stands in its way. */
async function askForAll({ state, submit }: OpenCommit): Promise<SeedContents | Answer> {
  const [issued] = await submit([{ action: "issue_seed" }]);
  if (issued?.decision === "deny") return issued;
  const answers = await submit(Array.from(state.findings.keys(), (finding) => ({ action: "emit_to_seed", finding })));
  return answers.find((answer) => !isSettled(answer)) ?? seedContents(state, answers);
}
