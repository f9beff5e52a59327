import type { Dialect, Operator, Primitive, Span } from "../ir/ir.js";
import { blur } from "../values/blur.js";
import { allBut, characterRange, charactersOf } from "../values/characters.js";
import { simplify } from "../values/join.js";
import { blurValue, reasonsOf, taintsOf, textOption } from "../values/text.js";
import {
  type Constant,
  constantsOf,
  isNullish,
  isNumber,
  isString,
  knownInteger,
  knownString,
  type Option,
  oneOf,
  unknown,
  unknownOption,
  type Value,
} from "../values/value.js";
import { numberFrom, opaque, repeat, stringify } from "./conversions.js";
import { among, confined, type Narrowed, negate, typed, verdict } from "./guards.js";
import { loosen } from "./heap.js";
import { combineLists } from "./models/collections.js";
import { percentFormat } from "./models/formats.js";
import { contains } from "./models/membership.js";
import { below, joinPaths } from "./models/paths.js";
import type { Run } from "./run.js";

const MAX_FOLDED = 16;

function arithmetic(operator: Operator, a: number, b: number, dialect: Dialect): Primitive {
  const results: Partial<Record<Operator, Primitive>> = {
    "+": a + b,
    "-": a - b,
    "*": a * b,
    "<": a < b,
    "<=": a <= b,
    ">": a > b,
    ">=": a >= b,
  };
  if (operator === "/") results["/"] = dialect.machineIntegers ? Math.trunc(a / b) : a / b;
  if (operator === "%" && a >= 0 && b > 0) results["%"] = a % b;
  if (operator === "//" && Number.isInteger(a) && Number.isInteger(b)) results["//"] = Math.floor(a / b);
  // Languages agree on these for small natural numbers only.
  if ([a, b].every((operand) => Number.isInteger(operand) && operand >= 0))
    Object.assign(
      results,
      { "&": a & b, "|": a | b, "^": a ^ b },
      b < 31 && { "**": a ** b, "<<": a * 2 ** b, ">>": a >> b },
    );
  const result = results[operator];
  if (typeof result !== "number") return result;
  return Math.abs(result) < 2 ** 31 && Math.abs(a) < 2 ** 31 && Math.abs(b) < 2 ** 31 && !Object.is(result, -0)
    ? result
    : undefined;
}

function fold(left: Value, right: Value, compute: (a: Constant, b: Constant) => Primitive): Value | undefined {
  const [lefts, rights] = [constantsOf(left), constantsOf(right)];
  if (!lefts || !rights || lefts.length * rights.length > MAX_FOLDED) return undefined;
  const results = lefts.flatMap((a) => rights.map((b) => compute(a, b)));
  if (results.includes(undefined)) return undefined;
  return oneOf(simplify(results.map((value) => ({ kind: "constant", value }))), reasonsOf([left, right]));
}

export function binary(run: Run, operator: Operator, left: Value, right: Value, at: Span): Value {
  const { dialect } = at.fn.module;
  if (operator === "equals" || operator === "loosely-equals" || operator === "same")
    return equality(run, operator, left, right, at);
  if (operator === "in" && right.derivation?.how === "parents")
    return verdict(below(run, run.state.current(right.derivation.from), left, at), []);
  if (operator === "in" || operator === "has-key")
    return contains(run, right, left, at, operator === "has-key" ? "inherited-key" : "item");
  const plain = operator === "extend" ? "+" : operator;
  const folded = fold(left, right, (a, b) =>
    typeof a.value === "number" && typeof b.value === "number"
      ? arithmetic(plain, a.value, b.value, dialect)
      : undefined,
  );
  if (folded) return folded;
  if (plain === "+") return add(run, left, right, at, operator === "extend");
  if (/^[<>]=?$/.test(operator))
    return (
      comparePosition(run, operator, left, knownInteger(right), at) ?? compareCharacter(run, operator, left, right, at)
    );
  const isArithmetic =
    [left, right].every(({ options }) => options.every(isNumber)) ||
    (operator === "-" && [left, right].some(({ options }) => options.every(isNumber)));
  if (!dialect.sequenceOperators || isArithmetic) return numberFrom([left, right], at);
  if (operator === "%" && left.options.every(isString)) return percentFormat(run, left, right, at);
  if (operator === "/" && left.options.every((option) => "library" in option && option.library === "Path"))
    return joinPaths(run, [left, right], at, true, "Path");
  if (operator === "*") {
    const repeated = left.options.every(isNumber) ? right : left;
    const lists = combineLists(run, [repeated]);
    if (lists) return run.heap.allocate(loosen(lists));
    if (repeated.options.every(isString)) return repeat(repeated, at);
  }
  return opaque(run, "the result of an operator", [left, right], at);
}

function add(run: Run, left: Value, right: Value, at: Span, isInPlace: boolean): Value {
  const { dialect } = at.fn.module;
  const isText = (option: Option): boolean =>
    isString(option) &&
    !(option.kind === "constant" && option.isCharacter) &&
    !(option.kind === "unknown" && option.marks.includes("character"));
  const hasObject = left.options.some((option) => run.heap.cell(option));
  if (dialect.sequenceOperators && hasObject) {
    const combined = combineLists(run, [left, right]);
    const [only] = left.options;
    const isList = only && left.options.length === 1 && run.heap.cell(only)?.shape === "list";
    if (combined && !isInPlace) return run.heap.allocate(combined);
    if (!combined || !isList) return opaque(run, "the result of `+`", [left, right], at);
    run.heap.update(only, at, [right], (cell) => ({ ...cell, items: combined.items, rest: combined.rest }));
    return left;
  }
  const isStringLike = ({ options }: Value): boolean =>
    options.every((option) => isText(option) || (!dialect.prototypes && isNullish(option)));
  if (isStringLike(left) || isStringLike(right)) return stringify(run, [left, right], at);
  if ([left, right].every(({ options }) => options.every(isNumber))) return numberFrom([left, right], at);
  // It may be a sum or a string, and adding characters gives other characters.
  const text = stringify(run, [left, right], at);
  for (const operand of [left, right]) run.heap.escape(operand, at);
  const isCharacterSum =
    dialect.machineIntegers &&
    [left, right].some(({ options }) => options.some((option) => isString(option) && !isText(option)));
  if (isCharacterSum) return unknown("a sum of characters", at, { taints: taintsOf(text) });
  const sum: Option[] = [left, right].every(({ options }) => options.some((option) => !isString(option)))
    ? [...numberFrom([left, right], at).options]
    : [];
  const texts = text.options.map((option) =>
    option.kind === "unknown" ? { ...option, type: "any" as const } : option,
  );
  const mayBeList =
    dialect.sequenceOperators &&
    [left, right].every(({ options }) => options.some((option) => option.kind === "unknown" && option.type === "any"));
  return oneOf(
    mayBeList ? [{ ...blur([blurValue(text, at), ""], at), type: "any" }] : simplify([...texts, ...sum]),
    text.reasons,
  );
}

function areEqual(a: Option, b: Option, operator: Operator, dialect: Dialect): boolean | undefined {
  if (a.kind !== "constant" || b.kind !== "constant") {
    const other = isNullish(a) ? b : isNullish(b) ? a : undefined;
    const isPresent =
      other &&
      (other.kind !== "unknown" || other.marks.includes("truthy")) &&
      (operator === "same" || !dialect.sequenceOperators);
    // A sanitizer may hand a null through, so only a text that has a literal in it is certainly there.
    return isPresent && (other.kind !== "text" || other.parts.some((part) => typeof part === "string"))
      ? false
      : undefined;
  }
  if (isNullish(a) || isNullish(b))
    return operator === "equals" && dialect.prototypes ? a.value === b.value : isNullish(a) && isNullish(b);
  if (typeof a.value !== typeof b.value || a.isCharacter !== b.isCharacter)
    return operator === "equals" && dialect.prototypes ? false : undefined;
  const hasIdentity =
    typeof a.value === "string" ? !a.isCharacter : typeof a.value === "number" && Math.abs(a.value) > 127;
  return operator === "same" && hasIdentity && a.value === b.value ? undefined : a.value === b.value;
}

export function equality(run: Run, operator: Operator, left: Value, right: Value, at: Span): Value {
  const { dialect } = at.fn.module;
  const [common, folder] = right.derivation?.how === "common-path" ? [right, left] : [left, right];
  if (common.derivation?.how === "common-path")
    return verdict(below(run, run.state.current(common.derivation.from), folder, at), []);
  const [subject, other] =
    constantsOf(left)?.length === 1 && constantsOf(right)?.length !== 1 ? [right, left] : [left, right];
  const { derivation } = subject;
  const type = knownString(other);
  if (derivation?.how === "type" && (type === "string" || type === "number" || type === "boolean"))
    return verdict([typed(run.state.current(derivation.from), type, at)], []);
  const position = comparePosition(run, "equals", subject, knownInteger(other), at);
  if (position) return position;
  run.spend((subject.options.length * other.options.length) / 8);
  const side = (outcome: boolean): Narrowed | undefined => {
    const options = subject.options.filter((option) =>
      other.options.some((rival) => (areEqual(option, rival, operator, dialect) ?? outcome) === outcome),
    );
    if (options.length === 0) return undefined;
    const facts =
      options.length === 1 && options[0] && "facts" in options[0] ? [...(options[0].facts?.values() ?? [])] : [];
    const kept = { ...subject, options };
    // `x == 1` holds for "1e0" and `[1]` too, and `x == "1"` for `true`. Only comparing with a word fixes the text.
    const fixesText =
      operator !== "loosely-equals" ||
      other.options.every((option) => option.kind === "constant" && typeof option.value === "string");
    const isCoerced = operator === "loosely-equals" && !options.every(isString);
    const isComparable = outcome && fixesText && !other.options.some(isNullish);
    const listed = isComparable
      ? [...among(run, kept, other, at, isCoerced), ...among(run, other, kept, at, isCoerced)]
      : [];
    const character =
      outcome || (operator === "same" && !dialect.machineIntegers) ? undefined : characterBeside(kept, other, at);
    const unequal = character
      ? confined(run, kept, allBut(charactersOf(character)), at, `This test rules out ${JSON.stringify(character)}.`)
      : [];
    return [...facts, ...(options.length < subject.options.length ? [kept] : []), ...listed, ...unequal];
  };
  return verdict(side(true), side(false), reasonsOf([left, right]));
}

/** The ASCII character that `other` is, if `subject` is a single character too. */
function characterBeside(subject: Value, other: Value, at: Span): string | undefined {
  const [rival] = constantsOf(other) ?? [];
  const text = knownString(other);
  const isSingle = subject.options.every(
    (option) => option.kind === "unknown" && option.marks.some((mark) => mark === "single" || mark === "character"),
  );
  const isAlike = !at.fn.module.dialect.machineIntegers || rival?.isCharacter;
  return isSingle && isAlike && text?.length === 1 && text < "\x80" ? text : undefined;
}

/** `c >= '0'` and its like. */
function compareCharacter(run: Run, operator: Operator, subject: Value, bound: Value, at: Span): Value {
  const code = characterBeside(subject, bound, at)?.charCodeAt(0);
  if (code === undefined) return verdict([], []);
  const below = characterRange(0, operator === "<=" || operator === ">" ? code : code - 1);
  const side = (isBelow: boolean): Narrowed =>
    confined(run, subject, isBelow ? below : allBut(below), at, "This test lets only a range of characters pass.");
  return verdict(side(operator.startsWith("<")), side(operator.startsWith(">")));
}

/** `text.indexOf(x) < 0` and its like are `!text.includes(x)`. */
function comparePosition(
  run: Run,
  operator: Operator,
  position: Value,
  bound: number | undefined,
  at: Span,
): Value | undefined {
  const found = position.derivation?.how === "position" ? position.derivation.from : undefined;
  const test = `${operator} ${bound}`;
  if (!found || ["> -1", ">= 0"].includes(test)) return found;
  return ["equals -1", "< 0", "<= -1"].includes(test) ? negate(run, found, at) : undefined;
}

export function typeOf(value: Value, at: Span): Value {
  return oneOf([textOption([unknownOption("the name of a type", at, { marks: ["fixed"] })])], undefined, {
    how: "type",
    from: value,
  });
}
