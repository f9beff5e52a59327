// Forgetting a text's shape, while keeping its characters and its taint.
import type { Span } from "../ir/ir.js";
import { isSameSpan } from "../ir/walk.js";
import { charactersOf } from "./characters.js";
import {
  type Choice,
  NONE,
  type Part,
  type Parts,
  type Reason,
  type Taint,
  type Unknown,
  unknownOption,
} from "./value.js";

const MAX_TAINTS = 16;
const MAX_REASONS = 32;
const MAX_CHOICE_DEPTH = 12;

/** Past the limit, sources are kept before the rest. Taint only finds chains, so dropping some cannot fake a proof. */
export function uniteTaints(a: readonly Taint[], b: readonly Taint[]): readonly Taint[] {
  if (a === b || b.length === 0) return a;
  const added = b.filter((taint) => !a.some(({ origin }) => origin === taint.origin));
  if (added.length === 0) return a;
  const all = [...a, ...added];
  if (all.length <= MAX_TAINTS) return all;
  return all
    .sort((x, y) => Number(y.origin.kind === "source") - Number(x.origin.kind === "source"))
    .slice(0, MAX_TAINTS);
}

export function uniteReasons(a: readonly Reason[], b: readonly Reason[]): readonly Reason[] {
  if (a === b || b.length === 0) return a;
  if (a.length === 0) return b;
  const isSame = (x: Reason, y: Reason): boolean =>
    x === y ||
    (x.type === y.type && x.isIncidental === y.isIncidental && x.removes === y.removes && isSameSpan(x.at, y.at));
  const all = [...a, ...b.filter((reason) => !a.some((known) => isSame(known, reason)))];
  if (all.length <= MAX_REASONS) return all.length === a.length ? a : all;
  return all.sort((x, y) => Number(x.isIncidental ?? false) - Number(y.isIncidental ?? false)).slice(0, MAX_REASONS);
}

export function isFixed(part: Part): boolean {
  return typeof part === "string" || (part.kind === "choice" ? part.blurred : part).marks.includes("fixed");
}

/** The parts in a row, as one unknown string. */
export function blur(parts: Parts, at: Span): Unknown {
  const holes = parts.flatMap((part) =>
    typeof part === "string" ? [] : [part.kind === "choice" ? part.blurred : part],
  );
  const [first] = holes;
  if (first && parts.length === 1) return first;
  const doubtful = holes.find((hole) => hole.taints.length > 0) ?? holes.find((hole) => !isFixed(hole));
  const literals = charactersOf(parts.filter((part) => typeof part === "string").join(""));
  return unknownOption(doubtful?.why ?? "made of literals", doubtful?.at ?? at, {
    type: "string",
    characters: holes.reduce((set, hole) => set | hole.characters, literals),
    marks: holes.every(isFixed) ? ["fixed"] : NONE,
    taints: holes.reduce<readonly Taint[]>((taints, hole) => uniteTaints(taints, hole.taints), NONE),
    checks: holes.reduce<readonly Reason[]>((checks, hole) => uniteReasons(checks, hole.checks), NONE),
  });
}

/** Any one of the texts, as one unknown string. */
export function blurAny(options: readonly Parts[], at: Span): Unknown {
  const each = options.map((parts) => blur(parts, at));
  const marks = each[0]?.marks.filter((mark) => each.every((other) => other.marks.includes(mark)));
  const whole = blur(["", ...each], at);
  return { ...whole, marks: marks ?? whole.marks };
}

export function choiceOf(options: readonly Parts[], repeats: boolean, at: Span): Choice | Unknown {
  const whole = blurAny(options, at);
  // Whoever decides how often each literal is repeated can spell anything with them.
  const blurred = repeats
    ? { ...whole, marks: NONE, why: isFixed(whole) ? "put together in a loop" : whole.why }
    : whole;
  const depthOf = (part: Part): number => (typeof part !== "string" && part.kind === "choice" ? part.depth : 0);
  const depth = 1 + options.flat().reduce((deepest, part) => Math.max(deepest, depthOf(part)), 0);
  return depth > MAX_CHOICE_DEPTH ? blurred : { kind: "choice", options, repeats, blurred, depth };
}
