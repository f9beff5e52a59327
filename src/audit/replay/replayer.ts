import type { Predecessor, State } from "../../engagement/state.js";
import { messageOf } from "../../errors.js";
import { type GateEntry, RULES } from "../../gate/action.js";
import { fold, openingState, RECOVER } from "../../gate/steps/fold.js";
import { openCheckpoint } from "../../journal/checkpoint.js";
import { malformedEntry } from "../../journal/entry.js";
import { keyNameOf } from "../../journal/keys.js";
import { parseVerifierKey, type Verifier } from "../../journal/note.js";
import type { Store } from "../../journal/store.js";
import type { PolicySet } from "../../policy/policy-set.js";
import { AuditError, forged } from "../errors.js";
import { checkDecision, checkRecovery, isInvalidRequest } from "./decisions.js";
import { EvidenceCheck, type Withdrawal } from "./evidence.js";
import { readStrictly } from "./form.js";
import { SecondLook } from "./observations.js";
import { loadPolicies } from "./policies.js";
import { Trees } from "./trees.js";

/** What replay established by itself, and what it had to believe. */
export interface ReplaySummary {
  readonly checked: {
    readonly decisions: number;
    readonly evidence: number;
    readonly threat_models: number;
    /** These four take the source. */
    readonly quotes: number;
    readonly scanner_results: number;
    readonly proofs: number;
    readonly taint_chains: number;
  };
  readonly from_record: {
    /** Denials of requests that were malformed, of which only an excerpt is kept. */
    readonly invalid_requests: number;
    readonly recoveries: number;
    /** By action: the allowed entries whose observations were not made again. */
    readonly observations: Readonly<Record<string, number>>;
    /** The manifest hashes of the pinned trees for which no source was given. */
    readonly trees: readonly string[];
  };
  readonly withdrawn: readonly Withdrawal[];
  readonly predecessor?: Predecessor | undefined;
}

/** Told of each entry once it has replayed, with the state that it leaves. */
type Watcher = (entry: GateEntry, state: State) => void;

/** Folds a journal's lines again, and throws at the first entry that an honest gate would not have written. */
export class Replayer {
  readonly #verifier: Verifier;
  readonly #evidence: EvidenceCheck;
  readonly #trees: Trees;
  readonly #secondLook: SecondLook;
  readonly #watch: Watcher;
  readonly #counts = { decisions: 0, invalid_requests: 0, recoveries: 0 };
  readonly #believed = new Map<string, number>();
  #at: { state: State; policies: PolicySet } | undefined;
  #last: GateEntry | undefined;

  constructor(store: Store, verifier: Verifier, sources: readonly string[], watch: Watcher) {
    this.#verifier = verifier;
    this.#evidence = new EvidenceCheck(store);
    this.#secondLook = new SecondLook(this.#evidence);
    this.#trees = new Trees(verifier, sources);
    this.#watch = watch;
  }

  async take(lines: readonly Uint8Array[]): Promise<void> {
    for (const line of lines) {
      const entry = readStrictly(line, this.#last) as GateEntry;
      try {
        await this.#replay(entry);
      } catch (error) {
        // The gate's code takes the shapes that it wrote for granted.
        if (!(error instanceof TypeError)) throw error;
        throw malformedEntry(entry.seq, `its input or observation does not fit ${entry.action} (${error.message})`);
      }
      this.#last = entry;
    }
  }

  /** The checks that have to wait for the last entry. */
  settle(): ReplaySummary {
    if (!this.#at) throw new Error("No entry was replayed.");
    const withdrawn = this.#evidence.settle(this.#at.state);
    this.#trees.settle();
    this.#secondLook.settle();
    const { decisions, ...believed } = this.#counts;
    return {
      checked: {
        decisions,
        evidence: this.#evidence.checked,
        threat_models: this.#trees.checked,
        ...this.#secondLook.counts,
      },
      from_record: { ...believed, observations: Object.fromEntries(this.#believed), trees: [...this.#trees.unseen] },
      withdrawn,
      predecessor: this.#at.state.predecessor,
    };
  }

  close(): Promise<void> {
    return this.#trees.close();
  }

  async #replay(entry: GateEntry): Promise<void> {
    if (entry.rules > RULES) {
      const message = `Entry ${entry.seq} follows version ${entry.rules} of the rules, and this findgate knows ${RULES}. Upgrade findgate.`;
      throw new AuditError("newer-journal", message, { seq: entry.seq });
    }
    if (entry.evidence) await this.#evidence.check(entry);
    this.#at ??= await this.#open(entry);
    const at = this.#at;
    const { state } = at;
    if (entry.policies !== state.policies) throw forged("policies-differ", entry, "names policies not in force");

    if (entry.action === RECOVER) {
      checkRecovery(entry);
      this.#counts.recoveries += 1;
    } else if (isInvalidRequest(entry)) {
      this.#counts.invalid_requests += 1;
    } else {
      checkDecision(state, at.policies, entry);
      this.#counts.decisions += 1;
      if (entry.seq > 0 && entry.decision === "allow" && entry.observed !== null) {
        const pinned = this.#trees.current;
        const confirmed = pinned && (await this.#secondLook.confirm(entry, state, pinned));
        if (!confirmed) this.#believed.set(entry.action, (this.#believed.get(entry.action) ?? 0) + 1);
      }
    }

    fold(state, entry);
    if (entry.seq > 0 && state.policyHistory.at(-1)?.seq === entry.seq) {
      at.policies = await loadPolicies(entry, state, this.#evidence);
    }
    const pin = state.pins.at(-1);
    if (pin?.seq === entry.seq) {
      await this.#trees.pin(entry, pin, await this.#evidence.find(pin.specifier_hash, entry.seq));
      if (this.#trees.current) await this.#secondLook.confirmCarried(entry, state, this.#trees.current);
    }
    this.#watch(entry, state);
  }

  async #open(entry: GateEntry): Promise<{ state: State; policies: PolicySet }> {
    const state = this.#openingState(entry);
    return { state, policies: await loadPolicies(entry, state, this.#evidence) };
  }

  #openingState(entry: GateEntry): State {
    try {
      const state = openingState(entry);
      if (keyNameOf(state.name) !== this.#verifier.name) throw new Error("It names another engagement than its key.");
      const { predecessor } = state;
      if (predecessor) openCheckpoint(predecessor.checkpoint, parseVerifierKey(predecessor.key));
      return state;
    } catch (error) {
      throw malformedEntry(0, `it opens no engagement (${messageOf(error)})`);
    }
  }
}
