import { isRecord } from "../record.js";

export type Value = string | number | boolean | readonly Value[] | { readonly [name: string]: Value };
export type Facts = Readonly<Record<string, Value>>;

/** The part of Cedar's type system that facts use. It has no entities or extensions, so data can never pose as one. */
export type FactType =
  | { readonly kind: "Bool" | "Long" | "String" }
  | { readonly kind: "Set"; readonly element: FactType }
  | { readonly kind: "Record"; readonly fields: readonly Field[] };

export interface Field {
  readonly name: string;
  readonly type: FactType;
  readonly required: boolean;
}

/** The type as a schema spells it. */
export function typeName(type: FactType): string {
  if (type.kind === "Set") return `Set<${typeName(type.element)}>`;
  if (type.kind !== "Record") return type.kind;
  return `{ ${type.fields.map((field) => `${field.name}: ${typeName(field.type)}`).join(", ")} }`;
}

/** Only the declared facts, in the order of their declaration. */
export function pickFacts(fields: readonly Field[], facts: Facts): Facts {
  const picked: Record<string, Value> = {};
  for (const { name, type } of fields) {
    const value = factOf(facts, name);
    if (value !== undefined) picked[name] = pickValue(type, value);
  }
  return picked;
}

function pickValue(type: FactType, value: Value): Value {
  if (type.kind === "Record" && isRecord(value)) return pickFacts(type.fields, value as Facts);
  if (type.kind === "Set" && Array.isArray(value)) return value.map((element) => pickValue(type.element, element));
  return value;
}

function factOf<T>(facts: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(facts, name) ? facts[name] : undefined;
}

/** How `facts` departs from its declaration, as text that follows the record's name, or nothing if it conforms. */
export function findMismatch(fields: readonly Field[], facts: unknown): string | undefined {
  if (!isRecord(facts)) return " is not a record";
  let declared = 0;
  for (const { name, type, required } of fields) {
    const value = factOf(facts, name);
    if (value === undefined) {
      if (required) return `.${name} is missing`;
      continue;
    }
    const mismatch = valueMismatch(type, value);
    if (mismatch !== undefined) return `.${name}${mismatch}`;
    declared += 1;
  }
  return declared === Object.keys(facts).length ? undefined : " has a fact that the schema does not declare";
}

export function valueMismatch(type: FactType, value: unknown): string | undefined {
  switch (type.kind) {
    case "Bool":
      return typeof value === "boolean" ? undefined : " is not a Bool";
    case "Long":
      return Number.isSafeInteger(value) ? undefined : " is not a Long";
    case "String":
      return typeof value === "string" && value.isWellFormed() ? undefined : " is not a String of valid Unicode";
    case "Record":
      return findMismatch(type.fields, value);
    case "Set":
      if (!Array.isArray(value)) return " is not a Set";
      for (const element of value) {
        const mismatch = valueMismatch(type.element, element);
        if (mismatch !== undefined) return `[]${mismatch}`;
      }
      return undefined;
  }
}
