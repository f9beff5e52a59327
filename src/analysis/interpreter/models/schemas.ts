// Zod's schemas. One stands for all that it can give: a leaf holds that as its item, an object its members as slots.
import { uniteReasons } from "../../values/blur.js";
import { ALPHANUMERIC, charactersOf } from "../../values/characters.js";
import { anyOf } from "../../values/join.js";
import { derived, mapHoles, withReason } from "../../values/text.js";
import {
  type Cell,
  cellOf,
  constant,
  constantsOf,
  isNullish,
  NOTHING,
  oneOf,
  type Slot,
  type Unknown,
  unknown,
  type Value,
} from "../../values/value.js";
import { opaque } from "../conversions.js";
import { envelope, verdict } from "../guards.js";
import { isExact, withEntry } from "../heap.js";
import { elementOf } from "../members.js";
import { onlyCell } from "./collections.js";
import type { Invocation, Model } from "./model.js";

const IDENTIFIER = ALPHANUMERIC | charactersOf("-");

function schemaOf({ run }: Invocation, contents: Partial<Cell>): Value {
  return run.heap.allocate(cellOf("tuple", { library: "Schema", isImmutable: true, ...contents }));
}

function leaf(invocation: Invocation, admitted: Value): Value {
  return schemaOf(invocation, { items: [admitted] });
}

function leafOf(more: Partial<Unknown>): Model {
  return (invocation) => leaf(invocation, unknown("what a schema admits", invocation.at, more));
}

/** The receiver, if it is a leaf, with a change to what it admits. */
function changed(invocation: Invocation, change: (admitted: Value) => Value): Value | undefined {
  const admitted = onlyCell(invocation.run, invocation.receiver)?.items[0];
  return admitted && leaf(invocation, change(admitted));
}

function parse(invocation: Invocation, schema: Value, input: Value): Value {
  const { run, at } = invocation;
  const cell = onlyCell(run, schema);
  if (cell?.library !== "Schema") return opaque(run, "what a schema that is not modelled gives", [input], at);
  const [admitted] = cell.items;
  if (!admitted) {
    const members = [...cell.slots].map(([name, { key, value: member }]): [string, Slot] => {
      const value = parse(invocation, member, input);
      // An optional member that was not sent is left out, and so overrides nothing when the result is spread.
      const mayBeMissing = value.options.some(
        (option) => isNullish(option) || (option.kind === "unknown" && option.type === "any"),
      );
      return [name, { key, value, isCertain: !mayBeMissing }];
    });
    return run.heap.allocate(cellOf("record", { slots: new Map(members) }));
  }
  const why = "The schema admits only such values.";
  if (constantsOf(admitted)) return withReason(oneOf(admitted.options, admitted.reasons), envelope(at, why));
  const taints = derived(run.heap.taintsIn(input, at));
  const check = (hole: Unknown): Unknown => ({
    ...hole,
    taints,
    checks: uniteReasons(hole.checks, [envelope(at, why)]),
  });
  return oneOf(mapHoles(admitted, check).options);
}

export const SCHEMA_MODELS = {
  "schema-of-text": leafOf({ type: "string" }),
  "schema-of-number": leafOf({ type: "number" }),
  "schema-of-boolean": leafOf({ type: "boolean" }),
  "schema-of-uuid": leafOf({ type: "string", characters: IDENTIFIER }),
  /** The list is read late, so only one that is written in place is certain. */
  "schema-of-listed": (invocation) => {
    const { run, call, args, at } = invocation;
    const listed = call.args[0]?.value.kind === "list" ? elementOf(run, args[0] ?? NOTHING, at) : undefined;
    return listed && constantsOf(listed) && leaf(invocation, listed);
  },
  "schema-of-object": (invocation) => {
    const { run, call, args } = invocation;
    const members = call.args[0]?.value.kind === "record" ? onlyCell(run, args[0]) : undefined;
    return members && isExact(members) ? schemaOf(invocation, { slots: members.slots }) : undefined;
  },
  "schema-or-default": (invocation) => {
    const [fallback = constant(invocation.name.endsWith("nullable") ? null : undefined)] = invocation.args;
    return constantsOf(fallback) && changed(invocation, (admitted) => anyOf([admitted, fallback]));
  },
  "schema-parse": (invocation) => parse(invocation, invocation.receiver, invocation.args[0] ?? NOTHING),
  "schema-try": (invocation) => {
    const { run, receiver, args, at } = invocation;
    const [input = NOTHING] = args;
    const outcome = {
      success: verdict([], []),
      data: anyOf([parse(invocation, receiver, input), constant(undefined)]),
      error: opaque(run, "a schema's complaint", [input], at),
    };
    const add = (record: Cell, [name, value]: [string, Value]): Cell => withEntry(record, constant(name), value, at);
    return run.heap.allocate(Object.entries(outcome).reduce(add, cellOf("record")));
  },
} satisfies Record<string, Model>;
