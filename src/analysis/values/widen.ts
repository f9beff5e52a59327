// Making a value that changes in a loop general enough to stand for every turn.
import type { Span } from "../ir/ir.js";
import { blurAny, choiceOf, uniteReasons, uniteTaints } from "./blur.js";
import { ANY_CHARACTER } from "./characters.js";
import { covers, isSamePart, isSameParts, simplify } from "./join.js";
import { mapHoles, textOption } from "./text.js";
import {
  isNumber,
  isString,
  NONE,
  type Option,
  oneOf,
  type Parts,
  type Unknown,
  unknownOption,
  type Value,
} from "./value.js";

/** From this turn on, strings lose their shape; two turns later, their characters. */
const TURNS_WITH_SHAPE = 4;

function partsOf(option: Option): Parts | undefined {
  if (option.kind === "text") return option.parts;
  if (option.kind === "unknown") return [option];
  return option.kind === "constant" && typeof option.value === "string" ? [option.value].filter(Boolean) : undefined;
}

/** What follows `prefix` in `whole`, if it starts that way. */
function suffixAfter(prefix: Parts, whole: Parts): Parts | undefined {
  const last = prefix.at(-1);
  const facing = whole[prefix.length - 1];
  if (last === undefined) return whole;
  if (!isSameParts(whole.slice(0, prefix.length - 1), prefix.slice(0, -1)) || facing === undefined) return undefined;
  if (typeof last !== "string") return isSamePart(facing, last) ? whole.slice(prefix.length) : undefined;
  if (typeof facing !== "string" || !facing.startsWith(last)) return undefined;
  return [facing.slice(last.length), ...whole.slice(prefix.length)].filter((part) => part !== "");
}

/** If the loop only appends to the old strings: each old string, followed by any number of the things appended. */
function repeatSuffixes(old: readonly Option[], added: readonly Option[], at: Span): readonly Option[] | undefined {
  const stems = old.flatMap((option) => (isString(option) ? [partsOf(option) ?? NONE] : []));
  const suffixes: Parts[] = [];
  for (const option of added) {
    const whole = isString(option) ? partsOf(option) : undefined;
    const found = whole && stems.map((stem) => suffixAfter(stem, whole)).filter((suffix) => suffix !== undefined);
    const shortest = found?.sort((a, b) => a.length - b.length)[0];
    if (!shortest) return undefined;
    if (shortest.length > 0) suffixes.push(shortest);
  }
  return old.map((option) => {
    const parts = isString(option) ? partsOf(option) : undefined;
    if (!parts) return option;
    const last = parts.at(-1);
    const repeated = typeof last === "object" && last.kind === "choice" && last.repeats ? last.options : undefined;
    const options = [...(repeated ?? [])];
    for (const suffix of suffixes) if (!options.some((known) => isSameParts(suffix, known))) options.push(suffix);
    if (options.length === (repeated?.length ?? 0)) return option;
    return textOption([...(repeated ? parts.slice(0, -1) : parts), choiceOf(options, true, at)]);
  });
}

function forgetShape(options: readonly Option[], turn: number, at: Span): readonly Option[] {
  const texts = options.flatMap((option) =>
    option.kind === "text" || isString(option) ? [partsOf(option) ?? NONE] : [],
  );
  if (texts.length === 0) return options;
  const whole = blurAny(texts, at);
  const characters = turn >= TURNS_WITH_SHAPE + 2 ? ANY_CHARACTER : whole.characters;
  const isPlain = options.every((option) => option.kind !== "text" || !option.library);
  const why = whole.marks.includes("fixed") ? "put together in a loop" : whole.why;
  const blurred: Unknown = { ...whole, type: isPlain ? "string" : "any", marks: NONE, characters, why };
  return [blurred, ...options.filter((option) => option.kind !== "text" && !isString(option))];
}

/** Whether an unknown without marks allows every string that `option` can be. */
function absorbs(wide: Option, option: Option, at: Span): boolean {
  const parts = option.kind === "text" || isString(option) ? partsOf(option) : undefined;
  if (!parts || wide.kind !== "unknown" || wide.marks.length > 0 || wide.library || wide.instanceOf) return false;
  const narrow = blurAny([parts], at);
  const hasRoom = wide.type === "any" || (wide.type === "string" && isString(option));
  return (
    hasRoom &&
    (narrow.characters & ~wide.characters) === 0n &&
    uniteTaints(wide.taints, narrow.taints).length === wide.taints.length
  );
}

/** Nothing that ties a value to one turn may outlive it. */
function detach(option: Option): Option {
  if (option.kind === "function") return option.frame ? { kind: "function", fn: option.fn } : option;
  return (option.kind === "constant" || option.kind === "unknown") && option.facts
    ? { ...option, facts: undefined }
    : option;
}

function withoutIdentities(options: readonly Option[], at: Span): readonly Option[] {
  const forget = (parts: Parts): Parts =>
    parts.map((part) => {
      if (typeof part === "string") return part;
      return part.kind === "unknown"
        ? { ...part, identity: undefined }
        : part.repeats && part.depth <= 3
          ? choiceOf(part.options.map(forget), true, at)
          : part;
    });
  const plain = mapHoles(oneOf(options.map(detach)), (hole) => ({ ...hole, identity: undefined })).options;
  return plain.map((option) => (option.kind === "text" ? { ...option, parts: forget(option.parts) } : option));
}

/** A new value that allows both, and whether it allows more than `old` did. */
export function widen(old: Value, next: Value, turn: number, at: Span): { value: Value; hasGrown: boolean } {
  const reasons = uniteReasons(old.reasons, next.reasons);
  const known = oneOf(withoutIdentities(old.options, at));
  const countsFreely = known.options.some(
    (option) => option.kind === "unknown" && option.type === "number" && option.marks.length === 0,
  );
  // `a = a.next()` makes a longer library name in each turn.
  const unnamed = (option: Option): Option =>
    turn >= TURNS_WITH_SHAPE && option.kind === "unknown" && !covers(known, oneOf([option]))
      ? { ...option, library: undefined, isGuess: undefined }
      : option;
  const added = withoutIdentities(next.options, at)
    .map(unnamed)
    .filter(
      (option) =>
        !covers(known, oneOf([option])) &&
        !(countsFreely && isNumber(option)) &&
        !(turn > 1 && known.options.some((wide) => absorbs(wide, option, at))),
    );
  if (added.length === 0) return { value: oneOf(known.options, reasons), hasGrown: false };
  const repeated =
    turn < TURNS_WITH_SHAPE && added.some(({ kind }) => kind === "text" || turn > 0)
      ? repeatSuffixes(known.options, added, at)
      : undefined;
  if (repeated)
    return {
      value: oneOf(repeated, reasons),
      hasGrown: repeated.some((option, index) => option !== known.options[index]),
    };
  let options = [...known.options, ...added];
  if (added.some(isNumber) && known.options.some(isNumber)) {
    options = [unknownOption("a counter", at, { type: "number" }), ...options.filter((option) => !isNumber(option))];
  }
  return {
    value: oneOf(simplify(turn >= TURNS_WITH_SHAPE - 1 ? forgetShape(options, turn, at) : options, reasons), reasons),
    hasGrown: true,
  };
}
