import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../errors.js";
import { ActionPolicy, type Decision, policyError, type Question } from "./action-policy.js";
import { type Bundle, checkBundleSize } from "./bundle.js";
import type { Problem } from "./errors.js";
import { pickFacts } from "./facts.js";
import { covers, parseRules, type Rule } from "./rules.js";
import { type ActionShape, parseSchema } from "./schema.js";

export type { Decision, Question } from "./action-policy.js";
export type { Value } from "./facts.js";
export type { Rule } from "./rules.js";

/** The cache is bounded by the length of its keys, since a request has no fixed size: about 10,000 usual ones. */
export const MAX_REMEMBERED_CHARACTERS = 4_000_000;

/** A bundle that is ready to decide. */
export class PolicySet {
  /** A bundle is checked, pinned and then read back, often in one process. */
  static #latest: PolicySet | undefined;

  readonly bundle: Bundle;
  /** In the order of files and lines. */
  readonly rules: ReadonlyMap<string, Rule>;
  readonly actions: ReadonlyMap<string, ActionPolicy>;
  /** What Cedar's validator finds legal but suspect, such as a rule that can never apply. */
  readonly warnings: readonly Problem[];
  readonly #remembered = new Map<string, Decision>();
  #rememberedCharacters = 0;

  /** Parses and validates strictly, starting Cedar if need be. A `PolicyError` names each problem's place. */
  static load(bundle: Bundle): PolicySet {
    PolicySet.#latest = PolicySet.#latestIfSame(bundle) ?? new PolicySet(bundle, true);
    return PolicySet.#latest;
  }

  /**
   * For a bundle that passed `load` when it was pinned. Leaving out the validator shortens every start, and a later
   * Cedar with a stricter one still decides by old bundles. An ill-typed rule could only deny, with `policy-error`.
   */
  static loadPinned(bundle: Bundle): PolicySet {
    return PolicySet.#latestIfSame(bundle) ?? new PolicySet(bundle, false);
  }

  static #latestIfSame(bundle: Bundle): PolicySet | undefined {
    return PolicySet.#latest && isDeepStrictEqual(PolicySet.#latest.bundle, bundle) ? PolicySet.#latest : undefined;
  }

  private constructor(bundle: Bundle, validate: boolean) {
    checkBundleSize(bundle);
    const { actions, groups } = parseSchema(bundle.schema);
    const { rules, warnings } = parseRules(bundle, validate);
    this.bundle = structuredClone(bundle);
    this.rules = rules;
    this.warnings = warnings;
    const rulesFor = (shape: ActionShape): Rule[] => [...rules.values()].filter((rule) => covers(rule, shape));
    this.actions = new Map(
      [...actions].map(([name, shape]) => [name, new ActionPolicy(shape, rulesFor(shape), groups)]),
    );
  }

  declares(action: string): boolean {
    return this.actions.has(action);
  }

  /** The permits whose scope covers the action, to explain a default denial. */
  permitsFor(action: string): Rule[] {
    return this.actions.get(action)?.rules.filter((rule) => rule.effect === "permit") ?? [];
  }

  /** Keeps only the facts that this schema declares, so that a newer gate can decide under an older bundle. */
  project({ principal, action, resource, context }: Question): Question {
    const shape = this.actions.get(action)?.shape;
    const attrs = pickFacts(shape?.resources.get(resource.type) ?? [], resource.attrs);
    return {
      principal,
      action,
      resource: { type: resource.type, attrs },
      context: pickFacts(shape?.context ?? [], context),
    };
  }

  /** Never throws: a request that does not fit the schema, and any error in Cedar, is denied with `policy-error`. */
  decide(question: Question): Decision {
    try {
      const policy = this.actions.get(question.action);
      if (!policy) return policyError([`the schema does not declare the action ${question.action}`]);
      const mismatch = policy.findMismatch(question);
      if (mismatch !== undefined) return policyError([mismatch]);
      // The key is everything that Cedar is given, and the cache lives and dies with the bundle.
      const request = policy.narrow(question);
      const key = JSON.stringify(request);
      return this.#remembered.get(key) ?? this.#remember(key, policy.evaluate(request));
    } catch (error) {
      return policyError([messageOf(error)]);
    }
  }

  /** How many decisions are remembered. */
  get remembered(): number {
    return this.#remembered.size;
  }

  #remember(key: string, decision: Decision): Decision {
    if (key.length > MAX_REMEMBERED_CHARACTERS) return decision;
    if (this.#rememberedCharacters + key.length > MAX_REMEMBERED_CHARACTERS) {
      this.#remembered.clear();
      this.#rememberedCharacters = 0;
    }
    this.#remembered.set(key, decision);
    this.#rememberedCharacters += key.length;
    return decision;
  }
}
