import type { EntityUidJson, PrincipalConstraint } from "@cedar-policy/cedar-wasm/nodejs";
import { isRecord } from "../../record.js";
import { type Expression, uidOf } from "../expression.js";
import type { Rule } from "../rules.js";
import type { ActionShape } from "../schema.js";
import type { Budget } from "./budget.js";
import { and, atom, choose, type Formula, isLargerThan, not, or } from "./formula.js";
import { matches } from "./strings.js";
import {
  add,
  all,
  atMost,
  constant,
  contains,
  containsAll,
  containsAny,
  type Entity,
  equal,
  fieldTerms,
  isIn,
  type Relation,
  type Term,
  text,
  UNKNOWN,
} from "./terms.js";

export const NAME = "principal.name";
export const ROLES = "principal.roles";

/** A larger condition is taken as opaque, so that it cannot use up the budget of a claim that does not turn on it. */
const MAX_FORMULA_SIZE = 20_000;

const EMPTY: Term = { kind: "set", elements: [] };

const RELATIONS = new Map<string, (left: Term, right: Term) => Relation>([
  ["==", equal],
  ["!=", (left, right) => opposite(equal(left, right))],
  ["<=", atMost],
  [">", (left, right) => opposite(atMost(left, right))],
  [">=", (left, right) => atMost(right, left)],
  ["<", (left, right) => opposite(atMost(right, left))],
  ["in", isIn],
  ["contains", contains],
  ["containsAll", containsAll],
  ["containsAny", containsAny],
  ["isEmpty", (set) => containsAll(EMPTY, set)],
]);

/**
 * Partial evaluation: with the action and the types of principal and resource fixed, a rule comes to a formula over
 * tests of the facts. The formula agrees with Cedar on every request that Cedar evaluates without an error; a request
 * with an error is denied as `policy-error`, which neither allows nor withholds anything.
 */
export class Translator {
  readonly #principal: Entity;
  readonly #resource: Entity;
  readonly #variables: ReadonlyMap<string, Term>;
  readonly #budget: Budget;
  readonly #serials: Iterator<number, never>;
  #rule = "";

  /** `serials` keeps apart the opaque tests of all the translators whose formulas are searched together. */
  constructor(
    shape: ActionShape,
    types: { principal: string; resource: string },
    budget: Budget,
    serials: Iterator<number, never>,
  ) {
    const withData = (entity: Entity, parentType: string, parents: Term, fields = new Map<string, Term>()): Entity => ({
      ...entity,
      data: { fields, parentType, parents },
    });
    const principal: Entity = { kind: "entity", type: types.principal, id: { kind: "text-fact", fact: NAME } };
    const attributes = fieldTerms("resource", shape.resources.get(types.resource) ?? []);
    const groups: Term = { kind: "set", elements: shape.groups.map(text) };
    this.#principal = withData(principal, "Role", { kind: "set-fact", fact: ROLES });
    this.#resource = withData(entityOf({ type: types.resource, id: "" }), "", EMPTY, attributes);
    this.#variables = new Map<string, Term>([
      ["principal", this.#principal],
      ["action", withData(entityOf({ type: "Action", id: shape.name }), "Action", groups)],
      ["resource", this.#resource],
      ["context", { kind: "record", fields: fieldTerms("context", shape.context) }],
    ]);
    this.#budget = budget;
    this.#serials = serials;
  }

  /** When a rule applies, given that its scope covers the action. */
  applies({ id, scope, conditions }: Pick<Rule, "id" | "scope" | "conditions">): Formula {
    this.#rule = id;
    const inScope = all([meets(this.#principal, scope.principal), meets(this.#resource, scope.resource)]);
    const formulas = conditions.map((condition) => this.#asFormula(this.#term(condition)));
    const manageable = formulas.map((formula) => (isLargerThan(MAX_FORMULA_SIZE, formula) ? this.#opaque() : formula));
    return and([inScope ?? this.#opaque(), ...manageable]);
  }

  #opaque(): Formula {
    return atom({ kind: "opaque", rule: this.#rule, serial: this.#serials.next().value });
  }

  #asFormula(term: Term): Formula {
    return term.kind === "bool" ? term.formula : this.#opaque();
  }

  #bool(relation: Relation): Term {
    return { kind: "bool", formula: relation ?? this.#opaque() };
  }

  #term(expression: Expression): Term {
    const { op, names, value } = expression;
    const terms = expression.args.map((arg) => this.#term(arg));
    const [left = UNKNOWN, right = UNKNOWN, third = UNKNOWN] = terms;
    const [name = ""] = names;
    const relation = RELATIONS.get(op);
    if (relation) {
      this.#budget.spend(sizeOf(left) * sizeOf(right));
      return this.#bool(relation(left, right));
    }
    switch (op) {
      case "Value":
        return literal(value);
      case "Var":
        return this.#variables.get(name) ?? UNKNOWN;
      case "Set":
        return { kind: "set", elements: terms };
      case "Record":
        return { kind: "record", fields: new Map(names.map((key, index) => [key, terms[index] ?? UNKNOWN])) };
      case ".":
        return fieldsOf(left)?.get(name) ?? UNKNOWN;
      case "has":
        return this.#bool(has(left, names));
      case "is":
        return this.#bool(
          left.kind === "entity" ? left.type === name && (terms.length < 2 || isIn(left, right)) : undefined,
        );
      case "like":
        return this.#bool(this.#like(left, expression));
      case "!":
        return this.#bool(not(this.#asFormula(left)));
      case "&&":
      case "||":
        return this.#bool((op === "&&" ? and : or)(terms.map((term) => this.#asFormula(term))));
      case "if-then-else":
        if (right.kind !== "bool" || third.kind !== "bool") return UNKNOWN;
        return this.#bool(choose(this.#asFormula(left), right.formula, third.formula));
      default:
        return arithmetic(op, left, right);
    }
  }

  #like(subject: Term, { pattern: elements = [] }: Expression): Relation {
    const pattern = elements.flatMap<string | null>((element) =>
      element === "Wildcard" ? [null] : [...element.Literal],
    );
    if (subject.kind === "text") return matches(pattern, subject.text, this.#budget);
    return subject.kind === "text-fact" ? atom({ kind: "like", fact: subject.fact, pattern }) : undefined;
  }
}

function opposite(relation: Relation): Relation {
  return relation === undefined ? undefined : not(relation);
}

function entityOf(uid: EntityUidJson): Entity {
  const { type, id } = uidOf(uid);
  return { kind: "entity", type, id: text(id) };
}

function meets(entity: Entity, scope: PrincipalConstraint): Relation {
  if (scope.op === "All") return true;
  if (scope.op === "is")
    return entity.type === scope.entity_type && (!scope.in || meets(entity, { op: "in", ...scope.in }));
  return "entity" in scope ? (scope.op === "==" ? equal : isIn)(entity, entityOf(scope.entity)) : undefined;
}

function literal(value: unknown): Term {
  if (typeof value === "boolean") return { kind: "bool", formula: value };
  if (typeof value === "string") return text(value);
  // A larger number has been rounded on its way out of Cedar.
  if (typeof value === "number") return Number.isSafeInteger(value) ? constant(BigInt(value)) : UNKNOWN;
  return isRecord(value) && "__entity" in value ? entityOf(value as EntityUidJson) : UNKNOWN;
}

function fieldsOf(term: Term): ReadonlyMap<string, Term> | undefined {
  if (term.kind === "record") return term.fields;
  return term.kind === "entity" ? term.data?.fields : undefined;
}

function has(term: Term, [name, ...rest]: readonly string[]): Relation {
  if (name === undefined) return true;
  const fields = fieldsOf(term);
  if (!fields) return undefined;
  const field = fields.get(name);
  return field !== undefined && has(field, rest);
}

function arithmetic(op: string, left: Term, right: Term): Term {
  if (left.kind !== "sum") return UNKNOWN;
  if (op === "neg") return add(constant(0n), -1n, left);
  if (right.kind !== "sum") return UNKNOWN;
  if (op === "+" || op === "-") return add(left, op === "+" ? 1n : -1n, right);
  if (op === "*" && left.factors.size === 0) return add(constant(0n), left.constant, right);
  if (op === "*" && right.factors.size === 0) return add(constant(0n), right.constant, left);
  return UNKNOWN;
}

/** Bounds the work of comparing a term: each level of sets is compared in both directions. */
function sizeOf(term: Term): number {
  const parts = term.kind === "set" ? term.elements : term.kind === "record" ? [...term.fields.values()] : [];
  return parts.reduce((size, part) => size + 2 * sizeOf(part), 1);
}
