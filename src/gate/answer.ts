import type { State } from "../engagement/state.js";
import type { PolicySet } from "../policy/policy-set.js";
import type { GateEntry } from "./action.js";
import { actionNamed } from "./actions/index.js";

/** What the gate decided. By the time a caller holds one, its entry is durable and signed. */
export interface Answer<Result = unknown> {
  readonly decision: "allow" | "deny";
  readonly seq: number;
  /** What the request was about; for a stored finding, its id. */
  readonly resource: string;
  /** The `@id`s of the deciding policies, or `default-deny`, `invalid-request` or `policy-error`. */
  readonly reasons: readonly string[];
  /** For a denial: what stood in the way, and what would satisfy it. */
  readonly message: string;
  /** What was asked for, if the action returns something and was allowed. */
  readonly result?: Result;
}

export function answerOf(entry: GateEntry, state: State, policies: PolicySet): Answer {
  const { decision, seq, resource, reasons } = entry;
  return { decision, seq, resource, reasons, message: explain(entry, state, policies).join(" ") };
}

/** Why an entry was allowed or denied, in sentences. `policies` are those that decided it. */
export function explain(entry: GateEntry, state: State, policies: PolicySet): string[] {
  if (entry.problem !== undefined) return [`Denied (${entry.reasons.join(", ")}).`, entry.problem];

  const action = actionNamed(entry.action);
  const unobserved = entry.decision === "deny" && action?.permitFirst;
  const details = unobserved ? [] : (action?.explain?.(entry, state) ?? []);
  if (entry.decision === "allow") return details.length > 0 ? details : ["Allowed."];

  const rules = entry.reasons.flatMap((id) => policies.rules.get(id) ?? []);
  if (rules.length === 0) {
    const permits = policies.permitsFor(entry.action).map(({ id, annotations }) => annotations.rule ?? `See ${id}.`);
    return [`Denied by default: no policy permits ${entry.action} for ${entry.principal}.`, ...permits];
  }
  return [
    ...rules.map(
      ({ id, file, annotations }) => `Denied by ${id} (${file})${annotations.rule ? `: ${annotations.rule}` : "."}`,
    ),
    ...details,
    ...rules.flatMap(({ annotations }) => annotations.fix ?? []),
  ];
}
