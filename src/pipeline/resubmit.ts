// A journal has one line of history. When two copies have diverged, one is kept and the other's requests are asked again.
import { isDeepStrictEqual } from "node:util";
import { FindgateError } from "../errors.js";
import type { GateEntry } from "../gate/action.js";
import { actionNamed } from "../gate/actions/index.js";
import { fold, openingState, retryKey } from "../gate/fold.js";
import type { Gate } from "../gate/gate.js";
import { sha256Hex } from "../journal/hash.js";
import { Journal } from "../journal/journal.js";
import type { Store } from "../journal/store.js";
import { Translator } from "./translate.js";

export interface Resubmitted {
  /** In the other copy. */
  readonly seq: number;
  readonly action: string;
  readonly principal: string;
  /** `known`: an earlier run resubmitted it. `skipped`: it cannot be asked again as it stands. */
  readonly status: "allowed" | "known" | "denied" | "skipped";
  /** What it was about there, and what that is called here. */
  readonly was: string;
  readonly resource?: string;
  readonly message: string;
}

export interface Resubmission {
  readonly diverged: boolean;
  /** How many entries the two copies have in common. */
  readonly common: number;
  /** One for each allowed entry of the other copy that changed its state. */
  readonly requests: Resubmitted[];
}

const MAX_IN_FLIGHT = 512;

/** Each request is decided afresh, under the name that made it. Running it again adds nothing. */
export async function resubmit(gate: Gate, other: Store): Promise<Resubmission> {
  const theirs = await openCopy(gate, other);
  const ours = await gate.current();
  const common = await commonLength(gate.casebook.journal, theirs);
  if (common === theirs.size) return { diverged: false, common, requests: [] };
  if (common === ours.size) {
    const message =
      "The copies have not diverged: the other is simply ahead. Use it in place of this one, which loses nothing.";
    throw new FindgateError("input", "not-diverged", message);
  }

  const there = openingState(await theirs.entry(0));
  const translator = new Translator(gate, { state: there, store: other, common });
  const requests: Resubmitted[] = [];
  let inFlight: Promise<Resubmitted>[] = [];
  let lane = { principal: "", submit: gate.lane({ principal: "", via: "claimed" }) };
  const settle = async (): Promise<void> => {
    requests.push(...(await Promise.all(inFlight)));
    inFlight = [];
  };

  for await (const journaled of theirs.entries(0)) {
    const entry = journaled as GateEntry;
    if (entry.seq >= common && entry.decision === "allow" && actionNamed(entry.action)?.apply) {
      // A scan's results name nothing that an earlier one creates, so they can share commits.
      const waits = !translator.isScannerResult(entry) || entry.principal !== lane.principal;
      if (waits || inFlight.length >= MAX_IN_FLIGHT) await settle();
      const { principal } = entry;
      if (principal !== lane.principal) lane = { principal, submit: gate.lane({ principal, via: "claimed" }) };
      inFlight.push((await ask(entry, lane.submit)).outcome);
      if (waits) await settle();
    }
    fold(there, entry);
  }
  await settle();
  return { diverged: true, common, requests };

  /** Resolves once the request is submitted, which is before it has an outcome. */
  async function ask(entry: GateEntry, submit: ReturnType<Gate["lane"]>): Promise<{ outcome: Promise<Resubmitted> }> {
    const about = { seq: entry.seq, action: entry.action, principal: entry.principal, was: entry.resource };
    const idempotency_key = `resubmit ${entry.seq} ${sha256Hex(JSON.stringify(entry))}`;
    const conclude = (status: Resubmitted["status"], resource: string, message: string): Resubmitted => {
      if (status !== "denied") translator.learn(entry.resource, resource);
      return { ...about, status, resource, message };
    };

    const earlier = gate.casebook.state.answered.get(retryKey(entry.principal, sha256Hex(idempotency_key)));
    if (earlier) {
      const { decision, resource, seq } = await gate.casebook.entry(earlier.seq);
      const status = decision === "allow" ? "known" : "denied";
      return { outcome: Promise.resolve(conclude(status, resource, `Resubmitted before, as entry ${seq}.`)) };
    }
    const request = await translator.requestOf(entry);
    if (typeof request === "string")
      return { outcome: Promise.resolve({ ...about, status: "skipped", message: request }) };
    const answer = submit({ ...request, action: entry.action, idempotency_key });
    return {
      outcome: answer.then((it) => conclude(it.decision === "allow" ? "allowed" : "denied", it.resource, it.message)),
    };
  }
}

/** The other copy counts only if this engagement's key signed it. */
async function openCopy({ casebook: { verifier } }: Gate, store: Store): Promise<Journal> {
  const recovered = (): never => {
    throw new Error("The other copy is only read.");
  };
  const journal = new Journal(store, { verifier }, { entry: () => {}, reset: () => {}, recovered });
  await journal.refresh();
  return journal;
}

/** Each entry holds the hash of the one before, so the copies agree up to a point and never after it. */
async function commonLength(ours: Journal, theirs: Journal): Promise<number> {
  let low = 0;
  let high = Math.min(ours.size, theirs.size);
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isDeepStrictEqual(await ours.entry(middle), await theirs.entry(middle))) low = middle + 1;
    else high = middle;
  }
  if (low > 0) return low;
  const message = "The other journal is of another engagement: even the first entries differ. Name a copy of this one.";
  throw new FindgateError("input", "other-engagement", message);
}
