// Many requests in one call. Light, so that clients can use it too.
import { type ErrorKind, FindgateError } from "../../errors.js";
import { isRecord } from "../../record.js";
import type { Answer } from "../answer.js";

export type Submit = (request: unknown) => Promise<Answer>;

/** In place of an answer, when the gate could not give one. The request may or may not be in the journal. */
export interface Fault {
  readonly error: { readonly kind: ErrorKind; readonly code: string; readonly message: string };
}

export const MAX_BATCH = 1_000;

/** A small batch of reads could otherwise ask for gigabytes, so results are weighed after every so many requests. */
const WINDOW = 100;
const MAX_RESULTS_LENGTH = 16 * 1024 * 1024;

export const NOT_SUBMITTED: Fault = {
  error: {
    kind: "input",
    code: "not-submitted",
    message: "The batch stopped before this request, at a fault or because its results grew too large. Send it again.",
  },
};

export function isBatch(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.length > 0 && value.length <= MAX_BATCH;
}

/** An outcome for each request, in order. */
export async function submitBatch(submit: Submit, requests: readonly unknown[]): Promise<(Answer | Fault)[]> {
  const outcomes: (Answer | Fault)[] = [];
  for (let length = 0; outcomes.length < requests.length && length <= MAX_RESULTS_LENGTH; ) {
    const window = requests.slice(outcomes.length, outcomes.length + WINDOW);
    const settled = await Promise.all(window.map((request) => submit(request).catch(faultOf)));
    outcomes.push(...settled);
    if (settled.some((outcome) => "error" in outcome)) break;
    if (outcomes.length < requests.length) length += JSON.stringify(settled).length;
  }
  return requests.map((_, index) => outcomes[index] ?? NOT_SUBMITTED);
}

/** Gives each request that has no key one made of `key` and its position, so that the same series can be retried. */
export function keyed(submit: Submit, key: unknown): Submit {
  if (key === undefined) return submit;
  let position = 0;
  return (request) => {
    // A key that is no text goes on as it is, for the gate to refuse.
    const own = typeof key === "string" ? `${key}/${position++}` : key;
    return submit(
      isRecord(request) && Object.getPrototypeOf(request) === Object.prototype
        ? { idempotency_key: own, ...request }
        : request,
    );
  };
}

export function faultOf(error: unknown): Fault {
  if (error instanceof FindgateError) return { error: { kind: error.kind, code: error.code, message: error.message } };
  return { error: { kind: "fault", code: "internal", message: "The gate failed unexpectedly. Tell its operator." } };
}

/** Tells `report` of each failure, which the caller of `submit` may turn into an outcome and so swallow. */
export function reporting(submit: Submit, report: (error: unknown) => void): Submit {
  return (request) =>
    submit(request).catch((error: unknown) => {
      report(error);
      throw error;
    });
}
