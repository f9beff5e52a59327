// `policy explain SEQ`: why one entry was allowed or denied.
import type { GateEntry } from "../../../gate/action.js";
import { explain } from "../../../gate/answer.js";
import type { Gate } from "../../../gate/gate.js";
import { describeRule, type RuleOverview } from "../../../policy/overview.js";
import { isRecord } from "../../../record.js";
import { EXIT, type ExitStatus } from "../../exit.js";
import type { Output } from "../../output.js";
import { section, table } from "../../table.js";

/** By the bundle that decided the entry, whatever is in force or in the folder now. */
export async function explainEntry(gate: Gate, seq: number, out: Output): Promise<ExitStatus> {
  const state = await gate.current();
  const entry = (await gate.casebook.entry(seq)) as GateEntry;
  const policies = await gate.casebook.policies(entry.policies);
  const { time, principal, via, action, resource, decision, reasons, facts } = entry;
  const covering = facts ? (policies.actions.get(action)?.rules ?? []) : [];
  const rules = covering.map((rule) => ({ ...describeRule(rule), decided: reasons.includes(rule.id) }));
  const message =
    reasons.length === 0
      ? ["No policy decides this entry: the journal wrote it after a crash."]
      : explain(entry, state, policies);

  const value = {
    seq,
    time,
    principal,
    via,
    action,
    resource,
    decision,
    reasons,
    policies: entry.policies,
    message: message.join(" "),
    rules,
    facts,
  };
  out.result(value, () => [
    `Entry ${seq}, ${time}: ${action} on ${resource} by ${principal} (${via}) was ${decision === "allow" ? "allowed" : "denied"}.`,
    ...message.flatMap((sentence) => sentence.split("\n")),
    ...section("Decided by", rules.filter((rule) => rule.decided).flatMap(ruleLines)),
    ...section("Facts", facts ? table(factRows(facts, "")) : []),
    ...section("Other rules for this action", rules.filter((rule) => !rule.decided).flatMap(ruleLines)),
    "",
    `Policies ${entry.policies}${entry.policies === state.policies ? " (in force)" : " (replaced since)"}`,
  ]);
  return EXIT.done;
}

/** Named as a policy reads them, which is without the `attrs` that an entry has. */
function factRows(record: object, prefix: string): string[][] {
  return Object.entries(record).flatMap(([name, value]) => {
    const path = prefix === "resource." && name === "attrs" ? "resource" : prefix + name;
    return isRecord(value) ? factRows(value, `${path}.`) : [[path, JSON.stringify(value)]];
  });
}

export function ruleLines({ effect, id, file, line, sentence, who, condition }: RuleOverview): string[] {
  return [`${effect} ${id} (${file}:${line})`, ...(sentence ? [`  ${sentence}`] : []), `  For ${who}, ${condition}`];
}
