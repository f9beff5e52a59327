import type { Span } from "../../ir/ir.js";
import { anyOf } from "../../values/join.js";
import {
  another,
  type Cell,
  cellOf,
  constant,
  constantsOf,
  contentsOf,
  isNullish,
  isString,
  knownInteger,
  knownString,
  NONE,
  NOTHING,
  oneOf,
  unknown,
  type Value,
} from "../../values/value.js";
import { opaque } from "../conversions.js";
import { verdict } from "../guards.js";
import { isExact, keysOf, loosen, slotName, withEntry, withItem } from "../heap.js";
import { elementOf, lookUp, pairOf } from "../members.js";
import type { Run } from "../run.js";
import { contains } from "./membership.js";
import { type Invocation, type Model, operandsOf } from "./model.js";

export function onlyCell(run: Run, value: Value | undefined): Cell | undefined {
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

export function change(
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

/** The list of Java's variable arguments, for which a single array may stand. */
function listOf({ run, call, args, name }: Invocation): Cell | undefined {
  const [only] = args;
  if (!only || args.length > 1 || only.options.every((option) => isString(option) || option.kind === "constant"))
    return cellOf("list", { items: args });
  const written = call.args[0]?.value;
  const isArray = written?.kind === "list" || (written?.kind === "variable" && written.variable.type?.endsWith("[]"));
  return isArray && !name.includes("singleton") ? combineLists(run, [only]) : undefined;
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

function view(part: (cell: Cell, run: Run) => Value[]): Model {
  return (invocation) => {
    const { run } = invocation;
    const [source = NOTHING] = operandsOf(invocation);
    const cell = onlyCell(run, source);
    if (!cell && invocation.name.startsWith("Object.") && source.options.every(({ kind }) => kind === "unknown")) {
      const any = (): Value => opaque(run, "a key or a member of an object", [source], invocation.at);
      return run.heap.allocate(
        cellOf("list", { rest: invocation.name.endsWith("entries") ? pairOf(run, any(), any()) : any() }),
      );
    }
    if (!cell || !["record", "map", "set"].includes(cell.shape)) return undefined;
    const list = run.heap.allocate(cellOf("list", { rest: run.heap.readFrom(cell, part(cell, run)) }));
    if (!invocation.name.startsWith("Object.")) run.heap.link(list, source);
    // A Java entry writes through to its map.
    if (invocation.name.endsWith("entrySet")) run.heap.link(onlyCell(run, list)?.rest ?? NOTHING, source);
    return { ...list, reasons: source.reasons };
  };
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
  "list-of": (invocation) => {
    const { run, args } = invocation;
    const cell = listOf(invocation);
    const list = cell && run.heap.allocate(cell);
    if (list && args.length === 1) run.heap.link(list, args[0] ?? NOTHING);
    return list;
  },
  "immutable-of": (invocation) => {
    const cell = listOf(invocation);
    return (
      cell &&
      invocation.run.heap.allocate({
        ...(invocation.name.includes("Set") ? { ...loosen(cell), shape: "set" } : cell),
        isImmutable: true,
      })
    );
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
  entries: view((cell, run) =>
    cell.shape === "set"
      ? [pairOf(run, cell.rest, cell.rest)]
      : [pairOf(run, run.heap.readFrom(cell, keysOf(cell)), run.heap.readFrom(cell, contentsOf(cell)))],
  ),
  /** `Object.assign` and `dict.update`. */
  merge: (invocation) => {
    const { run, at, named } = invocation;
    const [target = NOTHING, ...sources] = operandsOf(invocation);
    const cells = [target, ...sources].map((value) => (value.options.length === 1 ? onlyCell(run, value) : undefined));
    const isKnown = (cell: Cell | undefined): cell is Cell =>
      cell?.shape === "record" && isExact(cell) && [...cell.slots.values()].every(({ isCertain }) => isCertain);
    if (named.size > 0 || !cells.every(isKnown)) return undefined;
    const slots = cells.slice(1).flatMap((cell) => [...cell.slots.values()]);
    const edit = (old: Cell): Cell =>
      slots.reduce((cell, { key, value }) => withEntry(cell, oneOf([key]), value, at), old);
    return change(
      { ...invocation, receiver: target },
      slots.map(({ value }) => value),
      edit,
      invocation.name.endsWith("assign") ? target : constant(null),
    );
  },
  "take-key": (invocation) => {
    const {
      run,
      receiver,
      args: [key, fallback],
      at,
    } = invocation;
    const cell = onlyCell(run, receiver);
    if (!cell || !key) return undefined;
    const keys = constantsOf(key)?.map((option) => slotName(option, at, cell));
    const forget = (old: Cell): Cell => ({
      ...old,
      slots: new Map(
        [...old.slots].map(([name, slot]) => [
          name,
          { ...slot, isCertain: slot.isCertain && keys?.includes(name) === false },
        ]),
      ),
    });
    return change(
      invocation,
      [],
      forget,
      anyOf([
        lookUp(run, cell, key, fallback ?? constant(null), at),
        ...(at.fn.module.dialect.prototypes ? [verdict([], [])] : []),
      ]),
    );
  },
  "fill-list": (invocation) => {
    const [value, start] = invocation.args;
    return value && !start
      ? change(invocation, [value], (cell) => ({ ...cell, items: NONE, rest: another(value) }), invocation.receiver)
      : undefined;
  },
  /** `Array(…)`, whose only argument is its length or its item, and `nCopies(count, item)`. */
  copies: ({ run, name, args }) =>
    run.heap.allocate(
      cellOf("list", { rest: anyOf(name === "Array" ? [...args, constant(undefined)] : args.slice(1)) }),
    ),
  splice: (invocation) => {
    const { run, receiver, args, at } = invocation;
    const [start, count] = args.map(knownInteger);
    const removed = run.heap.allocate(cellOf("list", { rest: elementOf(run, receiver, at) }));
    const added = args.slice(2);
    const edit = (cell: Cell): Cell =>
      start !== undefined && count !== undefined && isExact(cell)
        ? { ...cell, items: cell.items.toSpliced(start, count, ...added) }
        : loosen(cell, ...added);
    return change(invocation, added, edit, removed);
  },
  "item-at": ({ run, receiver, args: [key = NOTHING], at }) => {
    const cell = onlyCell(run, receiver);
    const position = knownInteger(key);
    const item = cell && isExact(cell) && position !== undefined ? cell.items.at(position) : undefined;
    return (
      cell && (item ? run.heap.readFrom(cell, [item]) : anyOf([elementOf(run, receiver, at), constant(undefined)]))
    );
  },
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
    return cell && (key ? lookUp(run, cell, key, missing, at) : elementOf(run, receiver, at));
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
} satisfies Record<string, Model>;
