// Group commit: requests that wait together share one commit.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Transaction } from "../../journal/journal.js";
import type { Caller } from "../action.js";
import type { Answer } from "../answer.js";
import type { Casebook } from "../casebook.js";
import { World } from "../observing/world.js";
import { type Decided, decide } from "./decide.js";
import { Lanes } from "./lanes.js";
import type { MalformedRequest, ValidRequest } from "./parse.js";
import { type Prepared, prepare, redact } from "./prepare.js";
import { respond } from "./respond.js";

/** One caller's requests, which are decided in the order in which they were submitted. */
export interface Lane {
  readonly caller: Caller;
  readonly signal?: AbortSignal | undefined;
}

interface Job {
  readonly lane: Lane;
  readonly request: ValidRequest | MalformedRequest;
  /** Unset while it is being observed. */
  prepared: Prepared | undefined;
  failure: { readonly error: unknown } | undefined;
  readonly resolve: (answer: Answer | Promise<Answer>) => void;
  readonly reject: (error: unknown) => void;
}

type Outcome = Decided | "stale" | "failed";

export class Committer {
  readonly #casebook: Casebook;
  readonly #lanes = new Lanes<Job>();
  #running = false;

  constructor(casebook: Casebook) {
    this.#casebook = casebook;
  }

  submit(lane: Lane, request: ValidRequest | MalformedRequest): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const job: Job = { lane, request, prepared: undefined, failure: undefined, resolve, reject };
      this.#lanes.add(job);
      void this.#prepare(job);
    });
  }

  async #prepare(job: Job): Promise<void> {
    job.prepared = undefined;
    try {
      job.prepared = await prepare(job.request, new World(this.#casebook, job.lane.caller, job.lane.signal));
    } catch (error) {
      job.failure = { error };
    }
    if (!this.#running) void this.#run();
  }

  async #run(): Promise<void> {
    this.#running = true;
    for (;;) {
      // Lets requests that arrived together, and callers that were just answered, join this commit.
      await nextTurn();
      const batch = this.#lanes.ready((job) => job.prepared !== undefined || job.failure !== undefined);
      if (batch.length === 0) break;
      await this.#commit(batch);
    }
    this.#running = false;
  }

  async #commit(batch: readonly Job[]): Promise<void> {
    let outcomes: Map<Job, Outcome>;
    try {
      await redact(batch.flatMap((job) => job.prepared ?? []));
      outcomes = (await this.#casebook.journal.commit((transaction) => this.#decideAll(batch, transaction))).value;
    } catch (error) {
      this.#lanes.remove(batch);
      for (const job of batch) job.reject(error);
      return;
    }

    const done: Job[] = [];
    for (const [job, outcome] of outcomes) {
      if (outcome === "stale") {
        void this.#prepare(job);
        continue;
      }
      done.push(job);
      if (outcome === "failed") job.reject(job.failure?.error);
      else job.resolve(respond(outcome));
    }
    this.#lanes.remove(done);
  }

  /** Jobs that get no outcome stay where they are, and go into a later commit. */
  async #decideAll(batch: readonly Job[], transaction: Transaction): Promise<Map<Job, Outcome>> {
    const policies = await this.#casebook.policies();
    const { state } = this.#casebook;
    const { policies: bundle, specifierHash } = state;
    const outcomes = new Map<Job, Outcome>();
    const heldUp = new Set<Lane>();

    for (const job of batch) {
      if (heldUp.has(job.lane)) continue;
      const outcome = job.prepared ? decide(job.prepared, state, policies, transaction) : "failed";
      outcomes.set(job, outcome);
      if (outcome === "stale") heldUp.add(job.lane);
      // A new bundle or threat model can be read back only once its commit is durable.
      if (state.policies !== bundle || state.specifierHash !== specifierHash) break;
    }
    return outcomes;
  }
}
