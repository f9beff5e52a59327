// Building strings whose shape is partly known.
import type { Dialect, Span } from "../ir/ir.js";
import { blur, blurAny, choiceOf, isFixed, uniteReasons, uniteTaints } from "./blur.js";
import { anyOf, simplify } from "./join.js";
import {
  type Constant,
  contentsOf,
  NONE,
  type Option,
  oneOf,
  type Part,
  type Parts,
  type Reason,
  type Taint,
  type Unknown,
  unknownOption,
  type Value,
} from "./value.js";

const MAX_PRODUCT = 16;
const MAX_PARTS = 200;
const MAX_LITERAL = 20_000;
const PLAIN: readonly Option["kind"][] = ["constant", "text", "unknown", "pattern"];

function constantText({ value }: Constant, dialect: Dialect): string {
  if (dialect.family !== "python" || typeof value === "string" || typeof value === "number") return String(value);
  return value === true ? "True" : value === false ? "False" : "None";
}

/** Every taint in a value whose objects are frozen. */
export function taintsOf(value: Value): readonly Taint[] {
  return holesOf(value).reduce<readonly Taint[]>((taints, hole) => uniteTaints(taints, hole.taints), NONE);
}

/** Every unknown in a value whose objects are frozen. */
export function holesOf(value: Value): Unknown[] {
  const holes: Unknown[] = [];
  const options = new Set(value.options);
  for (const option of options) {
    if (option.kind === "unknown") holes.push(option);
    else if (option.kind === "text") {
      for (const part of option.parts)
        if (typeof part !== "string") holes.push(part.kind === "choice" ? part.blurred : part);
    } else if (option.kind === "frozen") {
      if (option.cell.escaped) holes.push(option.cell.escaped);
      for (const inner of [...contentsOf(option.cell), option.cell.restKeys])
        for (const held of inner.options) options.add(held);
    }
  }
  return holes;
}

/** Whether it may be a string that was put together from something other than literals and numbers. */
export function isBuilt({ options }: Value, libraries: readonly string[] = NONE): boolean {
  const texts = options.filter(
    (option) => option.kind === "text" && (!option.library || libraries.includes(option.library)),
  );
  return holesOf(oneOf(texts)).some((hole) => !isFixed(hole) && hole.type !== "number" && hole.type !== "boolean");
}

/** Whether reading or printing the value, whose objects must be frozen, may run a function of the tree. */
export function mayRunCode(value: Value): boolean {
  const options = new Set(value.options);
  for (const option of options) {
    if (option.kind === "frozen" ? option.cell.shape === "instance" : !PLAIN.includes(option.kind)) return true;
    if (option.kind === "frozen")
      for (const inner of contentsOf(option.cell)) for (const held of inner.options) options.add(held);
  }
  return false;
}

/** The texts that a value turns into. Its objects must be frozen. */
export function textsOf(value: Value, at: Span): Parts[] {
  return value.options.flatMap((option): Parts[] => {
    if (option.kind === "constant") return [[constantText(option, at.fn.module.dialect)]];
    if (option.kind === "text") return [option.parts];
    if (option.kind === "unknown") return [[value.options.length === 1 ? { ...option, identity: value.id } : option]];
    if (option.kind === "frozen" && option.cell.shape === "builder") {
      const { items, escaped } = option.cell;
      return [...textsOf(anyOf(items), at), ...(escaped ? [[escaped]] : [])];
    }
    const inner = oneOf([option]);
    const marks = !mayRunCode(inner) && holesOf(inner).every(isFixed) ? (["fixed"] as const) : NONE;
    return [[unknownOption("an object turned into text", at, { type: "string", marks, taints: taintsOf(inner) })]];
  });
}

export function append(left: Parts, given: Parts, at: Span): Parts {
  // A normalised path with something before it is no longer one.
  const isStamp = (part: Part): boolean =>
    typeof part === "object" && part.kind === "unknown" && part.marks.includes("normalized");
  const right = left.length > 0 && given.some(isStamp) ? given.filter((part) => !isStamp(part)) : given;
  const [last, first] = [left.at(-1), right[0]];
  const parts =
    typeof last === "string" && typeof first === "string"
      ? [...left.slice(0, -1), last + first, ...right.slice(1)]
      : [...left, ...right];
  const isTooLong =
    parts.length > MAX_PARTS || parts.some((part) => typeof part === "string" && part.length > MAX_LITERAL);
  return isTooLong ? [blur(["", ...parts], at)] : parts.filter((part) => part !== "");
}

export function textOption(parts: Parts, library?: string): Option {
  const [first = ""] = parts;
  if (library || parts.length > 1) return { kind: "text", parts, library };
  if (typeof first === "string") return { kind: "constant", value: first };
  if (first.kind === "choice" || first.type === "number" || first.type === "boolean") return { kind: "text", parts };
  return { ...first, type: "string", library: undefined, instanceOf: undefined, facts: undefined };
}

export function textValue(texts: readonly Parts[], reasons: readonly Reason[] = NONE, library?: string): Value {
  return oneOf(
    simplify(
      texts.map((parts) => textOption(parts, library)),
      reasons,
    ),
    reasons,
  );
}

/** Each of `lefts` followed by each of `rights`. */
export function product(lefts: readonly Parts[], rights: readonly Parts[], at: Span): Parts[] {
  const packed = (texts: readonly Parts[]): readonly Parts[] =>
    texts.length > 1 ? [[choiceOf(texts, false, at)]] : texts;
  const isLarge = lefts.length * rights.length > MAX_PRODUCT;
  const [heads, tails] = isLarge ? [packed(lefts), packed(rights)] : [lefts, rights];
  return heads.flatMap((head) => tails.map((tail) => append(head, tail, at)));
}

export function reasonsOf(values: readonly Value[]): readonly Reason[] {
  return values.reduce<readonly Reason[]>((reasons, value) => uniteReasons(reasons, value.reasons), NONE);
}

/** The values, whose objects must be frozen, as one string. */
export function concatenate(values: readonly Value[], at: Span): Value {
  const texts = values.reduce<Parts[]>((lefts, value) => product(lefts, textsOf(value, at), at), [[]]);
  const built = values.flatMap(({ options }) =>
    options.flatMap((option) => (option.kind === "frozen" && option.cell.shape === "builder" ? option.cell.items : [])),
  );
  return textValue(texts, reasonsOf([...values, ...built]));
}

/** The value as one unknown string. */
export function blurValue(value: Value, at: Span): Unknown {
  return blurAny(textsOf(value, at), at);
}

/** The taints of something that is made from a value, and is no part of it. */
export function derived(taints: readonly Taint[]): readonly Taint[] {
  return taints.some(({ isHeld }) => isHeld) ? taints.map(({ origin, trail }) => ({ origin, trail })) : taints;
}

/** Some of the characters of a text, in any order. That undoes every escaping that depends on their order. */
export function pieceOf(hole: Unknown, staysFixed: boolean): Unknown {
  const marks = hole.marks.filter((mark) => mark === "fixed" && staysFixed);
  return {
    ...hole,
    type: "string",
    marks,
    taints: derived(hole.taints),
    identity: undefined,
    library: undefined,
    instanceOf: undefined,
    facts: undefined,
  };
}

/** Changes each unknown that stands in the value itself or in its texts. */
export function mapHoles(value: Value, change: (hole: Unknown) => Unknown): Value {
  const changePart = (part: Part): Part => (typeof part !== "string" && part.kind === "unknown" ? change(part) : part);
  const options = value.options.map((option) => {
    if (option.kind === "unknown") return change(option);
    return option.kind === "text" ? { ...option, parts: option.parts.map(changePart) } : option;
  });
  return { ...value, options };
}

/** Notes a step on the trail of each taint. */
export function withHop(value: Value, at: Span, note: string): Value {
  if (
    value.options.every((option) => option.kind !== "text" && (option.kind !== "unknown" || option.taints.length === 0))
  )
    return value;
  return mapHoles(value, (hole) => {
    if (hole.taints.length === 0) return hole;
    return {
      ...hole,
      taints: hole.taints.map((taint) => ({ ...taint, trail: { at, note, previous: taint.trail } })),
    };
  });
}

export function withReason(value: Value, reason: Reason): Value {
  return { ...value, reasons: uniteReasons(value.reasons, [reason]) };
}
