// A journal has one line of history. When two copies have diverged, one is kept and the other's requests are asked again.
import { isDeepStrictEqual } from "node:util";
import { FindgateError } from "../errors.js";
import type { GateEntry } from "../gate/action.js";
import { actionNamed } from "../gate/actions/index.js";
import type { Answer } from "../gate/answer.js";
import type { Gate } from "../gate/gate.js";
import { fold, openingState, retryKey } from "../gate/steps/fold.js";
import { sha256Hex } from "../journal/hash.js";
import { Journal } from "../journal/journal.js";
import type { Store } from "../journal/store.js";
import { getOrCreate } from "../maps.js";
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
  readonly resource: string | undefined;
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
  const asker = new Asker(gate, new Translator(gate, { state: there, store: other, common }));
  for await (const entry of theirs.entries(0)) {
    const changedState = entry.decision === "allow" && actionNamed(entry.action)?.apply !== undefined;
    if (entry.seq >= common && changedState) await asker.ask(entry as GateEntry);
    fold(there, entry);
  }
  return { diverged: true, common, requests: await asker.settle() };
}

class Asker {
  readonly #gate: Gate;
  readonly #translator: Translator;
  readonly #lanes = new Map<string, (request: unknown) => Promise<Answer>>();
  readonly #inFlight: Promise<Resubmitted>[] = [];
  readonly #settled: Resubmitted[] = [];

  constructor(gate: Gate, translator: Translator) {
    this.#gate = gate;
    this.#translator = translator;
  }

  /** A scan's results need nothing from one another, so they share commits. Any other request goes alone. */
  async ask(entry: GateEntry): Promise<void> {
    const goesAlone = !this.#translator.isScannerResult(entry);
    if (goesAlone || this.#inFlight.length >= MAX_IN_FLIGHT) await this.settle();
    this.#inFlight.push(this.#outcomeOf(entry, await this.#translator.requestOf(entry)));
    if (goesAlone) await this.settle();
  }

  /** Every outcome so far, in order. */
  async settle(): Promise<Resubmitted[]> {
    this.#settled.push(...(await Promise.all(this.#inFlight.splice(0))));
    return this.#settled;
  }

  async #outcomeOf(entry: GateEntry, request: object | string): Promise<Resubmitted> {
    const { seq, action, principal, resource: was } = entry;
    const conclude = (status: Resubmitted["status"], message: string, resource?: string): Resubmitted => {
      if (resource !== undefined) this.#translator.learn(was, resource);
      return { seq, action, principal, status, was, resource, message };
    };

    const { casebook } = this.#gate;
    const key = `resubmit ${seq} ${sha256Hex(JSON.stringify(entry))}`;
    const earlier = casebook.state.answered.get(retryKey(principal, sha256Hex(key)));
    if (earlier) {
      const { decision, resource } = await casebook.entry(earlier.seq);
      const message = `It was resubmitted before, as entry ${earlier.seq}.`;
      return decision === "allow" ? conclude("known", message, resource) : conclude("denied", message);
    }
    if (typeof request === "string") return conclude("skipped", request);

    const submit = getOrCreate(this.#lanes, principal, () => this.#gate.lane({ principal, via: "claimed" }));
    const { decision, message, resource } = await submit({ ...request, action, idempotency_key: key });
    return decision === "allow" ? conclude("allowed", message, resource) : conclude("denied", message);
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
