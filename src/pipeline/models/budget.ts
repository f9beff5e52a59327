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
  #spent = 0;
  #refusals = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Throws once several prompts in a row have not fitted, so that no more are prepared in vain. */
  check(): void {
    if (this.#refusals >= MAX_REFUSALS) throw this.#usedUp();
  }

  /** Sets aside the most that a call should cost, so that calls in flight cannot overdraw together. */
  reserve(tokens: number): (used: number) => void {
    if (this.#spent + tokens > this.#limit) {
      this.#refusals += 1;
      throw this.#usedUp();
    }
    this.#refusals = 0;
    this.#spent += tokens;
    return (used) => {
      this.#spent += used - tokens;
    };
  }

  #usedUp(): BudgetSpent {
    return new BudgetSpent(`its budget of ${this.#limit} tokens is used up`);
  }
}
