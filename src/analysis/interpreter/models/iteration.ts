// Going through a collection: with a callback, an iterator or a stream.
import { seesThirdArgument } from "../../ir/walk.js";
import { anyOf } from "../../values/join.js";
import {
  another,
  cellOf,
  constant,
  isRequestData,
  isString,
  knownInteger,
  mapContents,
  NOTHING,
  unknown,
  type Value,
} from "../../values/value.js";
import { numberFrom, stringify } from "../conversions.js";
import { branch, verdict } from "../guards.js";
import { loosen } from "../heap.js";
import { canInline, passArguments, positional, resultTaint } from "../invoke.js";
import { elementOf, pairOf } from "../members.js";
import { promised } from "../promises.js";
import { change, onlyCell } from "./collections.js";
import { joinItems } from "./formats.js";
import { type Invocation, isMethod, type Model, operandsOf } from "./model.js";

const MAX_RANGE = 8;

function listOfAny({ run }: Invocation, element: Value): Value {
  return run.heap.allocate(cellOf("list", { rest: another(element) }));
}

/** The collection and the callback, which Python's functions take in the other order. */
function subjectsOf(invocation: Invocation): [Value, Value] | undefined {
  const [first, second, more] = operandsOf(invocation);
  if (!first || !second || more || invocation.named.size > 0) return undefined;
  return isMethod(invocation) ? [first, second] : [second, first];
}

function converterOf({ run, at }: Invocation, callback: Value): ((element: Value) => Value) | undefined {
  const [only, other] = callback.options;
  if (other) return undefined;
  if (only?.kind === "function") {
    const { fn } = only;
    if (fn.deferred || fn.kind === "method" || seesThirdArgument(fn) || !canInline(run, fn)) return undefined;
    return (element) => {
      const given = at.fn.module.dialect.prototypes
        ? positional(element, unknown("a position", at, { type: "number" }))
        : positional(element);
      passArguments(run, fn, given, at);
      return run.inline(only, given, at);
    };
  }
  const library = only?.kind === "unknown" && !only.isGuess ? (only.library ?? "") : "";
  if (
    !/^(Number|parseInt|parseFloat|int|float|String|str)$/.test(library) ||
    run.world.mutation.libraryPatchOf(at.fn.module, library)
  )
    return undefined;
  return (element) =>
    /^str/i.test(library)
      ? stringify(run, [element], at)
      : numberFrom([element], at, "Each value is turned into a number.");
}

/** Runs the callback once for any element, and gives what `use` makes of the element and the result. */
function overElements(invocation: Invocation, use: (element: Value, result: Value) => Value): Value | undefined {
  const { run, at } = invocation;
  const [collection, callback] = subjectsOf(invocation) ?? [];
  const convert = callback && converterOf(invocation, callback);
  // Python's `map` and Java's streams call it later, when the collection and the callback's variables may have changed.
  const isLate =
    !at.fn.module.dialect.prototypes &&
    !["call", "member"].includes(invocation.call.parent?.kind ?? "") &&
    !invocation.name.endsWith("forEach");
  if (!collection || !convert || isLate) return undefined;
  const element = elementOf(run, collection, at);
  run.heap.escape(element, at);
  const kept = anyOf([run.eachOf([() => use(element, convert(element)), () => NOTHING])]);
  run.heap.escape(kept, at);
  return kept;
}

function passing(invocation: Invocation): Value | undefined {
  const { run, at } = invocation;
  return overElements(invocation, (element, result) => {
    const sides = branch(run, result, at);
    const kept = sides[0].state.isDead ? NOTHING : sides[0].state.current(element);
    run.meet(sides);
    return anyOf([kept]);
  });
}

const every: Model = (invocation) => {
  const { run, call, receiver, at } = invocation;
  const passed = passing(invocation);
  const [only, other] = receiver.options;
  if (!passed || !only || other || passed.options.length === 0) return passed && verdict([], []);
  if (only.kind === "object") {
    // With an id of their own, its items share no fact with those of another list.
    const cell = run.heap.cell(only);
    if (cell?.items.length !== 0) return verdict([], []);
    run.heap.update(only, at, [], (old) => mapContents(old, another));
    return verdict([{ ...passed, id: run.heap.cell(only)?.rest.id ?? passed.id }], []);
  }
  // A closure with a name for the list would not see it as the object that is made here.
  const written = call.callee.kind === "member" ? call.callee.object : call.callee;

  const isShared = written.kind === "variable" && written.variable.isCaptured;
  return verdict(isRequestData(only) && !isShared ? [{ ...listOfAny(invocation, passed), id: receiver.id }] : [], []);
};

export const ITERATION_MODELS = {
  map: (invocation) => {
    const results = overElements(invocation, (_, result) => result);
    return results && listOfAny(invocation, results);
  },
  filter: (invocation) => {
    const kept = passing(invocation);
    return kept && listOfAny(invocation, kept);
  },
  find: (invocation) => {
    const kept = passing(invocation);
    return kept && anyOf([kept, constant(undefined)]);
  },
  every,
  /** An iterator or a stream: the same items, and a way to change the collection. */
  items: (invocation) => {
    const { run, at } = invocation;
    const [source, more] = operandsOf(invocation);
    const isStream = invocation.name.endsWith("stream") && source?.options.every(({ kind }) => kind === "unknown");
    if (!source || more || !(isStream || onlyCell(run, source))) return undefined;
    const items = listOfAny(invocation, elementOf(run, source, at));
    run.heap.link(items, source);
    return items;
  },
  /** Any item, or else one of the arguments. */
  "any-item": (invocation) => {
    const { run, at } = invocation;
    const [source = NOTHING, ...others] = operandsOf(invocation);
    if (!onlyCell(run, source)) return undefined;
    const item = anyOf([elementOf(run, source, at), ...others, constant(null)]);
    return /poll|pop|remove/.test(invocation.name) ? change(invocation, [], loosen, item) : item;
  },
  "add-anywhere": (invocation) =>
    change(
      invocation,
      invocation.args,
      (cell) => loosen(cell, ...invocation.args),
      anyOf([...invocation.args, verdict([], [])]),
    ),
  optional: (invocation) => listOfAny(invocation, anyOf(invocation.args)),
  "part-of-pair": ({ run, name, receiver }) => {
    const cell = onlyCell(run, receiver);
    const part = cell?.isMany ? cell.items[name.endsWith("Key") ? 0 : 1] : undefined;
    return cell && part && run.heap.readFrom(cell, [part]);
  },
  /** `enumerate` and `zip`. */
  pairs: (invocation) => {
    const { run, name, args, named, at } = invocation;
    const sources = name === "zip" ? args : args.slice(0, 1);
    if (named.size > 0) return undefined;
    const counter = name === "zip" ? [] : [numberFrom([unknown("a position", at)], at)];
    const pairs = listOfAny(
      invocation,
      pairOf(run, ...counter, ...sources.map((source) => elementOf(run, source, at))),
    );
    for (const source of sources) run.heap.link(pairs, source);
    return pairs;
  },
  range: ({ run, args, at }) => {
    const count = args.length === 1 ? knownInteger(args[0]) : undefined;
    const items =
      count !== undefined && count >= 0 && count <= MAX_RANGE
        ? Array.from({ length: count }, (_, index) => constant(index))
        : undefined;
    return run.heap.allocate(
      cellOf("tuple", { isImmutable: true, ...(items ? { items } : { rest: numberFrom(args, at) }) }),
    );
  },
  /** `Collectors.joining` holds its separator; the other collectors hold nothing. */
  collector: ({ run, name, args }) =>
    args.length > 1
      ? undefined
      : run.heap.allocate(
          cellOf("tuple", {
            library: "Collector",
            isImmutable: true,
            items: name.endsWith("joining") ? [args[0] ?? constant("")] : [],
          }),
        ),
  collect: (invocation) => {
    const { run, receiver, args, at } = invocation;
    const collector = args.length === 1 ? onlyCell(run, args[0]) : undefined;
    if (collector?.library !== "Collector") return undefined;
    const [separator] = collector.items;
    return separator ? joinItems(run, receiver, separator, at) : listOfAny(invocation, elementOf(run, receiver, at));
  },
  "resolved-promise": ({ run, call, args: [value = constant(undefined)], at }) => {
    const isPlain = value.options.every((option) => isString(option) || option.kind === "constant");
    return call.awaited && isPlain ? value : promised(run, value, at);
  },
  "all-promises": ({ run, call, args: [list = NOTHING], at }) => {
    const cell = onlyCell(run, list);
    const settle = (item: Value): Value => (item.options.length > 0 ? promised(run, item, at) : item);
    return call.awaited && cell?.shape === "list" && !cell.escaped
      ? run.heap.allocate(cellOf("list", { items: cell.items.map(settle), rest: settle(cell.rest) }))
      : promised(run, list, at);
  },
  "new-promise": ({ run, args, at }) => {
    const taints = args
      .flatMap(({ options }) => options)
      .flatMap((option) => (option.kind === "function" ? [resultTaint(run, option.fn, at)] : []));
    return run.options.watches ? undefined : unknown("the result of a promise", at, { taints });
  },
} satisfies Record<string, Model>;
