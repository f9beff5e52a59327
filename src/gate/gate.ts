import type { State } from "../engagement/state.js";
import type { Caller } from "./action.js";
import { ACTIONS } from "./actions/index.js";
import { type Actor, createActor } from "./actor.js";
import type { Answer } from "./answer.js";
import type { Casebook } from "./casebook.js";
import { GateError } from "./errors.js";
import { World } from "./observing/world.js";
import { Committer, type Lane } from "./steps/committer.js";
import { decide } from "./steps/decide.js";
import { parseRequest } from "./steps/parse.js";
import { prepare, redact } from "./steps/prepare.js";
import { respond } from "./steps/respond.js";
import type { Moment } from "./views/listing.js";

/** A commit that is being written, with the lock held. */
export interface OpenCommit {
  /** Caught up, and changed by nobody else until the commit ends. */
  readonly state: State;
  readonly time: string;
  /** Decides requests in order. Their answers count only once `exclusively` has returned. */
  submit(requests: Iterable<unknown>): Promise<Answer[]>;
}

/** The one way to change an engagement. */
export class Gate {
  readonly casebook: Casebook;
  readonly #committer: Committer;
  readonly #inFlight = new Set<Promise<unknown>>();
  #closed = false;

  constructor(casebook: Casebook) {
    this.casebook = casebook;
    this.#committer = new Committer(casebook);
  }

  /** The state once it has caught up with the journal. Read it before awaiting anything else. */
  async current(): Promise<State> {
    await this.#track(() => this.casebook.journal.refresh());
    return this.casebook.state;
  }

  /** The current state with the policies in force, for looking at findings. */
  async moment(): Promise<Moment> {
    for (;;) {
      const hash = this.casebook.state.policies;
      const policies = await this.casebook.policies(hash);
      const state = await this.current();
      if (state.policies === hash) return { state, policies, time: state.timeAt(this.casebook.now()) };
    }
  }

  /** A new line of requests from one caller. `signal` cancels those that are still being observed. */
  actor(caller: Caller, signal?: AbortSignal): Actor {
    return createActor(Object.keys(ACTIONS), this.lane(caller, signal));
  }

  /** An actor's `submit` alone. */
  lane(caller: Caller, signal?: AbortSignal): (request: unknown) => Promise<Answer> {
    const lane: Lane = { caller, signal };
    return (request) => this.#track(() => this.#committer.submit(lane, parseRequest(request)));
  }

  /**
   * Puts requests that depend on the whole state into one commit. Every other writer waits, so they should be quick
   * to observe. If `write` throws, nothing is written.
   */
  exclusively<T>(caller: Caller, write: (commit: OpenCommit) => Promise<T>): Promise<{ value: T; checkpoint: string }> {
    const { casebook } = this;
    return this.#track(() =>
      casebook.journal.commit((transaction) => {
        const submit = async (requests: Iterable<unknown>): Promise<Answer[]> => {
          const answers: Answer[] = [];
          for (const request of requests) {
            const prepared = await prepare(parseRequest(request), new World(casebook, caller, undefined));
            await redact([prepared]);
            const decided = decide(prepared, casebook.state, await casebook.policies(), transaction);
            if (decided === "stale") throw new Error("The state changed while the lock was held.");
            answers.push(await respond(decided));
          }
          return answers;
        };
        return write({ state: casebook.state, time: transaction.time, submit });
      }),
    );
  }

  /** Waits for the requests that are under way, then lets go of the store. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await Promise.allSettled(this.#inFlight);
    await this.casebook.close();
  }

  async #track<T>(start: () => Promise<T>): Promise<T> {
    if (this.#closed) throw new GateError("input", "closed", "close() was called on this engagement. Open it again.");
    const work = start();
    this.#inFlight.add(work);
    try {
      return await work;
    } finally {
      this.#inFlight.delete(work);
    }
  }
}
