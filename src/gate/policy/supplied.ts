// What the gate can tell a policy. The schema that ships with this release is the full list.
import { join } from "node:path";
import { readInputText } from "../../files.js";
import { SCHEMA_FILE } from "../../policy/bundle.js";
import { type Problem, problemAt } from "../../policy/errors.js";
import { type FactTypes, factTypes } from "../../policy/overview.js";
import type { PolicySet } from "../../policy/policy-set.js";
import { type ActionShape, parseSchema } from "../../policy/schema.js";
import { DEFAULT_POLICIES } from "../furnish.js";

export type Supplied = ReadonlyMap<string, ActionShape>;

let supplied: Supplied | undefined;

export async function suppliedFacts(): Promise<Supplied> {
  supplied ??= parseSchema(await readInputText(join(DEFAULT_POLICIES, SCHEMA_FILE))).actions;
  return supplied;
}

/** Whatever a schema expects that the gate would not give it. It may declare less, as an older one does. */
export function findUnsupplied(policies: PolicySet, supplied: Supplied): Problem[] {
  const problems = new Map<string, Problem>();
  const report = (name: string, message: string): void => {
    const text = policies.bundle.schema;
    problems.set(message, problemAt({ name: SCHEMA_FILE, text }, offsetOf(name, text), message));
  };
  const compare = (owner: string, declared: FactTypes, given: FactTypes): void => {
    for (const [path, type] of Object.entries(declared)) {
      const name = path.split(".").at(-1) ?? path;
      if (!Object.hasOwn(given, path)) report(name, `the gate supplies no fact \`${path}\` ${owner}; remove it`);
      else if (given[path] !== type)
        report(name, `the gate supplies \`${path}\` ${owner} as ${given[path]}, not ${type}; declare it so`);
    }
  };

  for (const [action, { shape }] of policies.actions) {
    const given = supplied.get(action);
    if (!given) {
      report(action, `this findgate has no action \`${action}\`; remove it, or upgrade findgate`);
      continue;
    }
    compare(`in the context of ${action}`, factTypes(shape.context), factTypes(given.context));
    for (const [type, attributes] of given.resources) {
      const declared = shape.resources.get(type);
      if (declared) compare(`about a ${type}`, factTypes(declared), factTypes(attributes));
      else report(action, `the resource of \`${action}\` is a ${type}; declare it so`);
    }
  }
  return [...problems.values()];
}

/** Cedar keeps no places for a schema's parts, so this is where the name first stands outside a comment. */
function offsetOf(name: string, schema: string): number {
  return [...schema.matchAll(/\/\/.*|\w+/g)].find(([word]) => word === name)?.index ?? 0;
}
