import { setTimeout as sleep } from "node:timers/promises";
import { redactText, registerSecret } from "../../gate/secrets/redact.js";
import { truncate } from "../../text.js";
import { ModelFailure, type TokenBudget } from "./budget.js";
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

/** Who pays for a prompt, who is told of each request before anything follows from it, and what cancels it. */
export interface Account {
  readonly budget: TokenBudget;
  record(call: Call): Promise<void>;
  readonly signal?: AbortSignal | undefined;
}

/** After this many prompts in a row went unanswered, a model is not asked again. */
const MAX_STRIKES = 3;
const CHARACTERS_PER_TOKEN = 4;

/** A model and its fallbacks. */
export class ModelChain {
  readonly limits: ModelLimits;
  readonly #endpoints: readonly Endpoint[];
  readonly #failures = new Map<Endpoint, { strikes: number; message: string }>();
  /** When each model may be asked again. A pause that it asked of one task binds all. */
  readonly #pauses = new Map<Endpoint, number>();

  constructor(endpoints: readonly Endpoint[], limits: ModelLimits) {
    this.#endpoints = endpoints;
    this.limits = limits;
    // Providers repeat a wrong key in their error messages.
    for (const { apiKey } of endpoints) if (apiKey) registerSecret(apiKey);
  }

  /** The first answer that the chain gives. */
  async ask(prompt: Prompt, account: Account): Promise<Reply> {
    for (const endpoint of this.#endpoints) {
      const reply = await this.#askWithRetries(endpoint, prompt, account);
      if (reply) return reply;
    }
    throw this.#noAnswer();
  }

  /** Throws if every model has been given up. */
  check(): void {
    if (this.#endpoints.every((endpoint) => this.#strikes(endpoint) >= MAX_STRIKES)) throw this.#noAnswer();
  }

  #strikes(endpoint: Endpoint): number {
    return this.#failures.get(endpoint)?.strikes ?? 0;
  }

  #noAnswer(): ModelFailure {
    const reasons = this.#endpoints.map((each) => `${each.label}: ${this.#failures.get(each)?.message ?? "no answer"}`);
    return new ModelFailure(reasons.join("; "));
  }

  async #askWithRetries(endpoint: Endpoint, prompt: Prompt, account: Account): Promise<Reply | undefined> {
    const { budget, record, signal } = account;
    const { replyTokens, timeoutSeconds, retries } = this.limits;
    const promptTokens = estimateTokens(prompt);

    for (let attempt = 0; this.#strikes(endpoint) < MAX_STRIKES; attempt++) {
      signal?.throwIfAborted();
      await this.#honourPause(endpoint, signal);
      const settle = await budget.reserve(promptTokens + replyTokens);
      const outcome = await withTimeout(timeoutSeconds, signal, (stop) =>
        generate(endpoint, prompt, replyTokens, stop),
      );

      if ("value" in outcome) {
        const call = answered(endpoint, outcome.value, promptTokens);
        settle(call.inputTokens + call.outputTokens);
        await record(call);
        if (this.#strikes(endpoint) < MAX_STRIKES) this.#failures.delete(endpoint);
        return outcome.value;
      }

      settle(0);
      const failure = judgeFailure(outcome.error, attempt);
      if (failure.waitMs !== undefined) this.#pauses.set(endpoint, performance.now() + failure.waitMs);
      const message = signal?.aborted ? "cancelled" : truncate(await redactText(failure.message), 300);
      await record({ model: endpoint.label, inputTokens: 0, outputTokens: 0, estimated: false, error: message });
      signal?.throwIfAborted();
      if (failure.waitMs === undefined || attempt >= retries) {
        this.#failures.set(endpoint, { strikes: failure.lasting ? MAX_STRIKES : this.#strikes(endpoint) + 1, message });
        break;
      }
    }
    return undefined;
  }

  async #honourPause(endpoint: Endpoint, signal: AbortSignal | undefined): Promise<void> {
    const remaining = (): number => (this.#pauses.get(endpoint) ?? 0) - performance.now();
    while (remaining() > 0) await sleep(remaining(), undefined, { signal });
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
