/** A task got no usable answer from a model. The message says why, and holds no secret. */
export class ModelFailure extends Error {
  override readonly name: string = "ModelFailure";
}

export class BudgetSpent extends ModelFailure {
  override readonly name = "BudgetSpent";
}

const MAX_REFUSALS = 8;

/** The tokens that some tasks may spend together. */
export class TokenBudget {
  readonly #limit: number;
  readonly #inFlight = new Set<Promise<void>>();
  #spent = 0;
  #refusals = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Throws once several prompts in a row have not fitted, so that no more are prepared in vain. */
  check(): void {
    if (this.#refusals >= MAX_REFUSALS) throw this.#usedUp();
  }

  /**
   * Sets aside the most that a call should cost, so that calls in flight cannot overdraw together. It waits for what
   * they give back before it refuses.
   */
  async reserve(tokens: number): Promise<(used: number) => void> {
    while (this.#spent + tokens > this.#limit) {
      if (this.#inFlight.size === 0) {
        this.#refusals += 1;
        throw this.#usedUp();
      }
      await Promise.race(this.#inFlight);
    }
    this.#refusals = 0;
    this.#spent += tokens;
    let release = (): void => {};
    const call = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.#inFlight.add(call);
    return (used) => {
      this.#spent += used - tokens;
      this.#inFlight.delete(call);
      release();
    };
  }

  #usedUp(): BudgetSpent {
    return new BudgetSpent(
      `its budget of ${this.#limit} tokens has ${Math.max(0, this.#limit - this.#spent)} left, too few for the next call`,
    );
  }
}
