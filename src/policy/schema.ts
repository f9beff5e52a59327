import type { NamespaceDefinition } from "@cedar-policy/cedar-wasm/nodejs";
import { type PolicyFile, SCHEMA_FILE } from "./bundle.js";
import { cedarProblem, withCedar } from "./cedar.js";
import { invalidPolicies, PolicyError, problemAt } from "./errors.js";
import type { FactType, Field } from "./facts.js";

/** What the schema declares about one action. */
export interface ActionShape {
  readonly name: string;
  /** Every action group that holds it, directly or not. */
  readonly groups: readonly string[];
  readonly principalTypes: readonly string[];
  /** The attributes of each resource type that it applies to. */
  readonly resources: ReadonlyMap<string, readonly Field[]>;
  readonly context: readonly Field[];
}

export interface Schema {
  /** The actions that a request can name; action groups are left out. */
  readonly actions: ReadonlyMap<string, ActionShape>;
  /** For each action and action group, every group that holds it. */
  readonly groups: ReadonlyMap<string, readonly string[]>;
}

/** A type as Cedar's JSON schema format gives it. */
interface Declared {
  readonly type: string;
  readonly element?: Declared;
  readonly attributes?: Readonly<Record<string, Declared>>;
  readonly required?: boolean;
}

const MAX_TYPE_DEPTH = 8;
const MAX_ACTIONS = 1000;
/** Counted for each action anew. Named types can nest, so a short schema could otherwise spell out billions. */
const MAX_FACTS = 100_000;

export function parseSchema(text: string): Schema {
  const file = { name: SCHEMA_FILE, text };
  const namespaces = parseNamespaces(file);
  const named = Object.keys(namespaces).find((name) => name !== "");
  if (named !== undefined) throw unsupported(file, named, "is a namespace, and the gate's requests use none");
  return new SchemaReader(file, namespaces[""] ?? { entityTypes: {}, actions: {} }).read();
}

function parseNamespaces(file: PolicyFile): Record<string, NamespaceDefinition<string>> {
  const answer = parseWithCedar(file);
  if (answer.type === "success") return answer.json;
  throw invalidPolicies(answer.errors.map((error) => cedarProblem(file, error)));
}

function parseWithCedar(file: PolicyFile) {
  try {
    return withCedar(({ cedar }) => cedar.schemaToJsonWithResolvedTypes(file.text));
  } catch {
    throw invalidPolicies([problemAt(file, 0, "the schema is nested too deeply for Cedar; flatten its types")]);
  }
}

function unsupported(file: PolicyFile, name: string, why: string): PolicyError {
  return invalidPolicies([problemAt(file, Math.max(0, file.text.indexOf(name)), `\`${name}\` ${why}; remove it`)]);
}

function tooLarge(limit: string): PolicyError {
  return new PolicyError("policies-too-large", `${SCHEMA_FILE} declares more than the limit of ${limit}. Remove some.`);
}

class SchemaReader {
  readonly #file: PolicyFile;
  readonly #declared: NamespaceDefinition<string>;
  readonly #commonTypes: ReadonlyMap<string, Declared>;
  #facts = 0;

  constructor(file: PolicyFile, declared: NamespaceDefinition<string>) {
    this.#file = file;
    this.#declared = declared;
    this.#commonTypes = new Map(Object.entries(declared.commonTypes ?? {}));
  }

  read(): Schema {
    if (Object.keys(this.#declared.actions).length > MAX_ACTIONS) throw tooLarge(`${MAX_ACTIONS} actions`);
    const groups = new Map(Object.keys(this.#declared.actions).map((name) => [name, this.#groups(name)]));
    return { actions: this.#actions(), groups };
  }

  #actions(): Map<string, ActionShape> {
    const shapes = new Map<string, ActionShape>();
    for (const [name, { appliesTo }] of Object.entries(this.#declared.actions)) {
      if (!appliesTo?.principalTypes.length) continue;
      const { principalTypes, resourceTypes, context } = appliesTo;
      const [attribute] = [...principalTypes, "Role"].flatMap((type) => this.#attributes(type));
      if (attribute)
        throw unsupported(this.#file, attribute.name, "is an attribute, and principals and roles have none");
      const resources = new Map(resourceTypes.map((type) => [type, this.#attributes(type)]));
      shapes.set(name, { name, groups: this.#groups(name), principalTypes, resources, context: this.#fields(context) });
    }
    return shapes;
  }

  #groups(action: string): string[] {
    const found = new Set([action]);
    for (const member of found) for (const { id } of this.#declared.actions[member]?.memberOf ?? []) found.add(id);
    return [...found].slice(1);
  }

  #attributes(entityType: string): readonly Field[] {
    const entity = this.#declared.entityTypes[entityType];
    return this.#fields(entity && "shape" in entity ? entity.shape : undefined);
  }

  #fields(record: Declared | undefined, depth = 0): readonly Field[] {
    if (record === undefined) return [];
    return Object.entries(this.#resolve(record).attributes ?? {}).map(([name, declared]) => {
      if (++this.#facts > MAX_FACTS) throw tooLarge(`${MAX_FACTS} facts`);
      // Cedar reads `__entity` and `__extn` in data as escapes, and a dot would make a fact's path ambiguous.
      if (!/^[A-Za-z]\w*$/.test(name)) throw unsupported(this.#file, name, "is not a plain name, as every fact has");
      const type = this.#type(name, declared, depth);
      return { name, type, required: declared.required !== false };
    });
  }

  #type(fact: string, declared: Declared, depth: number): FactType {
    if (depth > MAX_TYPE_DEPTH) throw unsupported(this.#file, fact, `is nested more than ${MAX_TYPE_DEPTH} deep`);
    const resolved = this.#resolve(declared);
    const kind = resolved.type.replace("__cedar::", "");
    if (kind === "Bool" || kind === "Long" || kind === "String") return { kind };
    if (kind === "Record") return { kind, fields: this.#fields(resolved, depth + 1) };
    if (resolved.element) return { kind: "Set", element: this.#type(fact, resolved.element, depth + 1) };
    throw unsupported(this.#file, fact, "has a type that no fact has (they are Bool, Long, String, sets and records)");
  }

  #resolve(declared: Declared, steps = 0): Declared {
    if (steps > this.#commonTypes.size) throw unsupported(this.#file, declared.type, "is part of a cycle of types");
    const common = this.#commonTypes.get(declared.type);
    return common ? this.#resolve(common, steps + 1) : declared;
  }
}
