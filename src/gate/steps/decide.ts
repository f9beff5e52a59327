// Everything that happens to a request under the lock: facts, Cedar, append.
import type { State } from "../../engagement/state.js";
import type { Draft } from "../../journal/entry.js";
import type { Transaction } from "../../journal/journal.js";
import type { PolicySet } from "../../policy/policy-set.js";
import { type GateEntry, RULES } from "../action.js";
import { fold, retryKey } from "./fold.js";
import { invalid, KEY_REUSED, type Ruling } from "./judge.js";
import { isStale, type Prepared, rule } from "./prepare.js";

/** A request with its entry: a new one, or the `seq` of the one that answered its idempotency key before. */
export interface Decided {
  readonly prepared: Prepared;
  readonly entry: GateEntry | number;
  readonly policies: PolicySet;
}

/** The only place where a request changes the state. "stale" means that it must be observed again. */
export function decide(
  prepared: Prepared,
  state: State,
  policies: PolicySet,
  transaction: Transaction,
): Decided | "stale" {
  const { request, world, contents, idempotency } = prepared;
  const record = (ruling: Ruling, key: Prepared["idempotency"]): Decided => {
    for (const [hash, bytes] of world.kept) if (!state.withdrawn.has(hash)) transaction.attach(bytes);
    const entry = transaction.append(draftOf(prepared, ruling, key, state)) as GateEntry;
    fold(state, entry);
    return { prepared, entry, policies };
  };

  const earlier = idempotency && state.answered.get(retryKey(world.caller.principal, idempotency.key));
  if (earlier) {
    if (earlier.request === idempotency.request) return { prepared, entry: earlier.seq, policies };
    return record(invalid(KEY_REUSED), undefined);
  }
  if (isStale(prepared, state)) return "stale";
  if ("problem" in request || contents.problem !== null) {
    return record(invalid(contents.problem ?? "", subjectOf(contents.input, state)), undefined);
  }

  // It was skipped for an earlier answer, whose commit has failed since. Its facts need the observation after all.
  if (prepared.skipped && !request.action.permitFirst) return "stale";
  const caller = { ...world.caller, principal: principalOf(prepared, state) };
  const ruling = rule(state, policies, request, caller, contents, transaction.time);
  if (prepared.skipped && ruling.decision === "allow") return "stale";
  return record(ruling, idempotency);
}

/** The finding that an invalid request named, so that the attempt shows in its history. */
function subjectOf(input: unknown, state: State): string | undefined {
  const id = (input as { finding?: unknown } | null)?.finding;
  return typeof id === "string" && state.findings.has(id) ? id : undefined;
}

/** A name that is no principal's is outside text, and is kept only in its redacted form. */
function principalOf({ world: { caller }, contents }: Prepared, state: State): string {
  return state.principals.has(caller.principal) ? caller.principal : contents.principal;
}

function draftOf(prepared: Prepared, ruling: Ruling, idempotency: Prepared["idempotency"], state: State): Draft {
  const { request, world, contents } = prepared;
  const { via, token, hunt } = world.caller;
  const draft: Omit<GateEntry, "seq" | "prev" | "time" | "commit" | "evidence"> = {
    rules: RULES,
    principal: principalOf(prepared, state),
    action: request.name,
    resource: ruling.resource,
    via,
    decision: ruling.decision,
    reasons: ruling.reasons,
    policies: state.policies,
    input: contents.input,
    observed: contents.observed,
    facts: ruling.facts,
    ...(ruling.problem !== undefined && { problem: ruling.problem }),
    ...(idempotency && { idempotency }),
    ...(token !== undefined && { token }),
    ...(hunt !== undefined && { hunt }),
  };
  return draft;
}
