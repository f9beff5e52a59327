import { REDACTED } from "./spans.js";

/** Far deeper than any request or scan. What lies below is not read, and so is not kept. */
const MAX_DEPTH = 256;

/** The key given for a string that is itself a key. */
export const AS_KEY = "";

/**
 * Passes each string of a JSON value, keys too, through `change`, with the key that it or its array stands under.
 * Whatever is unchanged is shared with the original, so a walk that only looks allocates next to nothing.
 */
export function mapStrings(
  value: unknown,
  change: (text: string, key: string) => string,
  key = "text",
  depth = 0,
): unknown {
  if (typeof value === "string") return change(value, key);
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_DEPTH) return REDACTED;

  if (Array.isArray(value)) {
    let copy: unknown[] | undefined;
    for (let index = 0; index < value.length; index += 1) {
      const item = mapStrings(value[index], change, key, depth + 1);
      if (Object.is(item, value[index])) continue;
      copy ??= [...value];
      copy[index] = item;
    }
    return copy ?? value;
  }

  const record = value as Record<string, unknown>;
  const names = Object.keys(record);
  let entries: [string, unknown][] | undefined;
  for (let index = 0; index < names.length; index += 1) {
    const name = names[index] as string;
    const newName = change(name, AS_KEY);
    const member = mapStrings(record[name], change, name, depth + 1);
    if (newName === name && Object.is(member, record[name])) continue;
    entries ??= Object.entries(record);
    entries[index] = [newName, member];
  }
  return entries ? Object.fromEntries(entries) : value;
}
