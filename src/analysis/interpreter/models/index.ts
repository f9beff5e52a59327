import {
  ALPHANUMERIC,
  ANY_CHARACTER,
  type Characters,
  charactersOf,
  DIGITS,
  WHITE_SPACE,
  WIDE_DIGIT,
  WIDE_OTHER,
  WORD,
} from "../../values/characters.js";
import { anyOf } from "../../values/join.js";
import { mapHoles, pieceOf, textsOf, textValue } from "../../values/text.js";
import {
  cellOf,
  constant,
  isNumber,
  isString,
  knownInteger,
  knownString,
  NOTHING,
  oneOf,
  type Unknown,
  unknown,
  type Value,
  withMarks,
} from "../../values/value.js";
import { numberFrom } from "../conversions.js";
import { among, assume, confined, negate, typed, verdict } from "../guards.js";
import { loosen, withEntry } from "../heap.js";
import { lengthOf, remembered } from "../members.js";
import { equality } from "../operators.js";
import { State } from "../state.js";
import { absorb } from "../stores.js";
import { COLLECTION_MODELS } from "./collections.js";
import { FORMAT_MODELS } from "./formats.js";
import { HANDOVER_MODELS } from "./handovers.js";
import { ITERATION_MODELS } from "./iteration.js";
import { LIBRARY_MODELS } from "./libraries.js";
import { type Invocation, type Model, operandsOf } from "./model.js";
import { PATH_MODELS } from "./paths.js";
import { PATTERN_MODELS } from "./patterns.js";
import { QUOTING_MODELS } from "./quoting.js";
import { SCHEMA_MODELS } from "./schemas.js";
import { STRING_MODELS } from "./strings.js";

const NUMERAL = DIGITS | WIDE_DIGIT | charactersOf("+-.");
/** All that some language reads as a number: "0x1F", " 1e3 ", "1_000", "Infinity". */
const NUMBER_LIKE = NUMERAL | WHITE_SPACE | WIDE_OTHER | charactersOf("abcdefABCDEFxXoO_InityNpP");
const INSTALLATION = /^(user\.(dir|home)|java\.(io\.tmpdir|home)|os\.(name|arch)|(file|line|path)\.separator)$/;

function madeOf(characters: Characters, why: string): Model {
  return (invocation) => {
    const [subject, options] = operandsOf(invocation);
    return subject && !options
      ? verdict(confined(invocation.run, subject, characters, invocation.at, why), [])
      : verdict([], []);
  };
}

function installed({ run, name, at }: Invocation): Value {
  run.assumptions.add("Nobody hostile chooses where the program is installed or started.");
  return unknown(name, at, {
    type: "string",
    marks: ["fixed"],
    characters: /uuid|token/i.test(name) ? ALPHANUMERIC | charactersOf("-") : ANY_CHARACTER,
  });
}

/** A number may have blanks around it but none inside, which a set of characters cannot say. */
const isNumeric: Model = ({ run, args: [text, more], at }) => {
  const numbers = text && !more ? confined(run, text, NUMBER_LIKE, at, "This test lets only numbers pass.") : [];
  const quiet = (hole: Unknown): Unknown => ({ ...hole, marks: withMarks(hole.marks, "loose:sql", "loose:command") });
  return verdict(
    numbers.map((value) => mapHoles(value, quiet)),
    [],
  );
};

const BASIC_MODELS = {
  /** It leaves its arguments alone, and its result holds nothing of them. */
  unrelated: ({ at }) => unknown("unrelated", at),
  receiver: ({ run, receiver, args, at }) => {
    for (const value of args) run.heap.escape(value, at);
    return receiver;
  },
  identity: ({ run, name, args, named, at }) => {
    const value = args[0] ?? named.get("url");
    // What `with` binds is up to the object, unless it is a library's.
    return name === "[enter]" &&
      value?.options.some(
        (option) => run.heap.cell(option)?.shape === "instance" || (option.kind === "unknown" && option.instanceOf),
      )
      ? undefined
      : (value ?? unknown("nothing", at));
  },
  /** An object that keeps its first argument for later. */
  carry: ({ run, name, args: [value = NOTHING], at }) =>
    textValue(textsOf(run.heap.snapshot(value, at), at), value.reasons, name),
  "hold-command": ({ run, receiver, args, at }) => {
    const [only] = args;
    const command =
      only && args.length === 1 && !only.options.every(isString)
        ? only
        : run.heap.allocate(cellOf("tuple", { items: args, isImmutable: true }));
    const builders = receiver.options.filter((option) => run.heap.cell(option));
    if (builders.length > 0 && args.length === 0) {
      // It hands out the list that it will run.
      for (const list of builders.flatMap(
        (builder) => run.heap.cell(builder)?.slots.get("string:command")?.value.options ?? [],
      ))
        run.heap.update(list, at, [], loosen);
      run.heap.escape(receiver, at);
      return undefined;
    }
    for (const list of run.isWatched(at) ? command.options : []) {
      if (list.kind === "object") run.heap.keptBySink.set(list.id, at);
    }
    for (const builder of builders)
      run.heap.update(builder, at, [command], (cell) => withEntry(cell, constant("command"), command, at));
    return builders.length > 0
      ? receiver
      : run.heap.allocate(
          withEntry(cellOf("map", { library: "java.lang.ProcessBuilder" }), constant("command"), command, at),
        );
  },
  exit: ({ run }) => {
    run.state = State.dead();
    return NOTHING;
  },
  fixed: installed,
  "system-property": (invocation) =>
    invocation.args.length === 1 && INSTALLATION.test(knownString(invocation.args[0]) ?? "")
      ? installed(invocation)
      : undefined,
  boolean: ({ at }) =>
    unknown("a boolean", at, {
      type: "boolean",
      checks: [{ type: "sanitizer", at, why: "The value is turned into a boolean." }],
    }),
  number: ({ at }) => numberFrom([unknown("a number", at)], at),
  "to-number": (invocation) => {
    const operands = operandsOf(invocation);
    // Python's `abs` and `round` call a method of their argument.
    const isOverloaded = invocation.at.fn.module.dialect.sequenceOperators && !operands[0]?.options.every(isNumber);
    return isOverloaded
      ? undefined
      : numberFrom(
          operands.map((value) => invocation.run.heap.snapshot(value, invocation.at)),
          invocation.at,
        );
  },
  /** The least or the greatest of several values. Comparing objects would run their code. */
  extreme: ({ args, named }) =>
    args.length > 1 && named.size === 0 && args.every(({ options }) => options.every(isNumber))
      ? anyOf(args)
      : undefined,
  /** It throws unless the text is a number, so it guards its argument too. */
  "parse-number": ({ run, name, args, named, at }) => {
    const [text = NOTHING] = args;
    const isDecimal = args.length === 1 && named.size === 0 && text.options.length > 0;
    const digits =
      name === "int"
        ? NUMERAL | WHITE_SPACE | WIDE_OTHER | charactersOf("_")
        : /Integer|Long|Short/.test(name)
          ? NUMERAL
          : NUMBER_LIKE;
    run.mayThrow(text, at);
    if (isDecimal && !text.options.every(isNumber))
      assume(run.state, confined(run, text, digits, at, "This call fails unless the value is a number."));
    return knownInteger(text) !== undefined && isDecimal && name === "int"
      ? text
      : numberFrom(
          args.map((value) => run.heap.snapshot(value, at)),
          at,
        );
  },
  "is-empty": ({ run, receiver, at }) => {
    const length = knownInteger(lengthOf(run, receiver, at));
    return length === undefined ? verdict([], []) : constant(length === 0, receiver.reasons);
  },
  length: (invocation) => {
    const [value = NOTHING] = operandsOf(invocation);
    if (value.options.some((option) => invocation.run.heap.cell(option)?.shape === "instance"))
      invocation.run.heap.escape(value, invocation.at);
    return lengthOf(invocation.run, value, invocation.at);
  },
  "is-number": ({ args: [value], at }) => value && verdict([typed(value, "number", at)], []),
  "is-numeric": isNumeric,
  "is-not-numeric": (invocation) => negate(invocation.run, isNumeric(invocation) ?? NOTHING, invocation.at),
  "is-digits": (invocation) =>
    madeOf(
      invocation.name.startsWith("validator") ? NUMERAL | charactersOf("eE") : DIGITS | WIDE_DIGIT,
      "This test lets only digits pass.",
    )(invocation),
  "is-alphanumeric": (invocation) =>
    madeOf(
      invocation.name.endsWith("isidentifier") ? WORD : ALPHANUMERIC,
      "This test lets only letters and digits pass.",
    )(invocation),
  "is-hexadecimal": madeOf(DIGITS | charactersOf("abcdefABCDEF.-"), "This test lets only an identifier pass."),
  "is-instance": ({ args: [value, type], at }) => {
    const [option] = type?.options.length === 1 ? type.options : [];
    const name = option?.kind === "unknown" ? option.library : undefined;
    const kind = name === "str" ? "string" : name === "int" || name === "float" ? "number" : undefined;
    return verdict(value && kind ? [typed(value, kind, at)] : [], []);
  },
  equals: (invocation) => {
    const [left, right] = operandsOf(invocation);
    return left && right && equality(invocation.run, "equals", left, right, invocation.at);
  },
  "equals-in-any-case": ({ run, receiver, args: [other = NOTHING], at }) =>
    verdict([...among(run, receiver, other, at, true), ...among(run, other, receiver, at, true)], []),
  /** One string from a request's parameters, or the default. */
  lookup: ({ run, receiver, args: [key, fallback], named, at }) => {
    if ([...named.keys()].some((name) => name !== "default" && name !== "type")) return undefined;
    const [converter] = named.get("type")?.options ?? [];
    const isNumber = converter?.kind === "unknown" && (converter.library === "int" || converter.library === "float");
    if (converter && !isNumber) return undefined;
    const given = oneOf(mapHoles(receiver, (hole) => pieceOf(hole, false)).options);
    const otherwise = fallback ?? named.get("default");
    if (isNumber || otherwise) return anyOf([isNumber ? numberFrom([given], at) : given, otherwise ?? constant(null)]);
    const name = knownString(key);
    return name === undefined ? given : remembered(run, receiver, `[string ${name}]`, () => given);
  },
  absorb: ({ run, receiver, args, named, at }) => {
    absorb(run, receiver, [...args, ...named.values()], at);
    return undefined;
  },
  /** Reads from a stream into its argument. */
  fill: ({ run, receiver, args: [buffer], at }) => {
    if (buffer) absorb(run, buffer, [receiver], at);
    return undefined;
  },
} satisfies Record<string, Model>;

export const MODELS = {
  ...BASIC_MODELS,
  ...STRING_MODELS,
  ...FORMAT_MODELS,
  ...PATTERN_MODELS,
  ...PATH_MODELS,
  ...COLLECTION_MODELS,
  ...ITERATION_MODELS,
  ...LIBRARY_MODELS,
  ...QUOTING_MODELS,
  ...SCHEMA_MODELS,
  ...HANDOVER_MODELS,
};

export type ModelName = keyof typeof MODELS;

/** The models that take account of every argument that is passed by name. */
export const READS_NAMED: ReadonlySet<ModelName> = new Set([
  "absorb",
  "brace-format",
  "calls-back",
  "client",
  "escaping-format",
  "exit",
  "identity",
  "is-on-listed-host",
  "lookup",
  "merge",
  "new-map",
  "parsed",
  "prints",
  "quotes-url",
  "response",
  "site-url",
  "text",
]);
