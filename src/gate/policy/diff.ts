// What other policies would have decided, without changing anything.
import { standingOf } from "../../engagement/standing.js";
import type { State } from "../../engagement/state.js";
import type { Entry } from "../../journal/entry.js";
import type { PolicySet } from "../../policy/policy-set.js";
import type { GateEntry } from "../action.js";
import { actionNamed } from "../actions/index.js";
import { fold, openingState } from "../fold.js";
import type { Gate } from "../gate.js";
import { OPENING } from "../init.js";
import { judge } from "../judge.js";
import { type Moment, withheldBy } from "../listing.js";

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
  /** The rules that withhold it now, if it enters; those that would, if it leaves. */
  readonly reasons: readonly string[];
}

export interface PolicyDiff {
  /** How many recorded requests were decided again. */
  readonly compared: number;
  readonly flips: readonly Flip[];
  readonly entering: readonly HandoffChange[];
  readonly leaving: readonly HandoffChange[];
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

function diffHandoff(moment: Moment, edited: PolicySet): Pick<PolicyDiff, "entering" | "leaving"> {
  const entering: HandoffChange[] = [];
  const leaving: HandoffChange[] = [];
  for (const finding of moment.state.findings.values()) {
    const now = withheldBy(moment, finding);
    const then = withheldBy({ ...moment, policies: edited }, finding);
    if (now.length > 0 === then.length > 0) continue;
    const { severity } = standingOf(moment.state, finding, moment.time);
    (now.length > 0 ? entering : leaving).push({
      id: finding.id,
      title: finding.title,
      severity,
      reasons: [...now, ...then],
    });
  }
  return { entering, leaving };
}
