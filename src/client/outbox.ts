import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Answer } from "../gate/answer.js";
import { type Fault, MAX_BATCH, NOT_SUBMITTED } from "../gate/tools/batch.js";
import { isRecord } from "../record.js";
import { type Connection, errorFrom, isFault } from "./connection.js";

/** Well under a server's limit, even at three bytes a character. A larger request travels alone. */
const BATCH_LENGTH = 256 * 1024;

interface Letter {
  readonly json: string;
  readonly resolve: (answer: Answer) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Requests that are decided in the order of the calls, like a local actor's. One batch is under way at a time, and
 * those that gather meanwhile make the next. Each carries an idempotency key, so sending it twice records it once.
 */
export class Outbox {
  readonly #connection: Connection;
  readonly #signal: AbortSignal | undefined;
  readonly #waiting: Letter[] = [];
  #sending: Promise<void> | undefined;

  constructor(connection: Connection, signal?: AbortSignal) {
    this.#connection = connection;
    this.#signal = signal;
  }

  readonly submit = (request: unknown): Promise<Answer> =>
    new Promise((resolve, reject) => {
      const keyed = isRecord(request) && request.idempotency_key === undefined;
      const json = JSON.stringify(keyed ? { ...request, idempotency_key: randomUUID() } : request) ?? "null";
      this.#waiting.push({ json, resolve, reject });
      this.#sending ??= this.#sendAll();
    });

  /** Resolves once every request so far has its answer or its error. */
  async settled(): Promise<void> {
    await this.#sending;
  }

  async #sendAll(): Promise<void> {
    await nextTurn();
    while (this.#waiting.length > 0) await this.#send(this.#nextBatch());
    this.#sending = undefined;
  }

  #nextBatch(): Letter[] {
    let length = 0;
    const overflow = this.#waiting.findIndex(({ json }, index) => {
      length += json.length;
      return index === MAX_BATCH || (index > 0 && length > BATCH_LENGTH);
    });
    return this.#waiting.splice(0, overflow === -1 ? MAX_BATCH : overflow);
  }

  async #send(batch: readonly Letter[]): Promise<void> {
    const init = { method: "POST", body: `[${batch.map(({ json }) => json).join(",")}]`, signal: this.#signal ?? null };
    try {
      await this.#connection.fetch("v1/requests", init, async (response) => {
        const outcomes: (Answer | Fault)[] = JSON.parse(await response.text());
        const passing: Fault[] = [];
        const leftOver: Letter[] = [];
        // A promise settles once, so a later try cannot change an answer that was given.
        for (const [index, letter] of batch.entries()) {
          const outcome = outcomes[index];
          if (outcome === undefined) throw new SyntaxError("An answer is missing.");
          if (!isFault(outcome)) letter.resolve(outcome);
          else if (outcome.error.code === NOT_SUBMITTED.error.code) leftOver.push(letter);
          else if (outcome.error.kind === "fault" && outcome.error.code !== "internal") passing.push(outcome);
          else letter.reject(errorFrom(outcome));
        }
        if (passing[0]) throw errorFrom(passing[0]);
        this.#waiting.unshift(...leftOver);
      });
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }
}
