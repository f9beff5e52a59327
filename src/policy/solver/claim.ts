import { withCedar } from "../cedar.js";
import { conditionsOf } from "../expression.js";
import type { Value } from "../facts.js";
import type { Decision, PolicySet, Question, Rule } from "../policy-set.js";
import type { ActionShape } from "../schema.js";
import { Budget, OutOfBudget } from "./budget.js";
import { not, or } from "./formula.js";
import { type Demand, Search } from "./search.js";
import { Translator } from "./translate.js";
import type { Values } from "./values.js";

/** For one claim. It takes about a second to spend. */
const STEPS = 3_000_000;
const STEPS_PER_EVALUATION = 2000;
const NO_PERMIT = "default-deny";

/** "No request of this kind is ever allowed", or "… is ever forbidden". */
export interface Claim {
  readonly never: "allowed" | "forbidden";
  /** As the gate supplies them; the policies' own schema may declare fewer facts. */
  readonly actions: readonly ActionShape[];
  /** A Cedar condition that picks out the requests. */
  readonly when: string;
}

/** The parts of a request that are fixed before its facts are sought. */
export interface Setting {
  readonly action: ActionShape;
  readonly principal: Question["principal"]["type"];
  readonly resource: string;
}

export interface Counterexample {
  readonly request: Question;
  /** The facts that were chosen to bring it about, by path. The others have plain values. */
  readonly facts: Readonly<Record<string, Value>>;
  readonly reasons: readonly string[];
}

export type ClaimResult =
  | {
      readonly status: "holds";
      readonly method: "partial-evaluation" | "enumeration";
      readonly cases: number;
      readonly rules: readonly string[];
    }
  | { readonly status: "broken"; readonly counterexample: Counterexample }
  | { readonly status: "undecided"; readonly why: string };

/** Makes a whole request out of the facts that matter. */
export type Complete = (setting: Setting, values: ReadonlyMap<string, Value>) => Question;

interface Goal {
  readonly setting: Setting;
  readonly demands: readonly Demand[];
}

/**
 * `holds` is a proof over every value of every fact. `broken` comes with a request that Cedar itself has decided.
 * The policies' schema must declare no fact that the claim's actions lack.
 */
export function checkClaim(policies: PolicySet, claim: Claim, complete: Complete): ClaimResult {
  const budget = new Budget(STEPS);
  const search = new Search<Counterexample>(budget);
  try {
    const goals = goalsOf(policies, claim, budget);
    for (const { setting, demands } of goals) {
      const counterexample = search.run(demands, (values) => {
        budget.spend(STEPS_PER_EVALUATION);
        return confirm(policies, claim, complete(setting, values), values);
      });
      if (counterexample) return { status: "broken", counterexample };
    }
    if (!search.doubt) return describeProof(goals, search);
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
  }
  return { status: "undecided", why: describeDoubt(search) };
}

function goalsOf(policies: PolicySet, claim: Claim, budget: Budget): Goal[] {
  const premise = parseCondition(claim.when);
  const serials = countUp();
  const settings = claim.actions.flatMap((action) =>
    [...action.resources.keys()].flatMap((resource) =>
      (["Agent", "Person"] as const).map((principal) => ({ action, principal, resource })),
    ),
  );
  return settings.flatMap((setting): Goal[] => {
    const policy = policies.actions.get(setting.action.name);
    // What the schema does not declare is denied as a policy error.
    if (!policy?.shape.principalTypes.includes(setting.principal) || !policy.shape.resources.has(setting.resource))
      return [];
    const formula = new Translator(setting.action, setting, budget, serials).applies(premise);
    if (formula === false) return [];
    const translator = new Translator(policy.shape, setting, budget, serials);
    return [{ setting, demands: [{ formula }, ...demandsOf(claim, policy.rules, translator)] }];
  });
}

function demandsOf(claim: Claim, rules: readonly Rule[], translator: Translator): Demand[] {
  const applying = (effect: Rule["effect"]) =>
    rules
      .filter((rule) => rule.effect === effect)
      .map((rule) => ({ source: rule.id, formula: translator.applies(rule) }));
  const anyOf = (effect: Rule["effect"]): Demand => ({
    source: NO_PERMIT,
    formula: or(applying(effect).map(({ formula }) => formula)),
  });
  if (claim.never === "forbidden") return [anyOf("forbid")];
  return [...applying("forbid").map(({ source, formula }) => ({ source, formula: not(formula) })), anyOf("permit")];
}

function confirm(policies: PolicySet, claim: Claim, request: Question, values: Values): Counterexample | undefined {
  const decision = policies.decide(policies.project(request));
  if (outcomeOf(policies, decision) !== claim.never) return undefined;
  return { request, facts: Object.fromEntries(values), reasons: decision.reasons };
}

function outcomeOf(policies: PolicySet, { decision, reasons }: Decision): Claim["never"] | undefined {
  if (decision === "allow") return "allowed";
  return reasons.every((reason) => policies.rules.has(reason)) ? "forbidden" : undefined;
}

/** Leaves out each rule that the proof can do without, so that the reader is pointed at the ones that matter. */
function describeProof(goals: readonly Goal[], first: Search<unknown>): ClaimResult {
  const budget = new Budget(STEPS);
  let best = first;
  try {
    for (const spare of first.sources) {
      const search = new Search<true>(budget);
      const needed = ({ source }: Demand): boolean =>
        source === undefined || (source !== spare && best.sources.has(source));
      if (!goals.some(({ demands }) => search.run(demands.filter(needed), () => true))) best = search;
    }
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
  }
  const rules = [...best.sources].filter((source) => source !== NO_PERMIT).sort();
  const method = best.cases > goals.length ? "enumeration" : "partial-evaluation";
  return { status: "holds", method, cases: best.cases, rules };
}

function describeDoubt({ doubt }: Search<unknown>): string {
  if (!doubt) return "the rules tell apart too many cases to try them all";
  const rules = new Set(doubt.flatMap(({ test }) => (test.kind === "opaque" ? [test.rule] : [])));
  if (rules.size === 0)
    return "a case could neither be ruled out nor be made into a request that Cedar decides that way";
  return `it depends on an expression in ${[...rules].join(", ")} that this check cannot reason about`;
}

function parseCondition(condition: string): Pick<Rule, "id" | "scope" | "conditions"> {
  const parsed = withCedar(({ cedar }) =>
    cedar.policyToJson(`permit (principal, action, resource) when { ${condition} };`),
  );
  if (parsed.type === "failure") throw new Error(`Not a Cedar condition: ${condition}`);
  return { id: "the claim", scope: parsed.json, conditions: conditionsOf(parsed.json) };
}

function* countUp(): Generator<number, never> {
  for (let serial = 0; ; serial++) yield serial;
}
