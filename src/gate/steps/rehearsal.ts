import type { State } from "../../engagement/state.js";
import type { Draft, Entry } from "../../journal/entry.js";
import { sha256Hex } from "../../journal/hash.js";
import type { Transaction } from "../../journal/journal.js";
import { Signer } from "../../journal/signer.js";
import type { PolicySet } from "../../policy/policy-set.js";
import type { Workspace } from "../../workspace.js";
import { ACTIONS } from "../actions/index.js";
import { type Actor, createActor } from "../actor.js";
import type { Answer } from "../answer.js";
import type { Casebook } from "../casebook.js";
import { Pinned } from "../observing/pinned.js";
import { type Surroundings, World } from "../observing/world.js";
import type { Moment } from "../views/listing.js";
import { decide } from "./decide.js";
import { parseRequest } from "./parse.js";
import { prepare, redact } from "./prepare.js";
import { respond } from "./respond.js";

/**
 * What the gate would do: the same actions and policies, with nothing written and no private key.
 * It takes over the casebook's state, so afterwards the casebook is only good for closing.
 */
export class Rehearsal implements Surroundings {
  readonly workspace: Workspace;
  readonly state: State;
  /** Signs the threat models of this rehearsal, which nobody else ever sees. */
  readonly signer = Signer.generate("findgate/rehearsal");
  readonly #casebook: Casebook;
  readonly #time: string;
  readonly #realPin: string;
  readonly #evidence = new Map<string, Uint8Array>();
  readonly #pins = new Map<string, Pinned>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(casebook: Casebook) {
    this.#casebook = casebook;
    this.workspace = casebook.workspace;
    this.state = casebook.state;
    this.#realPin = this.state.specifierHash;
    this.#time = this.state.timeAt(casebook.now());
  }

  as(principal: string): Actor {
    return createActor(Object.keys(ACTIONS), (request) => {
      const answer = this.#queue.then(() => this.#submit(principal, request));
      this.#queue = answer.catch(() => {});
      return answer;
    });
  }

  async moment(): Promise<Moment> {
    return { state: this.state, policies: await this.policies(), time: this.#time };
  }

  async pinned(hash = this.state.specifierHash): Promise<Pinned> {
    const stored = this.#evidence.get(hash);
    if (!stored) return this.#casebook.pinned(hash);
    const { root } = (await this.#casebook.pinned(this.#realPin)).tree;
    const pinned = this.#pins.get(hash) ?? Pinned.open(stored, this.signer.verifier, root);
    this.#pins.set(hash, pinned);
    return pinned;
  }

  policies(hash?: string): Promise<PolicySet> {
    return this.#casebook.policies(hash);
  }

  async evidence(hash: string): Promise<Uint8Array> {
    return this.#evidence.get(hash) ?? this.#casebook.evidence(hash);
  }

  entry(seq: number): Promise<Entry> {
    return this.#casebook.entry(seq);
  }

  async removeEvidence(hash: string): Promise<void> {
    this.#evidence.delete(hash);
  }

  async #submit(principal: string, request: unknown): Promise<Answer> {
    const prepared = await prepare(parseRequest(request), new World(this, { principal, via: "claimed" }, undefined));
    await redact([prepared]);
    const decided = decide(prepared, this.state, await this.policies(), this.#transaction());
    if (decided === "stale") throw new Error("The state changed in the middle of a rehearsed request.");
    return respond(decided);
  }

  #transaction(): Transaction {
    const [time, seq] = [this.#time, this.state.size];
    return {
      time,
      nextSeq: seq,
      append: (draft: Draft): Entry => ({ seq, prev: "", time, commit: seq, ...draft }),
      attach: (bytes) => {
        const hash = sha256Hex(bytes);
        this.#evidence.set(hash, bytes);
        return hash;
      },
    };
  }
}
