// Where paths meet, a value can be whatever it was on either.
import { blurAny, choiceOf, uniteReasons, uniteTaints } from "./blur.js";
import {
  type Cell,
  type Facts,
  isString,
  NONE,
  NOTHING,
  type Option,
  oneOf,
  type Part,
  type Parts,
  type Reason,
  type Slot,
  type Unknown,
  type Value,
} from "./value.js";

const MAX_OPTIONS = 48;

function isSameHole(a: Unknown, b: Unknown): boolean {
  const isSameKind =
    a.type === b.type && a.library === b.library && a.isGuess === b.isGuess && a.instanceOf === b.instanceOf;
  return (
    isSameKind &&
    a.characters === b.characters &&
    a.marks.length === b.marks.length &&
    a.marks.every((mark) => b.marks.includes(mark))
  );
}

export function isSamePart(a: Part, b: Part | undefined): boolean {
  if (a === b) return true;
  if (typeof a === "string" || typeof b !== "object") return false;
  if (a.kind === "unknown")
    return b.kind === "unknown" && isSameHole(a, b) && uniteTaints(a.taints, b.taints).length === b.taints.length;
  const isComparable =
    b.kind === "choice" && a.repeats && b.repeats && a.depth <= 3 && a.options.length === b.options.length;
  return isComparable && a.options.every((parts, index) => isSameParts(parts, b.options[index] ?? NONE));
}

export function isSameParts(a: Parts, b: Parts): boolean {
  return a.length === b.length && a.every((part, index) => isSamePart(part, b[index]));
}

function mergeHoles(a: Unknown, b: Unknown): Unknown {
  const taints = uniteTaints(a.taints, b.taints);
  const checks = uniteReasons(a.checks, b.checks);
  const identity = a.identity === b.identity ? a.identity : undefined;
  const isUnchanged = taints === a.taints && checks === a.checks && identity === a.identity && !a.facts;
  return isUnchanged
    ? a
    : { ...(a.taints.length > 0 ? a : b), taints, checks, identity, facts: joinFacts(a.facts, b.facts) };
}

/** One option that stands for both, if they have the same shape. */
function merge(a: Option, b: Option): Option | undefined {
  if (a.kind === "constant" && b.kind === "constant") {
    if (!Object.is(a.value, b.value) || a.isCharacter !== b.isCharacter) return undefined;
    return a.facts ? { ...a, facts: joinFacts(a.facts, b.facts) } : a;
  }
  if (a.kind === "unknown" && b.kind === "unknown") return isSameHole(a, b) ? mergeHoles(a, b) : undefined;
  if (a.kind === "text" && b.kind === "text") {
    if (a.library !== b.library || !isSameParts(b.parts, a.parts)) return undefined;
    const parts = a.parts.map((part, index) => {
      const other = b.parts[index];
      return typeof part === "object" &&
        part.kind === "unknown" &&
        typeof other === "object" &&
        other.kind === "unknown"
        ? mergeHoles(part, other)
        : part;
    });
    return { ...a, parts };
  }
  if (a.kind === "function" && b.kind === "function")
    return a.fn !== b.fn ? undefined : a.frame === b.frame ? a : { kind: "function", fn: a.fn };
  if (a.kind === "pattern" && b.kind === "pattern") return a.source === b.source && a.flags === b.flags ? a : undefined;
  if (a.kind === "class" && b.kind === "class") return a.cls === b.cls ? a : undefined;
  if (a.kind === "module" && b.kind === "module") return a.module === b.module ? a : undefined;
  return a.kind === "package" && b.kind === "package" && a.name === b.name ? a : undefined;
}

/** The options without repeats. Too many strings are packed into one text. */
export function simplify(options: readonly Option[], reasons: readonly Reason[] = NONE): readonly Option[] {
  if (options.length < 2) return options;
  const distinct = [...new Set(options)];
  if (distinct.length > 4 * MAX_OPTIONS) return pack(distinct, reasons);
  const merged: Option[] = [];
  for (const option of distinct) {
    const isAbsorbed = merged.some((known, index) => {
      const both = merge(known, option);
      if (both) merged[index] = both;
      return both;
    });
    if (!isAbsorbed) merged.push(option);
  }
  return merged.length > MAX_OPTIONS ? pack(merged, reasons) : merged;
}

function pack(options: readonly Option[], reasons: readonly Reason[]): readonly Option[] {
  const holes = options.filter((option): option is Unknown => option.kind === "unknown");
  const firstHole = options
    .flatMap((option) => (option.kind === "text" ? option.parts : []))
    .find((part) => typeof part !== "string");
  const at = reasons[0]?.at ?? holes[0]?.at ?? (firstHole?.kind === "choice" ? firstHole.blurred : firstHole)?.at;
  if (!at) return options;
  const texts = options.flatMap((option): Parts[] => {
    if (!isString(option) || option.kind === "unknown") return [];
    return option.kind === "text"
      ? [option.parts]
      : option.kind === "constant" && !option.isCharacter
        ? [[String(option.value)]]
        : [];
  });
  const others = options.filter(
    (option) => option.kind !== "unknown" && (!isString(option) || (option.kind === "constant" && option.isCharacter)),
  );
  const packedTexts: Option[] = texts.length > 0 ? [{ kind: "text", parts: [choiceOf(texts, false, at)] }] : [];
  const packedHoles: Option[] =
    holes.length > 8
      ? [
          {
            ...blurAny(
              holes.map((hole) => [hole]),
              at,
            ),
            type: "any",
          },
        ]
      : holes;
  return [...packedTexts, ...packedHoles, ...others];
}

export function join(a: Value, b: Value): Value {
  if (a === b || b.options.length === 0) return a;
  if (a.options.length === 0) return b;
  const reasons = uniteReasons(a.reasons, b.reasons);
  const options = simplify([...a.options, ...b.options], reasons);
  return a.id === b.id ? { ...a, options, reasons } : oneOf(options, reasons);
}

/** Any one of the values. It has an id of its own, because which one it is may differ from one time to the next. */
export function anyOf(values: readonly Value[]): Value {
  const reasons = values.reduce<readonly Reason[]>(
    (all, value) => (all.length < 24 ? uniteReasons(all, value.reasons) : all),
    NONE,
  );
  return oneOf(
    simplify(
      values.flatMap(({ options }) => options),
      reasons,
    ),
    reasons,
  );
}

/** What is known on both of two paths. */
export function joinFacts(a: Facts | undefined, b: Facts | undefined): Facts | undefined {
  if (a === b || !a || !b) return a && b;
  const both = new Map<number, Value>();
  for (const [id, value] of a) {
    const other = b.get(id);
    if (other) both.set(id, join(value, other));
  }
  return both;
}

/** `combine` merges what both cells hold in the same place. */
export function joinCells(a: Cell, b: Cell, combine = join): Cell {
  if (a === b) return a;
  const shared = Math.min(a.items.length, b.items.length);
  const slots = new Map<string, Slot>();
  for (const [name, slot] of [...a.slots, ...b.slots]) {
    const [left, right] = [a.slots.get(name), b.slots.get(name)];
    const value = combine(left?.value ?? a.rest, right?.value ?? b.rest);
    slots.set(name, { key: slot.key, value, isCertain: left?.isCertain === true && right?.isCertain === true });
  }
  const tail = (cell: Cell): Value =>
    cell.items.length > shared ? anyOf([...cell.items.slice(shared), cell.rest]) : cell.rest;
  return {
    ...a,
    items: a.items.slice(0, shared).map((item, index) => combine(item, b.items[index] ?? NOTHING)),
    slots,
    rest: combine(tail(a), tail(b)),
    restKeys: combine(a.restKeys, b.restKeys),
    exposure:
      a.exposure === undefined || b.exposure === undefined
        ? (a.exposure ?? b.exposure)
        : Math.min(a.exposure, b.exposure),
    escaped: a.escaped && b.escaped ? mergeHoles(a.escaped, b.escaped) : (a.escaped ?? b.escaped),
  };
}

/** Whether `wide` already allows all that `narrow` does. */
export function covers(wide: Value, narrow: Value): boolean {
  return narrow.options.every((option) => wide.options.some((known) => coversOption(known, option)));
}

function coversOption(wide: Option, narrow: Option): boolean {
  if (wide === narrow) return true;
  if (wide.kind === "text" && narrow.kind === "text")
    return wide.library === narrow.library && isSameParts(narrow.parts, wide.parts);
  if (wide.kind === "unknown" && narrow.kind === "unknown") return isSamePart(narrow, wide);
  return merge(wide, narrow) !== undefined && (wide.kind !== "function" || !wide.frame);
}
