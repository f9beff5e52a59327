import { setTimeout as sleep } from "node:timers/promises";
import { redactText, registerSecret } from "../../gate/secrets/redact.js";
import { truncate } from "../../text.js";
import { generate, type Prompt, type Reply } from "./client.js";
import type { ModelLimits } from "./config.js";
import type { Endpoint } from "./endpoint.js";
import { judgeFailure } from "./retry.js";

/** One request to one model, whether or not it was answered. */
export interface Call {
  readonly model: string;
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** The provider did not count the tokens. */
  readonly estimated: boolean;
  readonly reply?: Reply;
  readonly error?: string;
}

/** No model gave an answer. The message says why, and holds no secret. */
export class ModelFailure extends Error {
  override readonly name = "ModelFailure";
}

/** The tokens that a hunt may still spend, shared by all its chains. */
export class TokenBudget {
  readonly #limit: number;
  #spent: number;

  constructor(limit: number, spent: number) {
    this.#limit = limit;
    this.#spent = spent;
  }

  /** Sets aside the most that a call should cost, so that calls in flight cannot overdraw together. */
  reserve(tokens: number): (used: number) => void {
    if (this.#spent + tokens > this.#limit) {
      throw new ModelFailure(`the budget of ${this.#limit} tokens is used up`);
    }
    this.#spent += tokens;
    return (used) => {
      this.#spent += used - tokens;
    };
  }
}

/** After this many prompts in a row went unanswered, a model is not asked again. */
const MAX_STRIKES = 3;
const CHARACTERS_PER_TOKEN = 4;

/** A model and its fallbacks. */
export class ModelChain {
  readonly limits: ModelLimits;
  readonly #endpoints: readonly Endpoint[];
  readonly #budget: TokenBudget;
  readonly #failures = new Map<Endpoint, { strikes: number; message: string }>();

  constructor(endpoints: readonly Endpoint[], limits: ModelLimits, budget: TokenBudget) {
    this.#endpoints = endpoints;
    this.limits = limits;
    this.#budget = budget;
    // Providers repeat a wrong key in their error messages.
    for (const { apiKey } of endpoints) if (apiKey) registerSecret(apiKey);
  }

  /** The first answer that the chain gives. Every request is passed to `record` before anything follows from it. */
  async ask(prompt: Prompt, record: (call: Call) => Promise<void>, signal?: AbortSignal): Promise<Reply> {
    for (const endpoint of this.#endpoints) {
      const reply = await this.#askWithRetries(endpoint, prompt, record, signal);
      if (reply) return reply;
    }
    const reasons = this.#endpoints.map((endpoint) => `${endpoint.label}: ${this.#failures.get(endpoint)?.message}`);
    throw new ModelFailure(reasons.join("; "));
  }

  async #askWithRetries(
    endpoint: Endpoint,
    prompt: Prompt,
    record: (call: Call) => Promise<void>,
    signal: AbortSignal | undefined,
  ): Promise<Reply | undefined> {
    const { replyTokens, timeoutSeconds, retries } = this.limits;
    const strikes = (): number => this.#failures.get(endpoint)?.strikes ?? 0;
    const promptTokens = estimateTokens(prompt);

    for (let attempt = 0; strikes() < MAX_STRIKES; attempt++) {
      signal?.throwIfAborted();
      const settle = this.#budget.reserve(promptTokens + replyTokens);
      const outcome = await withTimeout(timeoutSeconds, signal, (stop) =>
        generate(endpoint, prompt, replyTokens, stop),
      );

      if ("value" in outcome) {
        const call = answered(endpoint, outcome.value, promptTokens);
        settle(call.inputTokens + call.outputTokens);
        await record(call);
        if (strikes() < MAX_STRIKES) this.#failures.delete(endpoint);
        return outcome.value;
      }

      settle(0);
      const failure = judgeFailure(outcome.error, attempt);
      const message = signal?.aborted ? "cancelled" : truncate(await redactText(failure.message), 300);
      await record({ model: endpoint.label, inputTokens: 0, outputTokens: 0, estimated: false, error: message });
      signal?.throwIfAborted();
      if (failure.waitMs === undefined || attempt >= retries) {
        this.#failures.set(endpoint, { strikes: failure.lasting ? MAX_STRIKES : strikes() + 1, message });
        break;
      }
      await sleep(failure.waitMs, undefined, { signal });
    }
    return undefined;
  }
}

function answered({ label }: Endpoint, reply: Reply, promptTokens: number): Call {
  const [input, output] = [reply.inputTokens, reply.outputTokens].map((count) =>
    count !== undefined && Number.isSafeInteger(count) && count > 0 ? count : undefined,
  );
  return {
    model: label,
    inputTokens: input ?? promptTokens,
    outputTokens: output ?? estimateTokens(reply.messages),
    estimated: input === undefined || output === undefined,
    reply,
  };
}

function estimateTokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}

/** `AbortSignal.any` can lose a timeout signal to the garbage collector in Node 20, so the timer is held here. */
async function withTimeout<T>(
  seconds: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<{ value: T } | { error: unknown }> {
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(new DOMException("Timed out", "TimeoutError")), seconds * 1000);
  try {
    return { value: await work(signal ? AbortSignal.any([signal, clock.signal]) : clock.signal) };
  } catch (error) {
    return { error: clock.signal.aborted ? clock.signal.reason : error };
  } finally {
    clearTimeout(timer);
  }
}
