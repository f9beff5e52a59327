// Real logs often break the schema, so every property is read as "of this type, or as good as absent".
import { isRecord } from "../json.js";

export type Node = Readonly<Record<string, unknown>>;

const NOTHING: Node = Object.freeze({});

export function node(value: unknown): Node {
  return isRecord(value) ? value : NOTHING;
}

/** An array's items. A lone value where an array belongs counts as its one item. */
export function items(value: unknown): readonly unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null ? [] : [value];
}

export function nodes(value: unknown): Node[] {
  return items(value).map(node);
}

/** Text that is not blank. A number counts, since tools write ids and versions as numbers. */
export function text(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && /\S/.test(value) ? value.toWellFormed() : undefined;
}

/** A safe integer of at least `minimum`, also when written as a string. */
export function integer(value: unknown, minimum: number): number | undefined {
  const number = typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value;
  return typeof number === "number" && Number.isSafeInteger(number) && number >= minimum ? number : undefined;
}

/** The item that a SARIF index points at. The index -1 means "none". */
export function itemAt<T>(list: readonly T[], index: unknown): T | undefined {
  const position = integer(index, 0);
  return position === undefined ? undefined : list[position];
}

/** A member of a SARIF dictionary, whose key is the tool's text and may be `constructor`. */
export function member(dictionary: unknown, key: string): unknown {
  return isRecord(dictionary) && Object.hasOwn(dictionary, key) ? dictionary[key] : undefined;
}
