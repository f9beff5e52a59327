// Writing members and items.

import type { Span } from "../ir/ir.js";
import { isClassPrivate } from "../program/dispatch.js";
import { uniteTaints } from "../values/blur.js";
import { anyOf, join } from "../values/join.js";
import { taintsOf } from "../values/text.js";
import {
  type Cell,
  constant,
  isNumber,
  knownInteger,
  knownString,
  type Option,
  oneOf,
  type Taint,
  unknownOption,
  type Value,
} from "../values/value.js";
import { attachedTo, classOf, fieldOf } from "./fields.js";
import { isExact, loosen, withEntry } from "./heap.js";
import type { Run } from "./run.js";
import { reach } from "./sinks.js";
import { coerce } from "./types.js";
import { setSlot, storeOf } from "./variables.js";

/** Something was put into an object that is not followed: it may hold that now, whatever a guard found before. */
export function absorb(run: Run, object: Value, added: readonly Value[], at: Span, member?: string): void {
  const taints = run.heap.taintsIn(anyOf(added), at);
  for (const value of added) {
    run.heap.escape(value, at);
    run.store(value, taintsOf(object), at, member);
    run.keep(value, at);
  }
  run.state.reads.clear();
  const isChangeable = (option: Option): boolean =>
    option.kind === "unknown"
      ? option.type === "any" && !option.isGuess
      : option.kind === "text" && option.library === "Matched";
  if (!object.options.some(isChangeable)) return;
  const options = object.options.map((option) => {
    if (option.kind === "text" && isChangeable(option))
      return unknownOption("a list that was changed after its test", at, {
        taints: uniteTaints(taintsOf(object), taints),
      });
    if (option.kind !== "unknown" || !isChangeable(option)) return option;
    const { why, library, instanceOf } = option;
    return unknownOption(why, option.at, {
      library,
      instanceOf,
      taints: instanceOf || why === "`this`" ? option.taints : uniteTaints(option.taints, taints),
    });
  });
  const changed = oneOf(options, object.reasons);
  run.spend(run.state.variables.size / 16);
  for (const [slot, value] of run.state.variables) if (value.id === object.id) setSlot(run, slot, changed);
  for (const state of [run.state, ...run.handlers]) state.facts.delete(object.id);
}

/** Assigning these changes what kind of object it is. */
const SPECIAL_MEMBERS = ["__proto__", "__class__", "__dict__"];

interface Write {
  readonly name: string;
  readonly value: Value;
  readonly at: Span;
  /** The object may also stay as it was. */
  readonly isWeak: boolean;
}

/** `isBare` is for an undeclared name, which may be an inherited field or a global. */
export function writeMember(run: Run, object: Value, name: string, value: Value, at: Span, isBare = false): void {
  if (isBare) run.heap.escape(value, at);
  const write = { name, value, at, isWeak: isBare || object.options.length > 1 };
  for (const option of object.options) {
    const node = run.isInRoot ? nodeOf(run, option, name, at) : undefined;
    if (node) run.flow(value, node.origin, at, `stored in ${name}`);
    const shape = run.heap.cell(option)?.shape;
    const hasFields = shape === "instance" || (shape === "record" && at.fn.module.dialect.prototypes);
    if (hasFields && !SPECIAL_MEMBERS.includes(name)) writeField(run, option, write);
    else writeForeignMember(run, option, write);
  }
  if (object.options.some(({ kind }) => kind !== "object")) absorb(run, object, [value], at, name);
}

/** The node of the dataflow graph that stands for a member of this object. */
function nodeOf(run: Run, option: Option, name: string, at: Span): Taint | undefined {
  const cls = classOf(run, option);
  const variable =
    option.kind === "module" ? option.module.exports.get(name) : cls && run.world.program.staticOf(cls, name);
  if (variable) return storeOf(run, variable);
  if (cls) return fieldOf(run, cls, name, at);
  return option.kind === "unknown" ? attachedTo(run, option, name, at) : undefined;
}

function writeField(run: Run, option: Option, { name, value, at, isWeak }: Write): void {
  const { program } = run.world;
  const cls = classOf(run, option);
  const ancestry = cls ? program.ancestry(cls) : [];
  const [declaring, hidden] = ancestry.filter(({ fieldTypes }) => fieldTypes.has(name));
  const isAmbiguous = hidden !== undefined || (ancestry.length > 1 && isClassPrivate(name));
  const stored = declaring
    ? coerce(run, value, declaring.fieldTypes.get(name), { ...at, fn: declaring.initializer })
    : value;
  if (cls && program.staticOf(cls, name)) run.heap.escape(value, at);
  const change = (old: Cell): Cell => withEntry(old, constant(name), stored, at);
  run.heap.update(option, at, [stored], change, isWeak || isAmbiguous, name);
}

function writeForeignMember(run: Run, option: Option, { name, value, at }: Write): void {
  run.heap.escape(oneOf([option]), at);
  const holders = option.kind === "unknown" && option.library ? [option.library, "*"] : ["*"];
  const found = run.world.program.catalog.findMember(at.fn.module, holders, name);
  if (found?.behaviour.assigned) reach(run, found.name, found.behaviour.assigned, [value], at);
}

export function writeIndex(run: Run, object: Value, key: Value, value: Value, at: Span): void {
  const { dialect } = at.fn.module;
  const name = knownString(key);
  if (name !== undefined && dialect.prototypes) {
    writeMember(run, object, name, value, at);
    return;
  }
  const position = knownInteger(key);
  const isWeak = object.options.length > 1;
  for (const option of object.options) {
    const cell = run.heap.cell(option);
    if (cell?.shape === "record" || (cell?.shape === "map" && !dialect.prototypes)) {
      run.heap.update(option, at, [key, value], (old) => withEntry(old, key, value, at), isWeak);
    } else if (cell?.shape === "list" && position !== undefined && position >= 0 && position < cell.items.length) {
      run.heap.update(option, at, [value], (old) => ({ ...old, items: old.items.with(position, value) }), isWeak);
    } else if (cell?.shape === "list" && (key.options.every(isNumber) || !dialect.prototypes)) {
      const isFixedSize = isExact(cell) && !dialect.prototypes;
      run.heap.update(
        option,
        at,
        [value],
        (old) => (isFixedSize ? { ...old, items: old.items.map((item) => join(item, value)) } : loosen(old, value)),
        isWeak,
      );
    } else {
      run.heap.escape(value, at);
      run.heap.escape(oneOf([option]), at, 0, undefined, run.heap.taintsIn(value, at));
    }
  }
  if (object.options.some(({ kind }) => kind !== "object")) absorb(run, object, [key, value], at);
}
