// Everything that happens to a request before the lock is taken: parse, observe, redact.
import type { State } from "../../engagement/state.js";
import { sha256Hex } from "../../journal/hash.js";
import type { PolicySet } from "../../policy/policy-set.js";
import type { Caller } from "../action.js";
import type { World } from "../observing/world.js";
import { redactValues } from "../secrets/redact.js";
import { retryKey } from "./fold.js";
import { judge, problemOf, type Ruling } from "./judge.js";
import { cut, type MalformedRequest, type ValidRequest } from "./parse.js";

/** The parts of an entry that hold outside text. */
interface Contents {
  readonly principal: string;
  readonly input: unknown;
  readonly observed: unknown;
  /** Why the request cannot be put to Cedar. */
  readonly problem: string | null;
  /** Not journaled: a secret that is recognised here is removed from the rest. */
  readonly quotedLines?: readonly string[];
}

/** A request that only needs the lock. */
export interface Prepared {
  readonly request: ValidRequest | MalformedRequest;
  readonly world: World;
  /** What the action's `basis` gave when the observation began. */
  readonly basis: unknown;
  /** The observation was left out, because the request was bound to be denied or has its answer already. */
  readonly skipped: boolean;
  readonly idempotency: { readonly key: string; readonly request: string } | undefined;
  contents: Contents;
}

/** Rejects only when the caller cancelled: every other failure is on its way into the journal. */
export async function prepare(request: ValidRequest | MalformedRequest, world: World): Promise<Prepared> {
  const principal = cut(String(world.caller.principal));
  if ("problem" in request) {
    const contents = { principal, input: request.excerpt, observed: null, problem: request.problem };
    return { request, world, basis: undefined, skipped: false, idempotency: undefined, contents };
  }

  const { action, input } = request;
  const basis = action.basis?.(world.state, input);
  const recorded = action.record ? action.record(input) : input;
  const idempotency = request.idempotencyKey === undefined ? undefined : await identify(request);
  const skipped =
    (idempotency !== undefined && world.state.answered.has(retryKey(principal, idempotency.key))) ||
    (action.permitFirst === true && !(await wouldPermit(request, recorded, world)));

  let observed: unknown = null;
  let problem: string | null = null;
  if (action.observe && !skipped) {
    try {
      observed = { specifier_hash: world.specifierHash, ...((await action.observe(input, world)) as object) };
    } catch (error) {
      world.signal?.throwIfAborted();
      problem = problemOf(error);
    }
  }
  const contents = { principal, input: recorded, observed, problem, quotedLines: world.quotedLines };
  return { request, world, basis, skipped, idempotency, contents };
}

/** Hashes the redacted request, since a hash of a weak secret would give it away. */
async function identify({ name, input, idempotencyKey = "" }: ValidRequest): Promise<Prepared["idempotency"]> {
  const plain = JSON.parse(JSON.stringify(input, bytesAsHash)) as unknown;
  const [redacted] = await redactValues([plain]);
  return { key: sha256Hex(idempotencyKey), request: sha256Hex(JSON.stringify([name, redacted])) };
}

function bytesAsHash(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  return original instanceof Uint8Array ? sha256Hex(original) : value;
}

async function wouldPermit(request: ValidRequest, input: unknown, world: World): Promise<boolean> {
  const policies = await world.gate.policies();
  const { state, caller } = world;
  return (
    rule(state, policies, request, caller, { input, observed: null }, state.timeAt(new Date())).decision === "allow"
  );
}

export function rule(
  state: State,
  policies: PolicySet,
  { name, action }: ValidRequest,
  { principal, via, token, hunt }: Caller,
  { input, observed }: Pick<Contents, "input" | "observed">,
  time: string,
): Ruling {
  return judge(state, policies, action, { principal, via, token, hunt, action: name, input, observed, time });
}

/** Redacts what is about to be journaled, so that facts are derived from exactly what replay will see. */
export async function redact(batch: readonly Prepared[]): Promise<void> {
  const redacted = await redactValues(batch.map(({ contents }) => contents));
  for (const [index, prepared] of batch.entries()) prepared.contents = redacted[index] as Contents;
}

/** Whether the state moved from under an observation. */
export function isStale({ request, world, basis }: Prepared, state: State): boolean {
  if ("problem" in request || !request.action.observe) return false;
  return world.specifierHash !== state.specifierHash || basis !== request.action.basis?.(state, request.input);
}
