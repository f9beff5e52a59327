import type { State } from "../engagement/state.js";
import type { Draft, Entry } from "../journal/entry.js";
import { Journal } from "../journal/journal.js";
import type { Verifier } from "../journal/note.js";
import type { Signer } from "../journal/signer.js";
import type { Store } from "../journal/store.js";
import { decodeBundle } from "../policy/bundle.js";
import { PolicySet } from "../policy/policy-set.js";
import type { Workspace } from "../workspace.js";
import { RULES } from "./action.js";
import { GateError } from "./errors.js";
import { locateTree, Pinned } from "./observing/pinned.js";
import { fold, openingState, RECOVER } from "./steps/fold.js";
import { ENGAGEMENT } from "./steps/judge.js";

export interface CasebookOptions {
  readonly workspace: Workspace;
  readonly store: Store;
  /** The database that `store` is in, if any. */
  readonly storeUrl?: string | undefined;
  readonly verifier: Verifier;
  /** Reading needs no private key. */
  readonly signer: Signer | undefined;
  /** Where the audited tree is, if not where the journal says. */
  readonly source?: string | undefined;
  readonly now?: (() => Date) | undefined;
}

/** A journal together with the state that it folds to, and the policies and tree that it pins. */
export class Casebook {
  readonly workspace: Workspace;
  readonly store: Store;
  readonly verifier: Verifier;
  readonly storeUrl?: string | undefined;
  readonly now: () => Date;
  readonly journal: Journal;
  readonly #options: CasebookOptions;
  readonly #bundles = new Map<string, Promise<PolicySet>>();
  readonly #pins = new Map<string, Promise<Pinned>>();
  #state: State | undefined;

  constructor(options: CasebookOptions) {
    const { workspace, store, verifier, signer, now = () => new Date() } = options;
    this.workspace = workspace;
    this.store = store;
    this.storeUrl = options.storeUrl;
    this.verifier = verifier;
    this.now = now;
    this.#options = options;
    // Entry 0 always starts a new state, so a reset leaves nothing to forget.
    const follower = { entry: this.#follow.bind(this), reset: () => {}, recovered: this.#recovery.bind(this) };
    this.journal = new Journal(store, { verifier, signer }, follower, { now });
  }

  /** As of the last refresh or commit. */
  get state(): State {
    if (!this.#state) throw new GateError("integrity", "no-opening", "The journal has no entries.");
    return this.#state;
  }

  get signer(): Signer {
    if (this.#options.signer) return this.#options.signer;
    throw new GateError("input", "no-key", `Signing for ${this.verifier.name} takes its private key.`);
  }

  entry(seq: number): Promise<Entry> {
    return this.journal.entry(seq);
  }

  async evidence(hash: string): Promise<Uint8Array> {
    const withdrawnAt = this.state.withdrawn.get(hash);
    if (withdrawnAt !== undefined) {
      throw new GateError("input", "evidence-withdrawn", `The evidence ${hash} was withdrawn by entry ${withdrawnAt}.`);
    }
    const bytes = await this.store.getEvidence(hash);
    if (bytes) return bytes;
    const message = `The evidence ${hash} is missing. Restore it from a copy of the journal's folder.`;
    throw new GateError("integrity", "evidence-missing", message);
  }

  removeEvidence(hash: string): Promise<void> {
    return this.store.removeEvidence(hash);
  }

  /** A pinned policy bundle: by default, the one in force. */
  policies(hash = this.state.policies): Promise<PolicySet> {
    return remember(this.#bundles, hash, async () => PolicySet.loadPinned(decodeBundle(await this.evidence(hash))));
  }

  /** A signed threat model with its tree: by default, the one in force. */
  pinned(hash = this.state.specifierHash): Promise<Pinned> {
    return remember(this.#pins, hash, async () => {
      const root = this.#options.source ?? locateTree(this.workspace, this.state.source);
      return Pinned.open(await this.evidence(hash), this.verifier, root);
    });
  }

  async close(): Promise<void> {
    for (const pinned of await Promise.allSettled(this.#pins.values())) {
      if (pinned.status === "fulfilled") await pinned.value.close();
    }
    await this.store.close();
  }

  #follow(entry: Entry): void {
    if (entry.seq === 0) this.#state = openingState(entry);
    fold(this.state, entry);
  }

  #recovery(tail: object): Draft {
    return {
      rules: RULES,
      principal: "findgate",
      action: RECOVER,
      resource: ENGAGEMENT,
      via: "claimed",
      decision: "allow",
      reasons: [],
      policies: this.state.policies,
      input: {},
      observed: tail,
      facts: null,
    };
  }
}

const MAX_REMEMBERED = 4;

/** Keeps the latest few results, and no failure. */
function remember<T>(cache: Map<string, Promise<T>>, key: string, load: () => Promise<T>): Promise<T> {
  const known = cache.get(key);
  if (known) return known;
  const loading = load();
  loading.catch(() => cache.delete(key));
  cache.set(key, loading);
  for (const oldest of [...cache.keys()].slice(0, -MAX_REMEMBERED)) cache.delete(oldest);
  return loading;
}
