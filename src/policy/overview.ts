// Who may do what, read from the rules themselves. A rule's own sentence is shown beside it, never in its place.
import type { EntityUidJson, PrincipalConstraint } from "@cedar-policy/cedar-wasm/nodejs";
import type { ActionPolicy } from "./action-policy.js";
import { type Expression, uidOf } from "./expression.js";
import { type Field, typeName } from "./facts.js";
import type { Rule } from "./rules.js";

export interface RuleOverview {
  readonly id: string;
  readonly effect: Rule["effect"];
  readonly file: string;
  readonly line: number;
  readonly who: string;
  /** Its `when` and `unless` clauses on one line, or "always". */
  readonly condition: string;
  readonly sentence: string | null;
}

/** Each fact's type, by its path. */
export type FactTypes = Record<string, string>;

export interface ActionOverview {
  readonly action: string;
  readonly rules: readonly RuleOverview[];
  readonly context: FactTypes;
  readonly resources: Record<string, FactTypes>;
}

export function describeAction({ shape, rules }: ActionPolicy): ActionOverview {
  return {
    action: shape.name,
    rules: rules.toSorted((a, b) => b.effect.localeCompare(a.effect)).map(describeRule),
    context: factTypes(shape.context),
    resources: Object.fromEntries([...shape.resources].map(([type, fields]) => [type, factTypes(fields)])),
  };
}

/** A record's facts are listed one by one. */
export function factTypes(fields: readonly Field[], prefix = ""): FactTypes {
  return Object.fromEntries(
    fields.flatMap(({ name, type }) =>
      type.kind === "Record"
        ? Object.entries(factTypes(type.fields, `${prefix}${name}.`))
        : [[prefix + name, typeName(type)]],
    ),
  );
}

export function describeRule(rule: Rule): RuleOverview {
  const { id, effect, file, line, scope, conditions, annotations } = rule;
  const listed = scope.principal.op === "All" && conditions.length === 1 ? listedPrincipals(conditions[0]) : undefined;
  const onResource = scope.resource.op === "All" ? [] : [`resource ${constraintText(scope.resource)}`];
  const condition =
    [...onResource, ...(listed || conditions.length === 0 ? [] : [clausesOf(rule)])].join(", ") || "always";
  return {
    id,
    effect,
    file,
    line,
    who: listed ?? whoOf(scope.principal),
    condition,
    sentence: annotations.rule ?? null,
  };
}

function nameOf(entity: EntityUidJson): string {
  const { type, id } = uidOf(entity);
  return `${type.toLowerCase()} ${id}`;
}

function targetOf(scope: { entity: EntityUidJson } | { slot: string }): string {
  return "entity" in scope ? nameOf(scope.entity) : scope.slot;
}

function whoOf(scope: PrincipalConstraint): string {
  if (scope.op === "All") return "anyone";
  if (scope.op !== "is") return targetOf(scope);
  return `any ${scope.entity_type.toLowerCase()}${scope.in ? ` with ${targetOf(scope.in)}` : ""}`;
}

function constraintText(scope: Exclude<PrincipalConstraint, { op: "All" }>): string {
  if (scope.op !== "is") return `${scope.op} ${targetOf(scope)}`;
  return `is ${scope.entity_type}${scope.in ? ` in ${targetOf(scope.in)}` : ""}`;
}

/** A scope can name one role only, so several stand in a condition: `principal in [Role::"a", Role::"b"]`. */
function listedPrincipals(condition: Expression | undefined): string | undefined {
  const [subject, list] = condition?.op === "in" ? condition.args : [];
  if (subject?.op !== "Var" || subject.names[0] !== "principal" || list?.op !== "Set") return undefined;
  if (!list.args.every(({ op }) => op === "Value")) return undefined;
  return (
    list.args
      .map(({ value }) => nameOf(value as EntityUidJson))
      .join(", ")
      .replaceAll(", role ", ", ") || undefined
  );
}

const TOKEN = /"(?:\\.|[^"\\])*"|(?:\s|\/\/[^\n]*)+|\w+|\S/g;

/** The rule's own text from its first clause on, without comments and line breaks. */
function clausesOf({ text }: Rule): string {
  const tokens = (text.match(TOKEN) ?? []).map((token) => (/^(\s|\/\/)/.test(token) ? " " : token));
  const opensClause = (token: string, index: number): boolean =>
    (token === "when" || token === "unless") && tokens.slice(index + 1, index + 3).find((next) => next !== " ") === "{";
  return tokens.slice(tokens.findIndex(opensClause), -1).join("").trim();
}
