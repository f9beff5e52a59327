import type { GateEntry } from "../../../gate/action.js";
import { explain } from "../../../gate/answer.js";
import type { Gate } from "../../../gate/gate.js";
import { PolicyError } from "../../../policy/errors.js";
import {
  type ActionOverview,
  describeAction,
  describeRule,
  type FactTypes,
  type RuleOverview,
} from "../../../policy/overview.js";
import { isRecord } from "../../../record.js";
import type { Call } from "../../call.js";
import { EXIT, type ExitStatus } from "../../exit.js";
import type { Output } from "../../output.js";
import { table } from "../../table.js";
import { type FolderOption, loadFolder, policyFolder, withPinned } from "./folder.js";

interface Options extends FolderOption {
  readonly action?: string;
  readonly pinned?: boolean;
}

const HOW_CEDAR_DECIDES = "A request is allowed if some permit applies and no forbid does.";

export async function run(call: Call<Options, [number | undefined]>): Promise<ExitStatus> {
  const {
    args: [seq],
    options,
    out,
  } = call;
  if (seq !== undefined) return withPinned(call, (gate) => explainEntry(gate, seq, out));

  const policies = options.pinned
    ? (await withPinned(call, (gate) => gate.moment())).policies
    : await loadFolder(policyFolder(options));
  const all = [...policies.actions.values()].map(describeAction);
  const actions = all.filter(({ action }) => action === (options.action ?? action));
  if (actions.length === 0) {
    throw new PolicyError(
      "unknown-action",
      `The schema has no action ${options.action}. It has: ${[...policies.actions.keys()].join(", ")}.`,
    );
  }
  out.result({ actions }, () => [
    HOW_CEDAR_DECIDES,
    "",
    ...(options.action
      ? actions.flatMap(({ rules }) => rules.flatMap((rule) => describeOne(rule)))
      : ruleTable(actions)),
    "",
    ...factTables(actions),
  ]);
  return EXIT.done;
}

/** A rule that covers every action is shown once. */
function ruleTable(actions: readonly ActionOverview[]): string[] {
  const isGeneral = ({ id }: RuleOverview): boolean =>
    actions.every(({ rules }) => rules.some((rule) => rule.id === id));
  const rowsOf = (action: string, rules: readonly RuleOverview[]): string[][] =>
    rules.map(({ effect, who, id, condition }, index) => [
      index === 0 ? action : "",
      effect,
      id,
      condition === "always" ? who : `${who} ${condition}`,
    ]);
  const rows = actions.flatMap(({ action, rules }) =>
    rules.some(({ effect }) => effect === "permit")
      ? rowsOf(
          action,
          rules.filter((rule) => !isGeneral(rule)),
        )
      : [[action, "-", "-", "nobody: no rule permits it"]],
  );
  return table([
    ["ACTION", "EFFECT", "RULE", "WHO, AND WHEN"],
    ...rows,
    ...rowsOf("(every action)", actions[0]?.rules.filter(isGeneral) ?? []),
  ]);
}

function factTables(actions: readonly ActionOverview[]): string[] {
  const list = (facts: FactTypes, keep = (_: string) => true): string =>
    Object.entries(facts)
      .filter(([path]) => keep(path))
      .map(([path, type]) => `${path}: ${type}`)
      .join(", ") || "-";
  const isGeneral = (path: string): boolean =>
    actions.length > 1 && actions.every(({ context }) => Object.hasOwn(context, path));
  const resources = new Map(actions.flatMap((action) => Object.entries(action.resources)));
  return [
    ...table([
      ["ACTION", "RESOURCE", "FACTS IN context"],
      ...actions.map(({ action, resources, context }) => [
        action,
        Object.keys(resources).join(", "),
        list(context, (path) => !isGeneral(path)),
      ]),
      ...(actions.length > 1 ? [["(every action)", "", list(actions[0]?.context ?? {}, isGeneral)]] : []),
    ]),
    "",
    ...table([["RESOURCE", "FACTS IN resource"], ...[...resources].map(([type, facts]) => [type, list(facts)])]),
  ];
}

function describeOne({ effect, id, file, line, sentence, who, condition }: RuleOverview): string[] {
  return [`${effect} ${id} (${file}:${line})`, ...(sentence ? [`  ${sentence}`] : []), `  For ${who}, ${condition}`];
}

/** By the bundle that decided the entry, whatever is in force or in the folder now. */
async function explainEntry(gate: Gate, seq: number, out: Output): Promise<ExitStatus> {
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
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length === 0 ? [] : ["", title, ...lines.map((line) => `  ${line}`)];
  out.result(value, () => [
    `Entry ${seq}, ${time}: ${action} on ${resource} by ${principal} (${via}) was ${decision === "allow" ? "allowed" : "denied"}.`,
    ...message.flatMap((sentence) => sentence.split("\n")),
    ...section("Decided by", rules.filter((rule) => rule.decided).flatMap(describeOne)),
    ...section("Facts", facts ? table(factRows(facts, "")) : []),
    ...section("Other rules for this action", rules.filter((rule) => !rule.decided).flatMap(describeOne)),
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
