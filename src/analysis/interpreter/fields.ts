// Reading the fields of instances and plain objects.
import type { Class, Span } from "../ir/ir.js";
import { nameOf } from "../ir/walk.js";
import { dispatchMethod } from "../program/dispatch.js";
import { uniteTaints } from "../values/blur.js";
import { anyOf } from "../values/join.js";
import { derived } from "../values/text.js";
import {
  type Cell,
  constant,
  type Option,
  oneOf,
  type Taint,
  type Unknown,
  unknown,
  type Value,
} from "../values/value.js";
import { assignedBy } from "./assigned.js";
import { resultTaint } from "./invoke.js";
import type { Run } from "./run.js";
import { coerce } from "./types.js";
import { readVariable } from "./variables.js";

/** The members that every JavaScript object has. */
export const INHERITED = new Set(Object.getOwnPropertyNames(Object.prototype));

/** The class that the option is, or is an instance of. */
export function classOf(run: Run, option: Option): Class | undefined {
  if (option.kind === "class") return option.cls;
  return option.kind === "unknown" ? option.instanceOf : run.heap.cell(option)?.cls;
}

export function fieldOf(run: Run, cls: Class | undefined, name: string, at: Span): Taint {
  const home = cls && run.world.fields.homeOf(cls, name);
  const key = `${(home?.initializer ?? at.fn).module.path} ${home?.qualifiedName} ${name}`;
  return { origin: run.world.origin(key, "store", at, name), trail: undefined, isHeld: true };
}

/** Where the members go that code hangs on `this` outside a class, or that middleware hangs on a request. */
export function attachedTo(run: Run, { why, library }: Unknown, name: string, at: Span): Taint | undefined {
  if (library === "Request" || library === "Response.locals")
    return { origin: run.world.origin(`${library} ${name}`, "store", at, name), trail: undefined };
  return why === "`this`" ? fieldOf(run, undefined, name, at) : undefined;
}

/** A member such as `this.db` is taken for what a parameter of that name would be. */
export function guessed(run: Run, name: string, at: Span): string | undefined {
  const { parameterNames } = run.world.program.catalog.framework(at.fn.module);
  return Object.hasOwn(parameterNames, name) && name === "db" ? parameterNames[name] : undefined;
}

export function anyResult(values: readonly Value[], why: string, at: Span): Value {
  const [only] = values;
  const value = only && values.length === 1 ? only : anyOf(values);
  return value.options.length > 0 ? value : unknown(why, at);
}

export function readField(run: Run, option: Option, cell: Cell, name: string, at: Span): Value {
  const { program } = run.world;
  const slot = cell.slots.get(`string:${name}`);
  const variable = cell.cls && program.staticOf(cell.cls, name);
  const found = [slot?.value ?? cell.rest, ...(variable ? [readVariable(run, variable, at)] : [])];
  if (cell.cls && !slot?.isCertain && !variable) {
    // A method that is read keeps its instance, and a field that was never set has a default.
    if (program.ancestry(cell.cls).some(({ methods }) => methods.has(name))) run.heap.escape(oneOf([option]), at);
    found.push(unknown(`the field ${name}`, at));
  } else if (!slot?.isCertain && !variable) {
    if (name === "default" && !slot) return oneOf([option]);
    found.push(INHERITED.has(name) ? unknown(`the inherited member ${name}`, at) : constant(undefined));
  }
  if (cell.cls && cell.escaped) {
    const listed = variable ? undefined : listedField(run, cell.escaped, cell.cls, name, at);
    if (listed) return listed;
    found.push(readUnknownField(run, cell.escaped, cell.cls, name, at));
  }
  const { escaped } = cell;
  const taints = escaped ? run.world.taintsOfMember(escaped.taints, name) : [];
  return run.heap.readFrom(
    escaped ? { ...cell, escaped: { ...escaped, taints } } : cell,
    found.filter(({ options }) => options.length > 0),
  );
}

/** All that the tree stores in a field, if nothing else can get there. */
function listedField(run: Run, instance: Unknown, cls: Class, name: string, at: Span): Value | undefined {
  const { fields } = run.world;
  if (
    !run.options.watches ||
    instance.taints.some(({ origin }) => origin.kind === "source" && !at.fn.module.dialect.prototypes)
  )
    return undefined;
  const relatives = fields.relatives(cls);
  const declaring = relatives.find(({ fieldTypes }) => fieldTypes.has(name));
  const isTyped = at.fn.module.dialect.enforcesTypes;
  if (
    relatives.some(({ methods, statics }) => statics.has(name) || (!isTyped && methods.has(name))) ||
    (isTyped && !declaring)
  )
    return undefined;
  const stores = fields.storesTo(cls, name);
  const stored = stores && assignedBy(run, stores);
  if (!stored) return undefined;
  run.assumptions.add("Only the tree's own code sets the fields of its objects.");
  const type = declaring?.fieldTypes.get(name);
  const unset = /^[a-z]+$/.test(type ?? "")
    ? unknown("a default", at, { marks: ["fixed"] })
    : constant(isTyped ? null : undefined);
  return coerce(run, anyOf([stored, unset]), type, { ...at, fn: declaring?.initializer ?? at.fn });
}

/** Whether a servlet keeps the writer of its response in this field. */
function holdsPage(run: Run, cls: Class, name: string): boolean {
  const isWriter = cls.fieldTypes.get(name)?.endsWith("Writer");
  const stores = isWriter ? (run.world.fields.storesTo(cls, name) ?? []) : [];
  return stores.some(({ value }) => value.kind === "call" && nameOf(value.callee) === "getWriter");
}

export function readUnknownField(run: Run, instance: Unknown, cls: Class, name: string, at: Span): Value {
  const { program, fields } = run.world;
  const listed = listedField(run, instance, cls, name, at);
  if (listed) return listed;
  const holders = at.fn.module.dialect.enforcesTypes ? program.ancestry(cls) : fields.relatives(cls);
  const declaring = holders.find(({ fieldTypes, statics }) => fieldTypes.has(name) || statics.has(name));
  const variables = declaring?.fieldTypes.has(name) ? [] : holders.flatMap(({ statics }) => statics.get(name) ?? []);
  // A base class from a library may give each instance its own value under the name of a class attribute.
  const isForeign =
    !at.fn.module.dialect.enforcesTypes &&
    (holders.some((holder) => holder.isOpen || program.hasForeignBase(holder)) || fields.fillerOf(cls) !== undefined);
  const known = variables.map((variable) => readVariable(run, variable, at));
  if (known.length > 0 && !isForeign && instance.taints.every(({ origin }) => origin.kind !== "source"))
    return anyResult(known, name, at);
  const { targets } = dispatchMethod(program, cls, name);
  const methods = targets.map((fn): Option => ({ kind: "function", fn }));
  const getters = targets.filter(({ wrapped }) => wrapped).map((fn) => resultTaint(run, fn, at));
  const library = run.isTracing && holdsPage(run, cls, name) ? "Page" : guessed(run, name, at);
  const field = unknown(`the field ${name}`, at, {
    taints: uniteTaints(derived(instance.taints), [fieldOf(run, cls, name, at), ...getters]),
    library,
    isGuess: library !== undefined,
  });
  const typed = declaring
    ? coerce(run, field, declaring.fieldTypes.get(name), { ...at, fn: declaring.initializer })
    : field;
  return anyOf([...known, oneOf(methods), typed]);
}
