import { createHash } from "node:crypto";
import type { Context, DetailedError, EntityJson } from "@cedar-policy/cedar-wasm/nodejs";
import { withCedar } from "./cedar.js";
import { asksAboutOthers, attributesRead } from "./expression.js";
import { type Facts, type Field, findMismatch, pickFacts } from "./facts.js";
import { type Rule, textsById } from "./rules.js";
import type { ActionShape, Schema } from "./schema.js";

export interface Question {
  /** Its parents are `Role::"…"`, one for each role. */
  readonly principal: { readonly type: "Agent" | "Person"; readonly name: string; readonly roles: readonly string[] };
  readonly action: string;
  /** No id reaches Cedar, so that equal requests recur. */
  readonly resource: { readonly type: string; readonly attrs: Facts };
  readonly context: Facts;
}

export interface Decision {
  readonly decision: "allow" | "deny";
  /** The sorted `@id`s of the deciding rules, or `default-deny` or `policy-error` alone. */
  readonly reasons: readonly string[];
  readonly errors: readonly string[];
}

export function policyError(errors: readonly string[]): Decision {
  return decided("deny", ["policy-error"], errors);
}

/** Frozen, because one decision is handed to every caller who asks the same. */
function decided(decision: Decision["decision"], reasons: string[], errors: readonly string[] = []): Decision {
  return Object.freeze({ decision, reasons: Object.freeze(reasons), errors: Object.freeze(errors) });
}

/**
 * The rules that can apply to one action. Most of Cedar's time goes into passing data in, so it is given only these
 * rules and the facts that they read. It is given no schema: `findMismatch` checks the whole request first instead.
 */
export class ActionPolicy {
  readonly shape: ActionShape;
  readonly rules: readonly Rule[];
  readonly #contextRead: readonly Field[];
  readonly #attributesRead: ReadonlyMap<string, readonly Field[]>;
  readonly #actionEntities: readonly EntityJson[];
  #name: string | undefined;

  /** `groups` has the groups of every action and action group in the schema. */
  constructor(shape: ActionShape, rules: readonly Rule[], groups: Schema["groups"]) {
    this.shape = shape;
    this.rules = rules;
    const conditions = rules.flatMap((rule) => rule.conditions);
    const actions = conditions.some(asksAboutOthers) ? [...groups] : [[shape.name, shape.groups] as const];
    this.#actionEntities = actions.map(([name, parents]) => entity("Action", name, "Action", parents));
    const { names, wholeContext } = attributesRead(conditions);
    const read = (fields: readonly Field[]): Field[] => fields.filter((field) => names.has(field.name));
    this.#contextRead = wholeContext ? shape.context : read(shape.context);
    this.#attributesRead = new Map([...shape.resources].map(([type, fields]) => [type, read(fields)]));
  }

  /** Why the request does not fit the schema, if it does not. One that fits holds nothing that makes Cedar throw. */
  findMismatch({ principal, action, resource, context }: Question): string | undefined {
    const attributes = this.shape.resources.get(resource.type);
    if (!attributes) return `${action} does not apply to the resource type ${resource.type}`;
    if (!this.shape.principalTypes.includes(principal.type)) return `${action} does not apply to ${principal.type}`;
    if (!principal.name.isWellFormed() || !principal.roles.every((role) => role.isWellFormed())) {
      return "the principal's name or roles are not valid Unicode";
    }
    const inResource = findMismatch(attributes, resource.attrs);
    if (inResource !== undefined) return `resource${inResource}`;
    const inContext = findMismatch(this.shape.context, context);
    return inContext === undefined ? undefined : `context${inContext}`;
  }

  /** The request that Cedar is given: without the facts that none of these rules reads. */
  narrow({ principal: { type, name, roles }, action, resource, context }: Question): Question {
    const attrs = pickFacts(this.#attributesRead.get(resource.type) ?? [], resource.attrs);
    return {
      principal: { type, name, roles },
      action,
      resource: { type: resource.type, attrs },
      context: pickFacts(this.#contextRead, context),
    };
  }

  evaluate(question: Question): Decision {
    const principal = entity(question.principal.type, question.principal.name, "Role", question.principal.roles);
    const resource = { ...entity(question.resource.type, "", "", []), attrs: question.resource.attrs as Context };
    // Named by content, so that loading a bundle again does not leave another copy inside Cedar.
    this.#name ??= createHash("sha256")
      .update(JSON.stringify(textsById(this.rules)))
      .digest("hex");
    const name = this.#name;
    const answer = withCedar(({ cedar, preparsed }) => {
      if (!preparsed.has(name)) {
        const parsed = cedar.preparsePolicySet(name, { staticPolicies: textsById(this.rules) });
        if (parsed.type === "failure") return parsed;
        preparsed.add(name);
      }
      return cedar.statefulIsAuthorized({
        principal: principal.uid,
        action: { type: "Action", id: question.action },
        resource: resource.uid,
        context: question.context as Context,
        preparsedPolicySetId: name,
        entities: [principal, resource, ...this.#actionEntities],
      });
    });
    if (answer.type === "failure") return policyError(messagesOf(answer.errors));
    const { decision, diagnostics } = answer.response;
    // Cedar skips a rule that fails, so a failing `forbid` would otherwise allow.
    if (diagnostics.errors.length > 0) {
      return policyError(diagnostics.errors.map(({ policyId, error }) => `${policyId}: ${error.message}`).sort());
    }
    return decided(decision, diagnostics.reason.length > 0 ? diagnostics.reason.sort() : ["default-deny"]);
  }
}

function entity(type: string, id: string, parentType: string, parents: readonly string[]): EntityJson {
  return { uid: { type, id }, attrs: {}, parents: parents.map((parent) => ({ type: parentType, id: parent })) };
}

function messagesOf(errors: readonly DetailedError[]): string[] {
  return errors.map((error) => error.message);
}
