import { Refusal } from "./errors.js";

/** Bounds the bodies that one principal can make the server hold at once. */
export const MAX_OPEN_CALLS = 256;

/** What one principal may still ask: a token bucket that holds one second's worth, and a count of open calls. */
export class Allowance {
  readonly #perSecond: number;
  readonly #now: () => number;
  #balance: number;
  #countedAt: number;
  #open = 0;

  constructor(perSecond: number, now: () => number = () => performance.now()) {
    this.#perSecond = perSecond;
    this.#now = now;
    this.#balance = perSecond;
    this.#countedAt = now();
  }

  /** Admits a call for the price of one request. Each admitted call must `leave`. */
  enter(): void {
    const now = this.#now();
    this.#balance = Math.min(this.#perSecond, this.#balance + ((now - this.#countedAt) / 1000) * this.#perSecond);
    this.#countedAt = now;
    if (this.#balance < 1) throw tooMany(`${this.#perSecond} requests a second`, (1 - this.#balance) / this.#perSecond);
    if (this.#open >= MAX_OPEN_CALLS) throw tooMany(`${MAX_OPEN_CALLS} open calls`, 1);
    this.#balance -= 1;
    this.#open += 1;
  }

  /** Charges for further requests in an admitted call. A batch is never cut in two: it runs up a debt instead. */
  charge(requests: number): void {
    this.#balance -= requests;
  }

  leave(): void {
    this.#open -= 1;
  }
}

function tooMany(limit: string, seconds: number): Refusal {
  const wait = Math.ceil(seconds);
  const message = `A principal is limited to ${limit}. Nothing was recorded; try again in ${wait} s.`;
  return new Refusal("rate-limited", message, { "Retry-After": String(wait) });
}
