import { blur, isFixed, uniteReasons } from "../../values/blur.js";
import { ANY_CHARACTER, allBut, type Characters, charactersOf, inAnyCase } from "../../values/characters.js";
import { anyOf } from "../../values/join.js";
import { blurValue, concatenate, holesOf, mayRunCode, pieceOf, reasonsOf, textValue } from "../../values/text.js";
import {
  cellOf,
  constant,
  constantsOf,
  isNumber,
  isString,
  knownInteger,
  knownString,
  NONE,
  NOTHING,
  oneOf,
  type Unknown,
  unknownOption,
  type Value,
} from "../../values/value.js";
import { repeat, stringify } from "../conversions.js";
import { isExact, loosen } from "../heap.js";
import { characterOf } from "../members.js";
import { combineLists } from "./collections.js";
import { type Invocation, type Model, operandsOf } from "./model.js";

const MAX_FOLDED = 2000;

function textOf({ run, at }: Invocation, value: Value): Unknown {
  return blurValue(run.heap.snapshot(value, at), at);
}

export function areLiteral({ run, at }: Invocation, values: readonly Value[]): boolean {
  return values
    .map((value) => run.heap.snapshot(value, at))
    .every((value) => !mayRunCode(value) && holesOf(value).every(isFixed));
}

/** Some string that is computed from these values alone. */
export function computed(
  invocation: Invocation,
  values: readonly Value[],
  characters: Characters = ANY_CHARACTER,
): Value {
  const { run, name, at } = invocation;
  const isLiteral = areLiteral(invocation, values);
  const taints = run.heap.taintsIn(anyOf(values), at);
  const why = `${values[0] && !isLiteral ? textOf(invocation, values[0]).why : "a value"}, passed through ${name.replace(/^(string|builder)\./, "")}`;
  return oneOf(
    [unknownOption(why.slice(-200), at, { type: "string", characters, taints, marks: isLiteral ? ["fixed"] : NONE })],
    isLiteral ? reasonsOf(values) : NONE,
  );
}

/** A JavaScript array has some of a string's methods, and gives another array. */
function piece(invocation: Invocation, text: Value): Value {
  const { args, name } = invocation;
  const part = pieceOf(textOf(invocation, text), areLiteral(invocation, args));
  const mayBeList =
    /slice|\[:\]|concat/.test(name) &&
    text.options.some((option) => option.kind === "unknown" && option.type === "any");
  return oneOf([mayBeList ? { ...part, type: "any" } : part], text.reasons);
}

/** Computes the result for each of a few short ASCII constants. */
function fold(
  text: Value,
  compute: (known: string) => string | undefined,
  others: readonly Value[] = [],
): Value | undefined {
  const results = constantsOf(text)?.map(({ value }) =>
    typeof value === "string" && value.length < MAX_FOLDED && /^[ -~\n\t]*$/.test(value) ? compute(value) : undefined,
  );
  return results?.every((result) => result !== undefined)
    ? textValue(
        results.map((result) => [result].filter(Boolean)),
        reasonsOf([text, ...others]),
      )
    : undefined;
}

function contentOf({ run, receiver, at }: Invocation): Value {
  return receiver.options.some((option) => run.heap.cell(option)?.shape === "builder")
    ? stringify(run, [receiver], at)
    : receiver;
}

const toText: Model = (invocation) => {
  const { run, at, named } = invocation;
  const [value = constant(""), ...rest] = operandsOf(invocation);
  if (rest.length > 0 || named.size > 0) return computed(invocation, [value, ...rest]);
  const text = stringify(run, [value], at);
  if (value.options.every(isString)) return value;
  const check = {
    type: "sanitizer",
    at,
    why: "The value is turned into a string, so it holds no query operator.",
    weaknesses: ["nosql"],
  } as const;
  const options = text.options.map((option) =>
    option.kind === "unknown" ? { ...option, checks: uniteReasons(option.checks, [check]) } : option,
  );
  return oneOf(options, text.reasons, { how: "text", from: value });
};

const slice: Model = (invocation) => {
  const { run, args, name } = invocation;
  const lists = combineLists(run, [invocation.receiver]);
  const isMissing = (bound: Value | undefined): boolean =>
    !bound || constantsOf(bound)?.every(({ value }) => value === undefined) === true;
  const [start, end] = args.map(knownInteger);
  const isKnown = args.every((bound, index) => isMissing(bound) || (index < 2 && knownInteger(bound) !== undefined));
  if (lists)
    return run.heap.allocate(
      isKnown && isExact(lists) ? { ...lists, items: lists.items.slice(start, end) } : loosen(lists),
    );
  const isOrdered = (start ?? 0) >= 0 && (end ?? Number.POSITIVE_INFINITY) >= (start ?? 0);
  const isSlice = /slice|\[:\]/.test(name) || (name.endsWith("substring") && isOrdered);
  const text = contentOf(invocation);
  return (
    (isKnown && isSlice ? fold(text, (known) => known.slice(start, end), args) : undefined) ?? piece(invocation, text)
  );
};

const changeCase: Model = (invocation) => {
  const { receiver, name, args } = invocation;
  const folded =
    args.length === 0 &&
    !invocation.at.fn.module.dialect.machineIntegers &&
    fold(receiver, (known) => (/upper/i.test(name) ? known.toUpperCase() : known.toLowerCase()));
  if (folded) return folded;
  const part = pieceOf(textOf(invocation, receiver), true);
  return oneOf([{ ...part, characters: inAnyCase(part.characters) }], receiver.reasons, {
    how: "case",
    from: receiver,
  });
};

const split: Model = (invocation) => {
  const { run, receiver, args, named, name } = invocation;
  const separator = knownString(args[0]);
  const known = knownString(receiver);
  const isPlain =
    separator !== undefined &&
    /^[ ,;:/=&_-]$/.test(separator) &&
    args.length === 1 &&
    named.size === 0 &&
    name.endsWith(".split");
  const items = isPlain && known ? known.split(separator) : undefined;
  if (items && items.length < 200 && items.at(-1) !== "")
    return run.heap.allocate(cellOf("list", { items: items.map((item) => constant(item, receiver.reasons)) }));
  return run.heap.allocate(
    cellOf("list", {
      rest: isPlain
        ? replaced(invocation, receiver, charactersOf(separator), constant(""))
        : piece(invocation, receiver),
    }),
  );
};

/** The subject with every one of the `removed` characters gone, and the replacement put in anywhere. */
export function replaced(invocation: Invocation, subject: Value, removed: Characters, replacement: Value): Value {
  const { at, args } = invocation;
  const before = textOf(invocation, subject);
  const inserted = textOf(invocation, replacement);
  const isLiteral = areLiteral(invocation, [
    subject,
    replacement,
    ...args.filter((value) => value !== subject && value.options.every(({ kind }) => kind !== "function")),
  ]);
  const gone = removed & allBut(inserted.characters);
  const isDoubled = knownString(replacement) === "''" && removed === charactersOf("'");
  const both = blur([before, inserted], at);
  const hole: Unknown = {
    ...pieceOf(both, isLiteral),
    why: before.why,
    characters: (before.characters & allBut(removed)) | inserted.characters,
    checks:
      gone === 0n || isLiteral
        ? both.checks
        : uniteReasons(both.checks, [
            { type: "sanitizer", at, why: "Every dangerous character is replaced.", removes: gone },
          ]),
  };
  return oneOf(
    [isDoubled && !isLiteral ? { ...hole, marks: ["loose:sql"] } : hole],
    isLiteral ? reasonsOf([subject, replacement]) : NONE,
  );
}

/** Replaces a literal, not a pattern. */
export function replaceText(invocation: Invocation, isEvery: boolean): Value | undefined {
  const { receiver, args, named, at } = invocation;
  const [sought, replacement] = args;
  if (
    !sought ||
    !replacement?.options.every(
      (option) =>
        option.kind !== "function" &&
        (option.kind !== "unknown" || option.type !== "any" || !at.fn.module.dialect.prototypes),
    )
  )
    return undefined;
  const [text, insert] = [knownString(sought), knownString(replacement)];
  const isAll = isEvery && args.length === 2 && named.size === 0;
  // In JavaScript, "$&" puts back what was found.
  const mayRestore =
    at.fn.module.dialect.prototypes && (textOf(invocation, replacement).characters & charactersOf("$")) !== 0n;
  const folded =
    isAll && text && insert !== undefined && insert.length < 50 && !mayRestore
      ? fold(receiver, (known) => known.split(text).join(insert), args)
      : undefined;
  const removes = isAll && text?.length === 1 && text < "\x80" && !mayRestore;
  return folded ?? replaced(invocation, receiver, removes ? charactersOf(text) : 0n, replacement);
}

const newBuilder: Model = (invocation) => {
  const { run, at } = invocation;
  const [first, charset] = operandsOf(invocation);
  const isUtf8 = charset?.options.every((option) =>
    /UTF.?8$/i.test(option.kind === "unknown" ? option.why : (knownString(charset) ?? "")),
  );
  if (first && isUtf8 === false)
    return run.heap.allocate(cellOf("builder", { items: [computed(invocation, [first])] }));
  const content = !first || first.options.every(isNumber) ? constant("") : stringify(run, [first], at);
  return run.heap.allocate(cellOf("builder", { items: [content] }));
};

function editBuilder(
  { run, receiver, at }: Invocation,
  added: readonly Value[],
  edit: (content: Value) => Value,
): Value {
  for (const option of receiver.options)
    run.heap.update(option, at, added, (cell) => ({ ...cell, items: [edit(anyOf(cell.items))] }));
  return receiver;
}

export const STRING_MODELS = {
  "to-string": toText,
  text: (invocation) => computed(invocation, [...operandsOf(invocation), ...invocation.named.values()]),
  "text-of-arguments": (invocation) => computed(invocation, invocation.args),
  json: (invocation) => computed(invocation, invocation.args.slice(0, 3)),
  piece: (invocation) => {
    const [text = NOTHING] = operandsOf(invocation);
    return text.options.every(isNumber) ? text : piece(invocation, text);
  },
  repeat: ({ receiver, at }) => repeat(receiver, at),
  slice,
  "character-at": (invocation) => {
    const character = characterOf(invocation.run, contentOf(invocation), invocation.args[0] ?? NOTHING, invocation.at);
    return invocation.name.endsWith(".at") && !invocation.receiver.options.every(isString) ? undefined : character;
  },
  "change-case": changeCase,
  concat: (invocation) => {
    const { run, receiver, args, at } = invocation;
    if (receiver.options.every(isString)) return stringify(run, [receiver, ...args], at);
    const asList = (value: Value): Value =>
      value.options.every((option) => isString(option) || option.kind === "constant")
        ? run.heap.allocate(cellOf("list", { items: [value] }))
        : value;
    const lists = combineLists(run, [receiver, ...args.map(asList)]);
    return lists && run.heap.allocate(lists);
  },
  split,
  "new-builder": newBuilder,
  "new-bytes": (invocation) =>
    invocation.run.heap.allocate(cellOf("builder", { items: [computed(invocation, invocation.args)] })),
  "append-text": (invocation) => {
    const { run, args, at } = invocation;
    const added = args.length === 1 ? stringify(run, args, at) : piece(invocation, args[0] ?? NOTHING);
    return editBuilder(invocation, [added], (content) => concatenate([content, added], at));
  },
  "edit-text": (invocation) => {
    const { run, args, at } = invocation;
    const added = args.map((value) => (value.options.every(isNumber) ? value : stringify(run, [value], at)));
    return editBuilder(invocation, added, (content) => {
      const all = blur(["", ...[content, ...added].map((value) => textOf(invocation, value))], at);
      return oneOf([pieceOf(all, true)], content.reasons);
    });
  },
  /** `Writer.write` takes a number for the character with that code. */
  "characters-written": (invocation) => {
    const { run, args, at } = invocation;
    const [text = NOTHING] = args;
    const mayBeCode = text.options.some((option) => option.kind === "unknown" && option.type === "number");
    if (mayBeCode) return oneOf([unknownOption("a character given by its code", at, { type: "string" })]);
    const written = stringify(run, [text], at);
    return args.length > 1 ? piece(invocation, written) : written;
  },
} satisfies Record<string, Model>;
