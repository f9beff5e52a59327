import { isRecord } from "../../record.js";
import { truncate } from "../../text.js";

export interface Difference {
  /** Such as `.context.citations` or `[2]`; empty if the values differ as wholes. */
  readonly path: string;
  readonly recorded: unknown;
  readonly derived: unknown;
}

/** The first place where two JSON values differ. As in JSON, order of keys is nothing, and neither is `undefined`. */
export function firstDifference(recorded: unknown, derived: unknown): Difference | undefined {
  if (recorded === derived) return undefined;
  if (Array.isArray(recorded) && Array.isArray(derived)) {
    for (let index = 0; index < Math.max(recorded.length, derived.length); index++) {
      const inner = firstDifference(recorded[index], derived[index]);
      if (inner) return { ...inner, path: `[${index}]${inner.path}` };
    }
    return undefined;
  }
  if (!isRecord(recorded) || !isRecord(derived)) return { path: "", recorded, derived };
  for (const key of Object.keys(recorded)) {
    const inner = firstDifference(recorded[key], Object.hasOwn(derived, key) ? derived[key] : undefined);
    if (inner) return { ...inner, path: `.${key}${inner.path}` };
  }
  const absent = Object.keys(derived).find((key) => derived[key] !== undefined && !Object.hasOwn(recorded, key));
  return absent === undefined ? undefined : { path: `.${absent}`, recorded: undefined, derived: derived[absent] };
}

/** `facts.context.citations is 1, where replay gives 0` */
export function describeDifference(name: string, { path, recorded, derived }: Difference, by = "replay"): string {
  return `${truncate(`${name}${path}`, 200)} is ${show(recorded)}, where ${by} gives ${show(derived)}`;
}

function show(value: unknown): string {
  return value === undefined ? "nothing" : truncate(JSON.stringify(value), 120);
}
