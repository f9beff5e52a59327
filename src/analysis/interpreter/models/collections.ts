import type { Span } from "../../ir/ir.js";
import { seesThirdArgument } from "../../ir/walk.js";
import { WORD } from "../../values/characters.js";
import { anyOf } from "../../values/join.js";
import { blurValue, reasonsOf } from "../../values/text.js";
import {
  type Cell,
  cellOf,
  constant,
  contentsOf,
  isNullish,
  isString,
  knownInteger,
  knownString,
  NOTHING,
  oneOf,
  unknown,
  type Value,
} from "../../values/value.js";
import { among, branch, confined, lacking, verdict } from "../guards.js";
import { isExact, keysOf, loosen, withEntry, withItem } from "../heap.js";
import { canInline, passArguments, positional } from "../invoke.js";
import { elementOf, lookUp } from "../members.js";
import type { Run } from "../run.js";
import { type Invocation, type Model, operandsOf } from "./model.js";

const SEQUENCES: readonly string[] = ["list", "tuple", "set"];

function onlyCell(run: Run, value: Value | undefined): Cell | undefined {
  const options = value?.options.filter((option) => !isNullish(option)) ?? [];
  return options[0] && options.length === 1 ? run.heap.cell(options[0]) : undefined;
}

/** The lists one after another, if all are lists. */
export function combineLists(run: Run, lists: readonly Value[]): Cell | undefined {
  let combined = cellOf("list");
  for (const list of lists) {
    const cell = onlyCell(run, list);
    if (!cell || (cell.shape !== "list" && cell.shape !== "tuple")) return undefined;
    const rest = cell.escaped ? run.heap.readFrom(cell, contentsOf(cell)) : cell.rest;
    const items = cell.escaped ? [] : cell.items;
    combined = isExact(combined)
      ? { ...combined, items: [...combined.items, ...items], rest }
      : { ...combined, rest: anyOf([combined.rest, ...items, rest]) };
  }
  return onlyCell(run, lists[0])?.shape === "tuple" ? { ...combined, shape: "tuple" } : combined;
}

/** Whether a collection has an item or a key, or a string has a part. */
export function contains(run: Run, haystack: Value, needle: Value, at: Span, how: "item" | "inherited-key"): Value {
  const cells = haystack.options.filter((option) => !isNullish(option)).map((option) => run.heap.cell(option));
  const [whole, part] = [knownString(haystack), knownString(needle)];
  if (whole !== undefined && part !== undefined && how === "item")
    return constant(whole.includes(part), reasonsOf([haystack, needle]));
  if (cells.length === 0 || !cells.every((cell) => cell !== undefined)) {
    const isText =
      how === "item" &&
      cells.every((cell) => !cell) &&
      haystack.options.every((option) => option.kind !== "unknown" || !option.library);
    if (whole !== undefined && isText && needle.options.every(isString))
      return verdict(
        confined(run, needle, blurValue(haystack, at).characters, at, "This test lets only listed characters pass."),
        [],
      );
    return verdict([], isText && part !== undefined ? lacking(run, haystack, part, at) : []);
  }
  const isKeyed = (cell: Cell): boolean => cell.shape === "record" || cell.shape === "map";
  if (cells.some((cell) => cell.escaped || !(isKeyed(cell) || (SEQUENCES.includes(cell.shape) && how === "item"))))
    return verdict([], []);
  const members = run.heap.snapshot(
    anyOf([...cells.flatMap((cell) => (isKeyed(cell) ? keysOf(cell) : contentsOf(cell))), oneOf([], haystack.reasons)]),
    at,
  );
  if (how === "item") return verdict(among(run, needle, members, at), []);
  // Every object also has `constructor`, `__proto__` and a few more.
  return verdict(
    among(run, needle, members, at).length > 0
      ? confined(run, needle, WORD | blurValue(members, at).characters, at, "This test lets only listed keys pass.")
      : [],
    [],
  );
}

function change(
  { run, receiver, at }: Invocation,
  added: readonly Value[],
  edit: (cell: Cell) => Cell,
  result?: Value,
): Value {
  for (const option of receiver.options) run.heap.update(option, at, added, edit);
  return result ?? unknown("the result of changing a collection", at);
}

function take(invocation: Invocation, position: (cell: Cell) => number | undefined): Value | undefined {
  const { run, receiver, at } = invocation;
  const cell = onlyCell(run, receiver);
  if (!cell) return undefined;
  const index = cell.escaped ? undefined : position(cell);
  const item = index === undefined || index < 0 ? undefined : cell.items[index];
  if (item && index !== undefined)
    return change(invocation, [], (old) => ({ ...old, items: old.items.toSpliced(index, 1) }), item);
  return change(
    invocation,
    [],
    loosen,
    anyOf([elementOf(run, receiver, at), unknown("the result of a removal", at, { type: "boolean" })]),
  );
}

function copyInto(shape: "list" | "set"): Model {
  return (invocation) => {
    const { run, at, name, named } = invocation;
    const [source, more] = operandsOf(invocation);
    if (
      (more && !name.endsWith("toArray")) ||
      named.has("key") ||
      (name.endsWith("toArray") && more && onlyCell(run, more)?.items.length !== 0)
    )
      return undefined;
    const isCapacity = !source || knownInteger(source) !== undefined;
    const ordered = source && shape === "list" && name !== "sorted" ? combineLists(run, [source]) : undefined;
    const isCollection = source?.options.every((option) => option.kind !== "function");
    if (!isCapacity && !isCollection) return undefined;
    const copy = run.heap.allocate(
      ordered
        ? { ...ordered, shape }
        : cellOf(shape, { rest: isCapacity ? NOTHING : elementOf(run, source, at), isImmutable: name === "frozenset" }),
    );
    return { ...copy, reasons: source?.reasons ?? copy.reasons };
  };
}

function mapOf(run: Run, pairs: readonly (readonly Value[])[], start: Cell, at: Span): Value {
  return run.heap.allocate(
    pairs.reduce((cell, [key = NOTHING, value = NOTHING]) => withEntry(cell, key, value, at), start),
  );
}

const newMap: Model = (invocation) => {
  const { run, at, named } = invocation;
  const [source] = operandsOf(invocation);
  const shape = at.fn.module.dialect.sequenceOperators ? "record" : "map";
  const keywords = [...named].map(([name, value]) => [constant(name), value]);
  const cell = onlyCell(run, source);
  if (!source || knownInteger(source) !== undefined) return mapOf(run, keywords, cellOf(shape), at);
  if (cell?.shape === shape && !cell.escaped)
    return mapOf(run, keywords, cellOf(shape, { slots: cell.slots, rest: cell.rest, restKeys: cell.restKeys }), at);
  const pairs = cell?.shape === "list" && isExact(cell) ? cell.items.map((item) => onlyCell(run, item)) : undefined;
  return pairs?.every((pair) => pair && isExact(pair) && pair.items.length === 2)
    ? mapOf(run, [...pairs.map((pair) => pair?.items ?? []), ...keywords], cellOf(shape), at)
    : undefined;
};

function view(part: (cell: Cell) => Value[]): Model {
  return (invocation) => {
    const { run } = invocation;
    const [source = NOTHING] = operandsOf(invocation);
    const cell = onlyCell(run, source);
    if (!cell || !["record", "map", "set"].includes(cell.shape)) return undefined;
    const list = run.heap.allocate(cellOf("list", { rest: run.heap.readFrom(cell, part(cell)) }));
    if (!invocation.name.startsWith("Object.")) run.heap.link(list, source);
    return { ...list, reasons: source.reasons };
  };
}

/** Runs a callback once for any element, and hands `use` the element and the result. */
function overElements(invocation: Invocation, use: (element: Value, result: Value) => Value): Value | undefined {
  const { run, receiver, args, at } = invocation;
  const [callback] = args[0]?.options ?? [];
  const isNumeric = callback?.kind === "unknown" && (callback.library === "Number" || callback.library === "parseInt");
  const isFunction =
    callback?.kind === "function" &&
    !callback.fn.deferred &&
    !seesThirdArgument(callback.fn) &&
    canInline(run, callback.fn);
  if (args.length !== 1 || args[0]?.options.length !== 1 || !(isNumeric || isFunction)) return undefined;
  const element = elementOf(run, receiver, at);
  run.heap.escape(element, at);
  const given = positional(element, unknown("a position", at, { type: "number" }));
  if (isFunction) passArguments(run, callback.fn, given, at);
  const apply = (): Value =>
    isFunction
      ? run.inline(callback, given, at)
      : unknown("a number", at, {
          type: "number",
          checks: [{ type: "sanitizer", at, why: "Each value is turned into a number." }],
        });
  const kept = run.eachOf([() => use(element, apply()), () => NOTHING]);
  run.heap.escape(kept, at);
  return run.heap.allocate(cellOf("list", { rest: anyOf([kept]) }));
}

export const COLLECTION_MODELS = {
  "new-list": copyInto("list"),
  "new-set": copyInto("set"),
  "new-map": newMap,
  "new-array": ({ run, args }) => {
    const size = knownInteger(args[0]);
    return run.heap.allocate(
      size !== undefined && size >= 0 && size <= 64
        ? cellOf("list", { items: Array.from({ length: size }, () => constant(null)) })
        : cellOf("list", { rest: constant(null) }),
    );
  },
  "list-of": ({ run, args }) => {
    const [only] = args;
    if (!only || args.length > 1 || only.options.every((option) => isString(option) || option.kind === "constant"))
      return run.heap.allocate(cellOf("list", { items: args }));
    return undefined;
  },
  "immutable-of": ({ run, args, name }) => {
    const cell = cellOf("list", { items: args, isImmutable: true });
    const mayBeArray =
      args.length === 1 && !args[0]?.options.every((option) => isString(option) || option.kind === "constant");
    return mayBeArray ? undefined : run.heap.allocate(name.includes("Set") ? { ...loosen(cell), shape: "set" } : cell);
  },
  "map-of": ({ run, args, at }) =>
    mapOf(
      run,
      args.flatMap((key, index) => (index % 2 === 0 ? [[key, args[index + 1] ?? NOTHING]] : [])),
      cellOf("map", { isImmutable: true }),
      at,
    ),
  freeze: ({ run, call, args: [value], at }) => {
    const isFresh = ["record", "list"].includes(call.args[0]?.value.kind ?? "");
    for (const option of isFresh ? (value?.options ?? []) : [])
      run.heap.update(option, at, [], (cell) => ({ ...cell, isImmutable: true }));
    return value;
  },
  keys: view(keysOf),
  values: view(contentsOf),
  contains: ({ run, receiver, args, at }) =>
    args[0] && args.length === 1 ? contains(run, receiver, args[0], at, "item") : undefined,
  "has-own": ({ run, args: [object, key], at }) =>
    object && key && onlyCell(run, object)?.shape === "record"
      ? contains(run, object, key, at, "item")
      : verdict([], []),
  "index-of": ({ run, receiver, args, at }) => {
    const [whole, part] = [knownString(receiver), knownString(args[0])];
    if (whole !== undefined && part !== undefined && args.length === 1 && /^[ -~]*$/.test(whole))
      return constant(whole.indexOf(part));
    const position = unknown("a position", at, {
      type: "number",
      marks: receiver.options
        .concat(...args.map(({ options }) => options))
        .every((option) => option.kind === "constant" || (option.kind === "unknown" && option.marks.includes("fixed")))
        ? ["fixed"]
        : [],
    });
    return args[0] && args.length === 1
      ? { ...position, derivation: { how: "position", from: contains(run, receiver, args[0], at, "item") } }
      : position;
  },
  append: (invocation) =>
    change(
      invocation,
      invocation.args,
      (cell) => (cell.shape === "set" ? loosen(cell, ...invocation.args) : invocation.args.reduce(withItem, cell)),
      invocation.name === "set.add" ? invocation.receiver : undefined,
    ),
  "append-all": (invocation) => {
    const { run, receiver, args, at } = invocation;
    const combined = args.length === 1 ? combineLists(run, [receiver, ...args]) : undefined;
    const added = elementOf(run, args.at(-1) ?? NOTHING, at);
    return change(invocation, [added], (cell) =>
      combined ? { ...cell, items: combined.items, rest: combined.rest } : loosen(cell, added),
    );
  },
  prepend: (invocation) =>
    change(invocation, invocation.args, (cell) => ({ ...cell, items: [...invocation.args, ...cell.items] })),
  insert: (invocation) => {
    const [first = NOTHING, second] = invocation.args;
    const position = knownInteger(first);
    return change(invocation, [second ?? first], (cell) => {
      if (!second && cell.shape === "list") return withItem(cell, first);
      const fits = second && position !== undefined && position >= 0 && position <= cell.items.length;
      return fits ? { ...cell, items: cell.items.toSpliced(position, 0, second) } : loosen(cell, second ?? first);
    });
  },
  "take-first": (invocation) => take(invocation, () => 0),
  "take-last": (invocation) =>
    take(invocation, (cell) =>
      invocation.args[0] && invocation.at.fn.module.dialect.sequenceOperators
        ? knownInteger(invocation.args[0])
        : isExact(cell)
          ? cell.items.length - 1
          : undefined,
    ),
  "take-at": (invocation) =>
    take(invocation, () =>
      invocation.call.args[0]?.value.kind === "literal" ? knownInteger(invocation.args[0]) : undefined,
    ),
  reorder: (invocation) =>
    invocation.args.some(({ options }) => options.some(({ kind }) => kind === "function"))
      ? undefined
      : change(invocation, [], loosen, anyOf([invocation.receiver, verdict([], [])])),
  get: ({ run, receiver, args: [key, fallback], at }) => {
    const cell = onlyCell(run, receiver);
    const missing =
      fallback ?? (cell?.shape === "list" ? NOTHING : constant(at.fn.module.dialect.prototypes ? undefined : null));
    return cell && key && lookUp(run, cell, key, missing, at);
  },
  put: (invocation) => {
    const { run, receiver, args, at } = invocation;
    const [key, value] = args;
    const cell = onlyCell(run, receiver);
    if (!cell || !key || !value) return undefined;
    const position = knownInteger(key) ?? -1;
    const result = at.fn.module.dialect.prototypes ? receiver : lookUp(run, cell, key, constant(null), at);
    return change(
      invocation,
      args,
      (old) =>
        old.shape !== "list"
          ? withEntry(old, key, value, at)
          : position >= 0 && position < old.items.length
            ? { ...old, items: old.items.with(position, value) }
            : loosen(old, value),
      result,
    );
  },
  map: (invocation) => overElements(invocation, (_, result) => result),
  filter: (invocation) =>
    overElements(invocation, (element, result) => {
      const { run, at } = invocation;
      const sides = branch(run, result, at);
      const kept = sides[0].state.isDead ? NOTHING : sides[0].state.current(element);
      run.meet(sides);
      return anyOf([kept]);
    }),
} satisfies Record<string, Model>;
