import type { Budget } from "./budget.js";

/** A `like` pattern: one element for each character, `null` for `*`. */
export type Pattern = readonly (string | null)[];

/** Stands for the number 0 where a comparison has only one fact. */
export const ZERO = "";

/** One yes-or-no question about a request. Facts are named by their path, such as `context.call.via`. */
export type Test =
  | { readonly kind: "is-true"; readonly fact: string }
  | { readonly kind: "equals"; readonly fact: string; readonly text: string }
  | { readonly kind: "like"; readonly fact: string; readonly pattern: Pattern }
  | { readonly kind: "same-text"; readonly fact: string; readonly other: string }
  /** fact - other <= bound */
  | { readonly kind: "at-most"; readonly fact: string; readonly other: string; readonly bound: number }
  | { readonly kind: "contains"; readonly fact: string; readonly text: string }
  | { readonly kind: "within"; readonly fact: string; readonly texts: readonly string[] }
  /** An expression that is not understood. Both answers are tried, so nothing is concluded from it. */
  | { readonly kind: "opaque"; readonly rule: string; readonly serial: number };

export interface Atom {
  readonly op: "test";
  readonly key: string;
  readonly test: Test;
}

export type Formula =
  | boolean
  | Atom
  | { readonly op: "not"; readonly part: Formula }
  | { readonly op: "and" | "or"; readonly parts: readonly Formula[] };

/** A test, and the answer that a case assumes for it. */
export interface Assumption<T extends Test = Test> {
  readonly test: T;
  readonly holds: boolean;
}

export function atom(test: Test): Atom {
  return { op: "test", key: JSON.stringify(test), test };
}

export function not(part: Formula): Formula {
  if (typeof part === "boolean") return !part;
  return part.op === "not" ? part.part : { op: "not", part };
}

export function and(parts: readonly Formula[]): Formula {
  return join("and", parts);
}

export function or(parts: readonly Formula[]): Formula {
  return join("or", parts);
}

function join(op: "and" | "or", all: readonly Formula[]): Formula {
  const neutral = op === "and";
  if (all.includes(!neutral)) return !neutral;
  const parts = all.filter((part) => part !== neutral);
  return parts.length > 1 ? { op, parts } : (parts[0] ?? neutral);
}

export function choose(condition: Formula, ifTrue: Formula, ifFalse: Formula): Formula {
  return or([and([condition, ifTrue]), and([not(condition), ifFalse])]);
}

/** The formula that remains once one test is answered. */
export function answer(formula: Formula, key: string, holds: boolean, budget: Budget): Formula {
  budget.spend();
  if (typeof formula === "boolean") return formula;
  if (formula.op === "test") return formula.key === key ? holds : formula;
  if (formula.op === "not") return not(answer(formula.part, key, holds, budget));
  return join(
    formula.op,
    formula.parts.map((part) => answer(part, key, holds, budget)),
  );
}

export function atomsOf(formula: Formula, budget: Budget, found: Atom[] = []): Atom[] {
  budget.spend();
  if (typeof formula === "boolean") return found;
  if (formula.op === "test") found.push(formula);
  else for (const part of formula.op === "not" ? [formula.part] : formula.parts) atomsOf(part, budget, found);
  return found;
}

/** Parts are shared, so a short rule can spell out to a formula of any size. */
export function isLargerThan(limit: number, formula: Formula): boolean {
  const parts = [formula];
  for (const each of parts) {
    if (parts.length > limit) return true;
    if (typeof each === "boolean" || each.op === "test") continue;
    for (const part of each.op === "not" ? [each.part] : each.parts) parts.push(part);
  }
  return false;
}

export function factsOf(test: Test): string[] {
  if (test.kind === "opaque") return [];
  return ("other" in test ? [test.fact, test.other] : [test.fact]).filter((fact) => fact !== ZERO);
}
