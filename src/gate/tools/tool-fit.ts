// Reads from the policies what a principal could ever be allowed. This only shortens a list of tools, and decides nothing.
import type { Principal } from "../../engagement/principals.js";
import { type Expression, uidOf } from "../../policy/expression.js";
import type { PolicySet, Rule } from "../../policy/policy-set.js";
import { isRecord } from "../../record.js";

/** Undefined if it depends on more than who asks. */
type Truth = boolean | undefined;
type Uid = ReturnType<typeof uidOf>;

export function couldAllow(policies: PolicySet, action: string, principal: Principal): boolean {
  const rules = policies.actions.get(action)?.rules ?? [];
  return (
    rules.some((rule) => rule.effect === "permit" && applies(rule, principal) !== false) &&
    !rules.some((rule) => rule.effect === "forbid" && rule.scope.resource.op === "All" && applies(rule, principal))
  );
}

function applies({ scope: { principal: scope }, conditions }: Rule, principal: Principal): Truth {
  const group = scope.op === "is" ? scope.in : scope;
  return all([
    scope.op !== "is" || scope.entity_type === typeOf(principal),
    !group || !("entity" in group) || isIn(principal, uidOf(group.entity)),
    ...conditions.map((condition) => evaluate(condition, principal)),
  ]);
}

function evaluate({ op, args, names }: Expression, principal: Principal): Truth {
  const operands = (): Truth[] => args.map((arg) => evaluate(arg, principal));
  if (op === "&&") return all(operands());
  if (op === "||") return not(all(operands().map(not)));
  if (op === "!") return not(operands()[0]);

  const [left, right] = args;
  if (left?.op !== "Var" || left.names[0] !== "principal") return undefined;
  const groups = right?.op === "Set" ? right.args : args.slice(1);
  const isInAny = not(all(groups.map(({ value }) => (isEntity(value) ? !isIn(principal, value.__entity) : undefined))));
  if (op === "is") return all([names[0] === typeOf(principal), right === undefined || isInAny]);
  return op === "in" || op === "==" ? isInAny : undefined;
}

function all(truths: readonly Truth[]): Truth {
  if (truths.includes(false)) return false;
  return truths.includes(undefined) ? undefined : true;
}

function not(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

function isEntity(value: unknown): value is { __entity: Uid } {
  return isRecord(value) && "__entity" in value;
}

function typeOf({ kind }: Principal): string {
  return kind === "person" ? "Person" : "Agent";
}

function isIn(principal: Principal, { type, id }: Uid): boolean {
  return type === "Role" ? principal.roles.includes(id) : type === typeOf(principal) && id === principal.name;
}
