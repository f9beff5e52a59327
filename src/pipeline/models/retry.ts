import { APICallError } from "ai";
import { messageOf } from "../../errors.js";

/** A provider that asks for a longer pause is left alone, and the next model is asked. */
const LONGEST_WAIT_MS = 120_000;
const FIRST_WAIT_MS = 1000;

export interface Failure {
  readonly message: string;
  /** How long to wait before the same model is asked again; undefined if it should not be. */
  readonly waitMs: number | undefined;
  /** No later call will fare better: a wrong key, address or model name, or a quota that is used up. */
  readonly lasting: boolean;
}

/** What a failed call means for the next one. `attempt` counts from 0. */
export function judgeFailure(error: unknown, attempt: number, now = Date.now()): Failure {
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** attempt, LONGEST_WAIT_MS);
  if (error instanceof Error && error.name === "TimeoutError") {
    return { message: "no answer within the time limit", waitMs: backoff, lasting: false };
  }
  if (!APICallError.isInstance(error)) return { message: messageOf(error), waitMs: undefined, lasting: false };

  const status = error.statusCode;
  const message = status === undefined ? error.message : `HTTP ${status}: ${error.message}`;
  if (!error.isRetryable) {
    return { message, waitMs: undefined, lasting: status !== undefined && status >= 300 && !isAboutThePrompt(status) };
  }
  const waitMs = retryAfter(error.responseHeaders ?? {}, now) ?? backoff;
  if (waitMs <= LONGEST_WAIT_MS) return { message, waitMs, lasting: false };
  return { message: `${message} (retry after ${Math.ceil(waitMs / 1000)} s)`, waitMs: undefined, lasting: true };
}

function isAboutThePrompt(status: number): boolean {
  return status === 400 || status === 413 || status === 422;
}

/** RFC 9110, section 10.2.3: seconds or a date. OpenAI adds a header in milliseconds. */
function retryAfter(headers: Readonly<Record<string, string>>, now: number): number | undefined {
  const { "retry-after-ms": milliseconds = "", "retry-after": value = "" } = headers;
  const number = /^\d+(\.\d+)?$/;
  if (number.test(milliseconds)) return Number(milliseconds);
  if (number.test(value)) return Number(value) * 1000;
  const date = Date.parse(value);
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}
