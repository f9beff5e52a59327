import { PolicyError } from "../../../policy/errors.js";
import { type ActionOverview, describeAction, type FactTypes, type RuleOverview } from "../../../policy/overview.js";
import type { Call } from "../../call.js";
import { EXIT, type ExitStatus } from "../../exit.js";
import { table } from "../../table.js";
import { explainEntry, ruleLines } from "./explain-entry.js";
import { type FolderOption, loadFolder, policyFolder, withPinned } from "./folder.js";

interface Options extends FolderOption {
  readonly action?: string;
  readonly pinned?: boolean;
}

const HOW_CEDAR_DECIDES = "A request is allowed if some permit applies and no forbid does.";

export async function run(call: Call<Options, [number | undefined]>): Promise<ExitStatus> {
  const { args, options, out } = call;
  const [seq] = args;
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
    ...(options.action ? actions.flatMap(({ rules }) => rules.flatMap(ruleLines)) : ruleTable(actions)),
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
