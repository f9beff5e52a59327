// What other policies would have decided, without changing anything.
import { standingOf } from "../../engagement/standing.js";
import type { State } from "../../engagement/state.js";
import type { Entry } from "../../journal/entry.js";
import type { PolicySet } from "../../policy/policy-set.js";
import type { GateEntry } from "../action.js";
import { ACTIONS, actionNamed } from "../actions/index.js";
import type { Gate } from "../gate.js";
import { OPENING } from "../init.js";
import { fold, openingState } from "../steps/fold.js";
import { judge } from "../steps/judge.js";
import { type Moment, withheldBy } from "../views/listing.js";

type Outcome = Pick<Entry, "decision" | "reasons">;

export interface Flip extends Pick<Entry, "seq" | "principal" | "action" | "resource"> {
  readonly recorded: Outcome;
  readonly edited: Outcome;
  /** The entry was decided by a bundle that is no longer in force, so the flip may be older than the edit. */
  readonly earlier_policies: boolean;
}

export interface HandoffChange {
  readonly id: string;
  readonly title: string;
  readonly severity: string;
  /** The rules that withhold it now, if it enters; otherwise the reasons that it would be denied for. */
  readonly reasons: readonly string[];
}

export interface PolicyDiff {
  /** How many recorded requests were decided again. */
  readonly compared: number;
  readonly flips: readonly Flip[];
  readonly entering: readonly HandoffChange[];
  readonly leaving: readonly HandoffChange[];
  /** Findings that no rule would permit or forbid, or on which a rule would fail. Any one of them stops a report. */
  readonly stopping: readonly HandoffChange[];
}

export async function diffPolicies(gate: Gate, edited: PolicySet): Promise<PolicyDiff> {
  const moment = await gate.moment();
  const handoff = diffHandoff(moment, edited);
  return { ...(await diffDecisions(gate.casebook.journal.entries(), moment.state.policies, edited)), ...handoff };
}

/**
 * Facts are derived again, since the edited schema may declare more than an entry holds. Each request is judged in
 * the state that it really met: what a flip would have done to later requests is not guessed.
 */
async function diffDecisions(
  entries: AsyncIterable<Entry>,
  inForce: string,
  edited: PolicySet,
): Promise<Pick<PolicyDiff, "compared" | "flips">> {
  const flips: Flip[] = [];
  let compared = 0;
  let state: State | undefined;
  for await (const entry of entries) {
    state ??= openingState(entry);
    const { seq, principal, action: name, resource, decision, reasons } = entry;
    const action = seq === 0 ? OPENING : actionNamed(name);
    if (action && !reasons.includes("invalid-request")) {
      const ruling = judge(state, edited, action, entry as GateEntry);
      compared += 1;
      if (ruling.decision !== decision) {
        const outcomes = {
          recorded: { decision, reasons },
          edited: { decision: ruling.decision, reasons: ruling.reasons },
        };
        flips.push({
          seq,
          principal,
          action: name,
          resource,
          ...outcomes,
          earlier_policies: entry.policies !== inForce,
        });
      }
    }
    fold(state, entry);
  }
  return { compared, flips };
}

function diffHandoff(moment: Moment, edited: PolicySet): Omit<PolicyDiff, "compared" | "flips"> {
  const { state, time } = moment;
  const changes: Record<"entering" | "leaving" | "stopping", HandoffChange[]> = {
    entering: [],
    leaving: [],
    stopping: [],
  };
  for (const finding of state.findings.values()) {
    const { id, title } = finding;
    const change = (reasons: readonly string[]) => ({
      id,
      title,
      severity: standingOf(state, finding, time).severity,
      reasons,
    });
    const now = withheldBy(moment, finding);
    const then = withheldBy({ ...moment, policies: edited }, finding);
    if (then.length > 0) {
      if (now.length === 0) changes.leaving.push(change(then));
      continue;
    }
    const asked = {
      principal: "reporter",
      via: "claimed",
      action: "emit_to_seed",
      input: { finding: id },
      observed: null,
      time,
    } as const;
    const { decision, reasons } = judge(state, edited, ACTIONS.emit_to_seed, asked);
    if (decision === "deny" && state.principals.has(asked.principal)) changes.stopping.push(change(reasons));
    else if (now.length > 0) changes.entering.push(change(now));
  }
  return changes;
}
