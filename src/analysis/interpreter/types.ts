// What a declared type says about a value, in languages that enforce it.

import type { Class, Span } from "../ir/ir.js";
import { isFixed } from "../values/blur.js";
import { WORD } from "../values/characters.js";
import { simplify } from "../values/join.js";
import {
  isNullish,
  isNumber,
  isString,
  NONE,
  type Option,
  type Unknown,
  unknownOption,
  type Value,
  withMarks,
} from "../values/value.js";
import type { Run } from "./run.js";

const INTEGER = /^(int|long|(java\.lang\.)?(Integer|Long))$/;
const OTHER_NUMBER = /^(byte|short|float|double|(java\.lang\.)?(Byte|Short|Float|Double))$/;
const FRACTIONS = /^(float|double)\[/;
const STRING = /^(java\.lang\.)?String$/;
/** Types so general that whatever was known before says more. */
const GENERAL =
  /^(java\.(lang|util|io)\.)?(Object|CharSequence|Appendable|Writer|PrintWriter|PrintStream|OutputStream|List|Set|Map|Collection|Iterable|[A-Z])$|\[\]$/;

export function coerce(run: Run, value: Value, type: string | undefined, at: Span): Value {
  if (type === undefined || !at.fn.module.dialect.enforcesTypes) return value;
  // Its items are converted as they are stored, so that 7 divides as 7.0.
  if (FRACTIONS.test(type)) run.heap.escape(value, at);
  const options = value.options.map((option) => (isNullish(option) ? option : coerceOption(run, option, type, at)));
  return options.every((option, index) => option === value.options[index])
    ? value
    : { ...value, options: simplify(options) };
}

/** Any constant of an enum. As text it is its name. */
export function enumConstant(cls: Class, at: Span): Unknown {
  const checks = [{ type: "closed_set", at, why: `The value is a constant of the enum ${cls.name}.` } as const];
  return unknownOption(`a constant of ${cls.name}`, at, {
    instanceOf: cls,
    characters: WORD,
    marks: ["fixed"],
    checks,
  });
}

function coerceOption(run: Run, option: Option, type: string, at: Span): Option {
  const isLiteral = option.kind === "constant" || (option.kind === "unknown" && isFixed(option));
  if (INTEGER.test(type) || OTHER_NUMBER.test(type)) {
    if (isNumber(option) && (option.kind === "unknown" || INTEGER.test(type))) return option;
    return unknownOption("a number", at, {
      type: "number",
      marks: isLiteral ? ["fixed"] : NONE,
      checks: isLiteral ? NONE : [{ type: "envelope", at, why: `The value has the type ${type}.` }],
    });
  }
  if (type === "char" || type === "Character") {
    if (option.kind === "constant" && option.isCharacter) return option;
    if (option.kind === "unknown" && isString(option))
      return { ...option, marks: withMarks(option.marks, "character") };
    return unknownOption("a character made from a number", at, {
      type: "string",
      marks: ["character"],
      taints: option.kind === "unknown" ? option.taints : NONE,
    });
  }
  if (option.kind !== "unknown") return option;
  if (type === "boolean" || type === "Boolean") {
    return unknownOption("a boolean", at, {
      type: "boolean",
      facts: option.facts,
      checks: [{ type: "envelope", at, why: "The value has the type boolean." }],
    });
  }
  if (STRING.test(type))
    return option.type === "string" && !option.library
      ? option
      : { ...option, type: "string", library: undefined, instanceOf: undefined };
  if (GENERAL.test(type)) return option;
  const { program } = run.world;
  const resolved = program.files.resolveType(type, at);
  if (resolved === null) return option;
  if (typeof resolved === "string") {
    const isKnownBetter =
      option.instanceOf !== undefined ||
      option.library === "Page" ||
      option.library === "Match" ||
      option.library === "Codec";
    return isKnownBetter ? option : { ...option, library: resolved, isGuess: program.extendsLibrary(resolved) };
  }
  if (resolved.isEnum && !program.progeny(resolved).some(({ methods }) => methods.has("toString")))
    return enumConstant(resolved, at);
  if (option.instanceOf && program.ancestry(option.instanceOf).includes(resolved)) return option;
  return { ...option, library: undefined, instanceOf: resolved };
}
