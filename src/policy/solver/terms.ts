import type { FactType, Field } from "../facts.js";
import { and, atom, choose, type Formula, not, or, ZERO } from "./formula.js";

/** A sum of facts, each times a factor, plus a constant. */
export interface Sum {
  readonly kind: "sum";
  readonly factors: ReadonlyMap<string, bigint>;
  readonly constant: bigint;
}

export type Text =
  { readonly kind: "text"; readonly text: string } | { readonly kind: "text-fact"; readonly fact: string };

/** The value of a Cedar expression, in terms of the facts of a request that is not known yet. */
export type Term =
  | { readonly kind: "bool"; readonly formula: Formula }
  | Sum
  | Text
  | { readonly kind: "set"; readonly elements: readonly Term[] }
  | { readonly kind: "set-fact"; readonly fact: string }
  | { readonly kind: "record"; readonly fields: ReadonlyMap<string, Term> }
  | Entity
  | { readonly kind: "unknown" };

export interface Entity {
  readonly kind: "entity";
  readonly type: string;
  readonly id: Text;
  /** Known only for the request's own principal, action and resource. */
  readonly data?: { readonly fields: ReadonlyMap<string, Term>; readonly parentType: string; readonly parents: Term };
}

/** What a relation between terms comes to, or nothing if that is beyond what is understood here. */
export type Relation = Formula | undefined;

export const UNKNOWN: Term = { kind: "unknown" };

export function text(value: string): Text {
  return { kind: "text", text: value };
}

export function constant(value: bigint): Sum {
  return { kind: "sum", factors: new Map(), constant: value };
}

export function fieldTerms(path: string, fields: readonly Field[]): Map<string, Term> {
  // Optional or not, a declared fact is there: a schema that asks for one that the gate lacks is never pinned.
  return new Map(fields.map(({ name, type }) => [name, factTerm(`${path}.${name}`, type)]));
}

function factTerm(fact: string, type: FactType): Term {
  switch (type.kind) {
    case "Bool":
      return { kind: "bool", formula: atom({ kind: "is-true", fact }) };
    case "Long":
      return { kind: "sum", factors: new Map([[fact, 1n]]), constant: 0n };
    case "String":
      return { kind: "text-fact", fact };
    case "Set":
      return type.element.kind === "String" ? { kind: "set-fact", fact } : UNKNOWN;
    case "Record":
      return { kind: "record", fields: fieldTerms(fact, type.fields) };
  }
}

/** left + times * right */
export function add(left: Sum, times: bigint, right: Sum): Sum {
  const factors = new Map(left.factors);
  for (const [fact, factor] of right.factors) {
    const total = (factors.get(fact) ?? 0n) + times * factor;
    if (total === 0n) factors.delete(fact);
    else factors.set(fact, total);
  }
  return { kind: "sum", factors, constant: left.constant + times * right.constant };
}

/** left <= right, understood where it comes to a bound on one fact or on the difference of two. */
export function atMost(left: Term, right: Term): Relation {
  if (left.kind !== "sum" || right.kind !== "sum") return undefined;
  const difference = add(left, -1n, right);
  const [first, second, third] = [...difference.factors].sort(([a], [b]) => (a < b ? -1 : 1));
  if (!first) return difference.constant <= 0n;
  const [fact, factor] = first;
  if (third || (second && second[1] !== -factor)) return undefined;
  const size = factor < 0n ? -factor : factor;
  const limit = -difference.constant;
  const floor = limit / size - (limit % size < 0n ? 1n : 0n);
  // Among integers, -x <= b is the opposite of x <= -b - 1. One spelling lets a test be recognised when it recurs.
  const bound = Number(factor > 0n ? floor : -floor - 1n);
  if (Math.abs(bound) > 2 ** 40) return undefined;
  const test = atom({ kind: "at-most", fact, other: second?.[0] ?? ZERO, bound });
  return factor > 0n ? test : not(test);
}

export function all(relations: readonly Relation[]): Relation {
  return relations.every((relation) => relation !== undefined) ? and(relations) : undefined;
}

export function any(relations: readonly Relation[]): Relation {
  return relations.every((relation) => relation !== undefined) ? or(relations) : undefined;
}

export function equal(left: Term, right: Term): Relation {
  if (left.kind === "bool" && right.kind === "bool") return choose(left.formula, right.formula, not(right.formula));
  if (left.kind === "sum") return all([atMost(left, right), atMost(right, left)]);
  if (left.kind === "set" || left.kind === "set-fact") return all([containsAll(left, right), containsAll(right, left)]);
  if (left.kind === "entity" && right.kind === "entity") return left.type === right.type && equal(left.id, right.id);
  if (left.kind === "record" && right.kind === "record") {
    if (left.fields.size !== right.fields.size) return false;
    return all([...left.fields].map(([name, field]) => equal(field, right.fields.get(name) ?? UNKNOWN)));
  }
  return equalText(left, right);
}

function equalText(left: Term, right: Term): Relation {
  if (left.kind === "text" && right.kind === "text") return left.text === right.text;
  if (left.kind === "text" && right.kind === "text-fact") return equalText(right, left);
  if (left.kind !== "text-fact") return undefined;
  if (right.kind === "text") return atom({ kind: "equals", fact: left.fact, text: right.text });
  if (right.kind !== "text-fact") return undefined;
  if (left.fact > right.fact) return equalText(right, left);
  return left.fact === right.fact || atom({ kind: "same-text", fact: left.fact, other: right.fact });
}

export function contains(set: Term, element: Term): Relation {
  if (set.kind === "set") return any(set.elements.map((member) => equal(member, element)));
  if (set.kind !== "set-fact" || element.kind !== "text") return undefined;
  return atom({ kind: "contains", fact: set.fact, text: element.text });
}

export function containsAll(whole: Term, part: Term): Relation {
  if (part.kind === "set") return all(part.elements.map((element) => contains(whole, element)));
  if (part.kind !== "set-fact" || whole.kind !== "set") return undefined;
  if (!whole.elements.every((element) => element.kind === "text")) return undefined;
  return atom({ kind: "within", fact: part.fact, texts: whole.elements.map((element) => element.text) });
}

export function containsAny(left: Term, right: Term): Relation {
  if (right.kind === "set") return any(right.elements.map((element) => contains(left, element)));
  return left.kind === "set" ? containsAny(right, left) : undefined;
}

/** Cedar's `in`. */
export function isIn(member: Term, group: Term): Relation {
  if (group.kind === "set") return any(group.elements.map((element) => isIn(member, element)));
  if (member.kind !== "entity" || !member.data || group.kind !== "entity") return undefined;
  return any([equal(member, group), group.type === member.data.parentType && contains(member.data.parents, group.id)]);
}
