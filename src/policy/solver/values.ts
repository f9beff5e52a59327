import type { Value } from "../facts.js";
import type { Budget } from "./budget.js";
import { type Assumption, factsOf, type Test, ZERO } from "./formula.js";
import { findText, matches } from "./strings.js";

/** A value for each fact, by its path. */
export type Values = Map<string, Value>;

type Assumed<Kind extends Test["kind"]> = readonly Assumption<Extract<Test, { kind: Kind }>>[];

function ofKind<Kind extends Test["kind"]>(assumptions: readonly Assumption[], ...kinds: Kind[]): Assumed<Kind> {
  return assumptions.filter((each): each is Assumed<Kind>[number] => kinds.some((kind) => kind === each.test.kind));
}

/**
 * Values for the facts that the assumptions name. Nothing is returned only if the assumptions contradict each other.
 * Values that are returned may still miss an assumption, such as an opaque one, so Cedar must confirm them.
 */
export function findValues(assumptions: readonly Assumption[], budget: Budget): Values | undefined {
  budget.spend(assumptions.length);
  const numbers = findNumbers(ofKind(assumptions, "at-most"), budget);
  const texts = findTexts(ofKind(assumptions, "equals", "like", "same-text"), budget);
  const sets = findSets(ofKind(assumptions, "contains", "within"), budget);
  if (!numbers || !texts || !sets) return undefined;
  const booleans = ofKind(assumptions, "is-true").map(({ test, holds }) => [test.fact, holds] as const);
  return new Map<string, Value>([...booleans, ...numbers, ...texts, ...sets]);
}

/** Difference constraints, by Bellman-Ford: values are raised until all are met, which ends unless they form a cycle. */
function findNumbers(assumptions: Assumed<"at-most">, budget: Budget): Values | undefined {
  const constraints = assumptions.map(({ test: { fact, other, bound }, holds }) =>
    holds ? { low: fact, high: other, bound } : { low: other, high: fact, bound: -bound - 1 },
  );
  const facts = new Set(assumptions.flatMap(({ test }) => factsOf(test)));
  const raised = new Map<string, number>();
  const at = (fact: string): number => raised.get(fact) ?? 0;
  for (let round = 0; round <= facts.size + 1; round++) {
    budget.spend(constraints.length);
    const unmet = constraints.filter(({ low, high, bound }) => at(low) - at(high) > bound);
    if (unmet.length === 0) return new Map([...facts].map((fact) => [fact, at(fact) - at(ZERO)]));
    for (const { low, high, bound } of unmet) raised.set(high, Math.max(at(high), at(low) - bound));
  }
  return undefined;
}

function findTexts(assumptions: Assumed<"equals" | "like" | "same-text">, budget: Budget): Values | undefined {
  const pairs = ofKind(assumptions, "same-text");
  const groupOf = new Map(assumptions.flatMap(({ test }) => factsOf(test)).map((fact) => [fact, fact]));
  for (const { test } of pairs.filter(({ holds }) => holds)) {
    const [from, to = test.other] = [groupOf.get(test.fact), groupOf.get(test.other)];
    for (const [fact, group] of groupOf) if (group === from) groupOf.set(fact, to);
  }
  const apart = pairs.filter(({ holds }) => !holds).map(({ test }) => factsOf(test).map((fact) => groupOf.get(fact)));
  if (apart.some(([a, b]) => a === b)) return undefined;

  // Groups that are assumed equal to a literal go first: they have no choice, and the others can avoid them.
  const groups = [...new Set(groupOf.values())]
    .map((group) => ({ group, own: assumptions.filter(({ test }) => groupOf.get(test.fact) === group) }))
    .map((entry) => ({ ...entry, fixed: ofKind(entry.own, "equals").find(({ holds }) => holds)?.test.text }))
    .sort((a, b) => Number(a.fixed === undefined) - Number(b.fixed === undefined));
  const chosen = new Map<string | undefined, string>();
  for (const { group, own, fixed } of groups) {
    const rivals = apart
      .filter((pair) => pair.includes(group))
      .flatMap((pair) => pair.flatMap((rival) => chosen.get(rival) ?? []));
    const text = fixed === undefined ? freeText(own, rivals, budget) : fixedText(fixed, own, rivals, budget);
    if (text === undefined) return undefined;
    chosen.set(group, text);
  }
  return new Map([...groupOf].map(([fact, group]) => [fact, chosen.get(group) ?? ""]));
}

function fixedText(
  text: string,
  own: readonly Assumption[],
  rivals: readonly string[],
  budget: Budget,
): string | undefined {
  const fits =
    !rivals.includes(text) &&
    ofKind(own, "equals").every(({ test, holds }) => (test.text === text) === holds) &&
    ofKind(own, "like").every(({ test, holds }) => matches(test.pattern, text, budget) === holds);
  return fits ? text : undefined;
}

function freeText(own: readonly Assumption[], rivals: readonly string[], budget: Budget): string | undefined {
  const demands = ofKind(own, "like").map(({ test, holds }) => ({ pattern: test.pattern, holds }));
  const excluded = ofKind(own, "equals").map(({ test }) => test.text);
  // Where any text would do, a counterexample reads best with the one that facts have when there is nothing to tell.
  if (demands.length === 0 && ![...excluded, ...rivals].includes("none")) return "none";
  // A rival might have been given another value, so a clash with it alone is no contradiction.
  return findText(demands, new Set([...excluded, ...rivals]), budget) ?? findText(demands, new Set(excluded), budget);
}

function findSets(assumptions: Assumed<"contains" | "within">, budget: Budget): Values | undefined {
  const values: Values = new Map();
  for (const fact of new Set(assumptions.map(({ test }) => test.fact))) {
    const set = findSet(
      assumptions.filter(({ test }) => test.fact === fact),
      budget,
    );
    if (!set) return undefined;
    values.set(fact, set);
  }
  return values;
}

function findSet(assumptions: readonly Assumption[], budget: Budget): string[] | undefined {
  const asked = ofKind(assumptions, "contains");
  const lists = ofKind(assumptions, "within");
  const named = [...asked.map(({ test }) => test.text), ...lists.flatMap(({ test }) => test.texts)];
  budget.spend(named.length * (1 + lists.length));
  const barred = new Set(asked.filter(({ holds }) => !holds).map(({ test }) => test.text));
  const limits = lists.filter(({ holds }) => holds).map(({ test }) => new Set(test.texts));
  const fits = (text: string): boolean => !barred.has(text) && limits.every((limit) => limit.has(text));

  const members = asked.filter(({ holds }) => holds).map(({ test }) => test.text);
  if (!members.every(fits)) return undefined;
  let unnamed = "other";
  while (named.includes(unnamed)) unnamed += "+";
  for (const { test } of lists.filter(({ holds }) => !holds)) {
    const listed = new Set(test.texts);
    const outsider = [...members, unnamed, ...named].find((text) => fits(text) && !listed.has(text));
    if (outsider === undefined) return undefined;
    members.push(outsider);
  }
  return [...new Set(members)];
}
