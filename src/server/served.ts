import { setTimeout as sleep } from "node:timers/promises";
import type { State } from "../engagement/state.js";
import type { Token } from "../engagement/tokens.js";
import type { Gate } from "../gate/gate.js";
import { Allowance } from "./allowance.js";

/** Anyone can make the server look for news, by sending an unknown token. This bounds what that costs. */
const MIN_REFRESH_INTERVAL_MS = 25;

/** One engagement behind a server. */
export class Served {
  readonly gate: Gate;
  readonly #rate: number;
  readonly #allowances = new Map<string, Allowance>();
  /**
   * The tokens as of the last refresh that verified. The live state will not do: entries are folded into it before
   * their checkpoint is checked, so whoever can write to the store could put a token there for a moment.
   */
  #tokens: ReadonlyMap<string, Token> = new Map();
  #nextRefresh: Promise<State> | undefined;
  #pause: Promise<unknown> = Promise.resolve();

  constructor(gate: Gate, rate: number) {
    this.gate = gate;
    this.#rate = rate;
  }

  /** The state with everything that any process had written before this call. Callers that wait together share it. */
  refresh(): Promise<State> {
    this.#nextRefresh ??= this.#pause.then(() => {
      this.#nextRefresh = undefined;
      const refreshing = this.gate.current().then((state) => {
        if (state.tokens.byHash.size !== this.#tokens.size) this.#tokens = new Map(state.tokens.byHash);
        return state;
      });
      this.#pause = Promise.allSettled([refreshing, sleep(MIN_REFRESH_INTERVAL_MS)]);
      return refreshing;
    });
    return this.#nextRefresh;
  }

  tokenWithHash(sha256: string): Token | undefined {
    return this.#tokens.get(sha256);
  }

  allowanceOf(principal: string): Allowance {
    const allowance = this.#allowances.get(principal) ?? new Allowance(this.#rate);
    this.#allowances.set(principal, allowance);
    return allowance;
  }
}
