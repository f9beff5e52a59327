// Words that Cedar accepts and no request will ever hold. A rule or a case with one tests nothing.
import { STAGES } from "../../engagement/hunts.js";
import { ADVOCATE_VERDICTS, POC_STATUSES, REVIEW_OUTCOMES, VERDICTS } from "../../engagement/judgements.js";
import type { Principal } from "../../engagement/principals.js";
import { SEVERITIES } from "../../engagement/severity.js";
import type { Problem } from "../../policy/errors.js";
import type { Expression } from "../../policy/expression.js";
import type { PolicySet } from "../../policy/policy-set.js";
import type { Rule } from "../../policy/rules.js";

const WORDS = new Map<string, readonly string[]>([
  ["resource.severity", SEVERITIES],
  ["resource.origin", ["scanner", "agent"]],
  ["resource.advocate", ["none", ...ADVOCATE_VERDICTS]],
  ["resource.closing_review", ["none", ...REVIEW_OUTCOMES]],
  ["resource.poc", ["none", ...POC_STATUSES]],
  ["resource.verdict", VERDICTS],
  ["context.call.via", ["claimed", "launch", "token"]],
  ["context.call.stage", ["none", "between", "lapsed", ...STAGES]],
  ["context.verdict", ADVOCATE_VERDICTS],
  ["context.status", POC_STATUSES],
  ["context.claimed_verdict", VERDICTS],
  ["context.computed_verdict", VERDICTS],
  ["context.holder_kind", ["agent", "person"]],
  ["context.stage", STAGES],
  ["context.previous", ["none", ...STAGES]],
]);

/** What is wrong with this value of a fact, such as `resource.severity`, that has only a few. */
export function misspelling(fact: string, value: unknown): string | undefined {
  const words = WORDS.get(fact);
  if (!words || typeof value !== "string" || words.includes(value)) return undefined;
  return `${fact} is never ${JSON.stringify(value)}; use one of ${words.join(", ")}`;
}

/** The roles that one of the principals holds or one of the rules names. */
export function rolesOf(principals: readonly Principal[], rules: readonly Rule[]): Set<string> {
  return new Set([...principals.flatMap(({ roles }) => roles), ...rules.flatMap(rolesNamed)]);
}

export function findMisspellings(policies: PolicySet, principals: readonly Principal[]): Problem[] {
  const rules = [...policies.rules.values()];
  const permits = rules.filter(({ effect }) => effect === "permit");
  const roles = rolesOf(principals, permits);
  return rules.flatMap((rule) => {
    const strangers = rolesNamed(rule).filter((role) => !roles.has(role));
    const messages = [
      ...strangers.map((role) => `nobody has the role ${JSON.stringify(role)}, and no rule permits it anything`),
      ...rule.conditions.flatMap(misspellingsIn),
    ];
    return [...new Set(messages)].map((message) => ({ file: rule.file, line: rule.line, column: 1, message }));
  });
}

function rolesNamed({ scope, conditions }: Rule): string[] {
  const roles: string[] = [];
  JSON.stringify([scope.principal, conditions], (_, value) => {
    if (value?.type === "Role") roles.push(value.id);
    return value;
  });
  return roles;
}

function factOf({ op, args: [object], names }: Expression): string {
  return op === "Var" ? names.join() : op === "." && object ? [factOf(object), ...names].join(".") : "";
}

function misspellingsIn({ op, args }: Expression): string[] {
  const sides = ["==", "!=", "contains"].includes(op) ? args.flatMap((arg) => (arg.op === "Set" ? arg.args : arg)) : [];
  const own = sides.flatMap((side) => sides.flatMap(({ value }) => misspelling(factOf(side), value) ?? []));
  return [...own, ...args.flatMap(misspellingsIn)];
}
