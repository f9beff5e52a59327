import type { Caller } from "../gate/action.js";
import type { Answer } from "../gate/answer.js";
import type { Gate, OpenCommit } from "../gate/gate.js";
import { isSettled } from "../gate/steps/judge.js";
import { preAuthenticationHeader, signEncoding } from "../journal/dsse.js";
import type { Signing } from "../journal/note.js";
import { SEED_PAYLOAD_TYPE } from "../seed-format.js";
import { ReportError } from "./errors.js";
import { gathered } from "./pieces.js";
import { type SeedContents, seedContents, seedPayloadPieces } from "./seed.js";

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

/** engagement-seed.json, a DSSE envelope, in pieces. */
export function* signSeed(signer: Signing, { contents, checkpoint }: Handoff): Generator<string> {
  // Ed25519 needs the whole message at once. Measuring it first makes that the only copy in memory.
  const pieces = (): Iterable<string> => gathered(seedPayloadPieces(contents, checkpoint));
  let length = 0;
  for (const piece of pieces()) length += Buffer.byteLength(piece);
  const header = preAuthenticationHeader(SEED_PAYLOAD_TYPE, length);
  const message = Buffer.alloc(header.length + length);
  message.set(header);
  let filled = header.length;
  for (const piece of pieces()) filled += message.write(piece, filled);

  yield `{"payloadType":"${SEED_PAYLOAD_TYPE}","payload":"`;
  for (let start = header.length; start < message.length; start += BASE64_BLOCK) {
    yield message.toString("base64", start, start + BASE64_BLOCK);
  }
  yield `","signatures":${JSON.stringify(signEncoding(signer, message))}}\n`;
}

/** The contents of the seed, or the first answer that stands in its way. */
async function askForAll({ state, submit }: OpenCommit): Promise<SeedContents | Answer> {
  const [issued] = await submit([{ action: "issue_seed" }]);
  if (issued?.decision === "deny") return issued;
  const answers = await submit(Array.from(state.findings.keys(), (finding) => ({ action: "emit_to_seed", finding })));
  return answers.find((answer) => !isSettled(answer)) ?? seedContents(state, answers);
}
