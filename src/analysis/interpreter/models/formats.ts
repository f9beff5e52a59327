// Formatting and joining, which build a text from a pattern and values.

import type { Span } from "../../ir/ir.js";
import { blur, choiceOf, isFixed } from "../../values/blur.js";
import { ANY_CHARACTER, inAnyCase, WHITE_SPACE, WORD } from "../../values/characters.js";
import { anyOf } from "../../values/join.js";
import { append, blurValue, product, reasonsOf, textsOf, textValue } from "../../values/text.js";
import {
  constant,
  constantsOf,
  contentsOf,
  isNullish,
  isString,
  NONE,
  NOTHING,
  type Option,
  oneOf,
  type Value,
} from "../../values/value.js";
import { numberFrom, stringify } from "../conversions.js";
import { isExact, slotName } from "../heap.js";
import { elementOf } from "../members.js";
import type { Run } from "../run.js";
import type { Model } from "./model.js";

/** Any text that the values could make. */
function jumble(run: Run, values: readonly Value[], at: Span): Value {
  const all = blur(["", ...values.map((value) => blurValue(run.heap.snapshot(value, at), at))], at);
  // Java's patterns can only copy, pad and hash strings. `%c` makes any character of a number, and Python's do more.
  const isText = (option: Option): boolean => isString(option) || isNullish(option);
  const onlyCopies = at.fn.module.dialect.enforcesTypes && values.every(({ options }) => options.every(isText));
  const characters = onlyCopies ? inAnyCase(all.characters) | WORD | WHITE_SPACE : ANY_CHARACTER;
  return oneOf(
    [{ ...all, characters, checks: onlyCopies ? all.checks : NONE }],
    isFixed(all) ? reasonsOf(values) : NONE,
  );
}

/** Fills each of the constant patterns. `fill` gives undefined for a field that is not understood. */
function format(
  run: Run,
  pattern: Value,
  field: RegExp,
  fill: (match: string, next: () => number) => Value | undefined,
  at: Span,
): Value | undefined {
  const results = constantsOf(pattern)?.map(({ value }) => {
    let count = 0;
    const pieces = String(value)
      .split(field)
      .map((piece, index) => (index % 2 === 0 ? constant(piece, pattern.reasons) : fill(piece, () => count++)));
    return pieces.every((piece) => piece !== undefined) ? stringify(run, pieces, at) : undefined;
  });
  return results?.every((result) => result !== undefined) ? anyOf(results) : undefined;
}

function fillPercent(
  run: Run,
  pattern: Value,
  args: readonly Value[] | undefined,
  byName: (name: string) => Value | undefined,
  at: Span,
): Value | undefined {
  const fill = (match: string, next: () => number): Value | undefined => {
    if (match === "%%" || match === "%n") return constant(match === "%%" ? "%" : "\n");
    const [, name, position, flags, conversion = ""] = /^%(?:\((\w+)\)|(\d+)\$)?([-\d.,]*)(.)$/.exec(match) ?? [];
    const value = name ? byName(name) : args?.[position ? Number(position) - 1 : next()];
    if (value && "dif".includes(conversion) && conversion !== "")
      return numberFrom([value], at, "The value is formatted as a number.");
    return conversion === "s" && flags === "" ? value : undefined;
  };
  return format(run, pattern, /(%(?:\(\w+\)|\d+\$)?[-\d.,]*.)/s, fill, at);
}

/** What a dictionary that is known exactly has under a name. */
function itemOf(run: Run, { options: [only, other] }: Value, name: string, at: Span): Value | undefined {
  const cell = only && !other ? run.heap.cell(only) : undefined;
  const isKnown = cell?.shape === "record" && isExact(cell);
  return isKnown ? cell.slots.get(slotName({ kind: "constant", value: name }, at, cell))?.value : undefined;
}

/** Python's `pattern % values`. */
export function percentFormat(run: Run, pattern: Value, values: Value, at: Span): Value {
  const [only] = values.options;
  const cell = only && values.options.length === 1 ? run.heap.cell(only) : undefined;
  const byName = (name: string): Value | undefined => itemOf(run, values, name, at);
  const mayBeTuple = !cell && values.options.some((option) => run.heap.cell(option));
  const args = cell?.shape === "tuple" ? (isExact(cell) ? cell.items : undefined) : mayBeTuple ? undefined : [values];
  return fillPercent(run, pattern, args, byName, at) ?? jumble(run, [pattern, values], at);
}

export function joinItems(run: Run, list: Value, separator: Value, at: Span): Value {
  const joined = list.options.map((option) => {
    const cell = run.heap.cell(option);
    if (cell && (cell.shape === "list" || cell.shape === "tuple") && isExact(cell) && cell.items.length < 100) {
      return stringify(
        run,
        cell.items.flatMap((item, index) => (index > 0 ? [separator, item] : [item])),
        at,
      );
    }
    const element = run.heap.snapshot(elementOf(run, oneOf([option]), at), at);
    const items = textsOf(element, at).map((parts) =>
      parts.map((part) =>
        typeof part === "object" && part.kind === "unknown" ? { ...part, identity: undefined } : part,
      ),
    );
    const more = choiceOf(product(textsOf(separator, at), items, at), true, at);
    const texts = [
      [],
      ...(items.length > 8 ? [[choiceOf(items, false, at)]] : items).map((first) => append(first, [more], at)),
    ];
    return textValue(texts, reasonsOf([element, separator, ...(cell ? contentsOf(cell).slice(0, 4) : [])]));
  });
  return anyOf(joined);
}

export const FORMAT_MODELS = {
  "percent-format": ({ run, name, receiver, args, at }) => {
    const operands = name === "string.formatted" ? [receiver, ...args] : args;
    const isLocale = operands[0]?.options.every(
      (option) => option.kind === "unknown" && /^java\.util\.Locale/.test(option.library ?? option.why),
    );
    const [pattern = NOTHING, ...rest] = operands.slice(isLocale ? 1 : 0);
    const [only] = rest.length === 1 && rest[0]?.options.length === 1 ? rest[0].options : [];
    const array = only && at.fn.module.dialect.enforcesTypes ? run.heap.cell(only) : undefined;
    const values = array?.shape === "list" ? (isExact(array) ? array.items : undefined) : rest;
    // Node appends the arguments that the pattern has no place for.
    const hasSurplus =
      at.fn.module.dialect.prototypes &&
      constantsOf(pattern)?.some(
        ({ value }) => (String(value).replaceAll("%%", "").match(/%/g)?.length ?? 0) < rest.length,
      );
    return (
      (hasSurplus ? undefined : fillPercent(run, pattern, values, () => undefined, at)) ??
      jumble(run, [pattern, ...(values ?? rest)], at)
    );
  },
  "brace-format": ({ run, receiver, args, named, at }) => {
    const fill = (match: string, next: () => number): Value | undefined => {
      if (match === "{{" || match === "}}") return constant(match[0]);
      const [, key, member, numeric] = /^\{(\w*)(?:\[([a-z_]\w*)\])?(:\d*(?:\.\d+)?[df])?\}$/.exec(match) ?? [];
      const given =
        key === undefined ? undefined : /^\d*$/.test(key) ? args[key === "" ? next() : Number(key)] : named.get(key);
      const value = given && member ? itemOf(run, given, member, at) : given;
      return value && numeric ? numberFrom([value], at, "The value is formatted as a number.") : value;
    };
    return (
      format(run, receiver, /(\{\{|\}\}|\{[^{}]*\}?)/, fill, at) ??
      jumble(run, [receiver, ...args, ...named.values()], at)
    );
  },
  "join-items": ({ run, receiver, args, at }) =>
    joinItems(run, receiver, args[0] ? stringify(run, [args[0]], at) : constant(","), at),
  "join-with": ({ run, name, receiver, args, at }) => {
    const [separator = NOTHING, ...items] = name === "string.join" ? [receiver, ...args] : args;
    const [only] = items;
    if (only && items.length === 1 && (name === "string.join" || only.options.every((option) => run.heap.cell(option))))
      return joinItems(run, only, separator, at);
    return jumble(run, [separator, ...items], at);
  },
} satisfies Record<string, Model>;
