import type { PolicyJson, ValidationError } from "@cedar-policy/cedar-wasm/nodejs";
import { positionAt } from "../text.js";
import { type Bundle, type PolicyFile, SCHEMA_FILE } from "./bundle.js";
import { cedarProblem, withCedar } from "./cedar.js";
import { invalidPolicies, PolicyError, type Problem, problemAt } from "./errors.js";
import { conditionsOf, depthOf, type Expression, uidOf } from "./expression.js";
import type { ActionShape } from "./schema.js";

export const MAX_RULES = 1000;
/** Cedar recurses. Well below where its stack ends, a decision cannot depend on how much stack the caller had left. */
export const MAX_RULE_DEPTH = 50;

/** Reasons that the gate gives when no rule decided. */
const RESERVED_IDS = ["default-deny", "invalid-request", "policy-error"];

export interface Rule {
  readonly id: string;
  readonly effect: "permit" | "forbid";
  readonly file: string;
  readonly line: number;
  readonly text: string;
  /** `rule` says what it means in a plain sentence, `fix` what would satisfy it. */
  readonly annotations: Readonly<Record<string, string>>;
  readonly scope: Pick<PolicyJson, "principal" | "action" | "resource">;
  readonly conditions: readonly Expression[];
}

interface PlacedRule {
  readonly rule: Rule;
  readonly file: PolicyFile;
  readonly offset: number;
}

/** Parses every file, and if asked validates it strictly against the schema. Throws with all the problems found. */
export function parseRules(bundle: Bundle, validate: boolean): { rules: Map<string, Rule>; warnings: Problem[] } {
  const problems: Problem[] = [];
  const placed = new Map<string, PlacedRule>();
  for (const file of bundle.files) {
    for (const { rule, offset } of parseFile(file, problems)) {
      const fault = faultOf(rule, placed.get(rule.id)?.rule);
      if (fault) problems.push(problemAt(file, offset, fault));
      else placed.set(rule.id, { rule, file, offset });
    }
    checkCount(placed.size);
  }
  const { errors, warnings } = validate ? validateRules(bundle.schema, placed) : { errors: [], warnings: [] };
  if (problems.length + errors.length > 0) throw invalidPolicies(inFileOrder([...problems, ...errors]));
  return { rules: new Map([...placed].map(([id, { rule }]) => [id, rule])), warnings: inFileOrder(warnings) };
}

function validateRules(
  schema: string,
  placed: ReadonlyMap<string, PlacedRule>,
): Record<"errors" | "warnings", Problem[]> {
  const policies = { staticPolicies: textsById([...placed.values()].map(({ rule }) => rule)) };
  const answer = withCedar(({ cedar }) => cedar.validate({ schema, policies, validationSettings: { mode: "strict" } }));
  const schemaFile = { name: SCHEMA_FILE, text: schema };
  if (answer.type === "failure")
    return { errors: answer.errors.map((error) => cedarProblem(schemaFile, error)), warnings: [] };
  const locate = ({ policyId, error }: ValidationError): Problem => {
    const place = placed.get(policyId);
    return cedarProblem(place?.file ?? schemaFile, error, place?.offset);
  };
  // A mistake in a rule that covers many actions is reported for each of them.
  const oncePerPlace = (all: readonly ValidationError[]): Problem[] => {
    const placeOf = ({ policyId, error }: ValidationError): string =>
      `${error.sourceLocations?.[0]?.start} ${policyId}`;
    return [...new Map(all.map((each) => [placeOf(each), each])).values()].map(locate);
  };
  return { errors: oncePerPlace(answer.validationErrors), warnings: oncePerPlace(answer.validationWarnings) };
}

/** Cedar numbers the policies of a text and ignores `@id`; given a map, it reports the map's keys. */
export function textsById(rules: readonly Rule[]): Record<string, string> {
  return Object.fromEntries(rules.map((rule) => [rule.id, rule.text]));
}

/** Whether the rule's scope lets it apply to the action. */
export function covers({ scope: { action: scope } }: Rule, action: ActionShape): boolean {
  if (scope.op === "All") return true;
  const named = "entities" in scope ? scope.entities : "entity" in scope ? [scope.entity] : [];
  return named.map(uidOf).some(({ id }) => id === action.name || (scope.op === "in" && action.groups.includes(id)));
}

function parseFile(file: PolicyFile, problems: Problem[]): PlacedRule[] {
  try {
    const parts = withCedar(({ cedar }) => cedar.policySetTextToParts(file.text));
    if (parts.type === "failure") {
      problems.push(...parts.errors.map((error) => cedarProblem(file, error)));
      return [];
    }
    checkCount(parts.policies.length);
    for (const template of parts.policy_templates) {
      problems.push(problemAt(file, offsetOf(template, file), "the gate links no templates; replace the ?slot"));
    }
    return parts.policies.flatMap((text) => parseRule(text, file, problems)).sort((a, b) => a.offset - b.offset);
  } catch (error) {
    if (error instanceof PolicyError) throw error;
    problems.push(problemAt(file, 0, "a rule in this file is nested too deeply for Cedar; split it up"));
    return [];
  }
}

function parseRule(text: string, file: PolicyFile, problems: Problem[]): PlacedRule[] {
  const offset = offsetOf(text, file);
  const answer = withCedar(({ cedar }) => cedar.policyToJson(text));
  if (answer.type === "failure") {
    problems.push(...answer.errors.map((error) => cedarProblem(file, error, offset)));
    return [];
  }
  const { effect, principal, action, resource, annotations = {} } = answer.json;
  const rule: Rule = {
    id: annotations.id ?? "",
    effect,
    file: file.name,
    line: positionAt(file.text, offset).line,
    text,
    // An annotation without a value comes back as null.
    annotations: Object.fromEntries(Object.entries(annotations).map(([name, value]) => [name, value ?? ""])),
    scope: { principal, action, resource },
    conditions: conditionsOf(answer.json),
  };
  return [{ rule, file, offset }];
}

/** Cedar returns a rule's text but not its place. A copy that is commented out is passed over. */
function offsetOf(rule: string, { text }: PolicyFile): number {
  for (let offset = text.indexOf(rule); offset !== -1; offset = text.indexOf(rule, offset + 1)) {
    if (!text.slice(text.lastIndexOf("\n", offset) + 1, offset).includes("//")) return offset;
  }
  return Math.max(0, text.indexOf(rule));
}

function faultOf({ id, conditions }: Rule, namesake: Rule | undefined): string | undefined {
  if (id.trim() === "") return 'this rule has no name for the journal to give as a reason; add @id("some-name")';
  if (RESERVED_IDS.includes(id)) return `the gate itself gives the reason "${id}"; choose another @id`;
  if (namesake) return `@id("${id}") is already used at ${namesake.file}:${namesake.line}; choose another`;
  if (conditions.some((condition) => conditions.length + depthOf(condition) > MAX_RULE_DEPTH)) {
    return `this rule chains or nests more than ${MAX_RULE_DEPTH} operators; split it up, or test a list with [...].contains()`;
  }
  return undefined;
}

function checkCount(rules: number): void {
  if (rules <= MAX_RULES) return;
  throw new PolicyError(
    "policies-too-large",
    `The policies have more than the limit of ${MAX_RULES} rules. Merge some.`,
  );
}

function inFileOrder(problems: readonly Problem[]): Problem[] {
  return problems.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column);
}
