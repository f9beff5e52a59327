// What a method call can reach, for each thing that its receiver can be.
import type { Class, Fn } from "../ir/ir.js";
import { where } from "../ir/walk.js";
import { type Dispatch, dispatchMethod, lookUpMethod } from "../program/dispatch.js";
import {
  type Cell,
  isNullish,
  isString,
  type Option,
  type OptionOf,
  oneOf,
  unknown,
  type Value,
} from "../values/value.js";
import { construct, initialize } from "./construct.js";
import { stringify } from "./conversions.js";
import { classOf } from "./fields.js";
import { functionMethodTargets, valueTargets } from "./function-targets.js";
import { callGenerated } from "./generated-methods.js";
import { callLibrary } from "./library-calls.js";
import { byLibrary, readMember } from "./members.js";
import { callByName, listedTargets } from "./named-targets.js";
import { chainPromise } from "./promises.js";
import type { Alternative, Site } from "./site.js";
import { callFunction } from "./tree-calls.js";
import { coerce, enumConstant } from "./types.js";
import { callUnknown } from "./unknown-calls.js";

interface MethodCall {
  readonly cls: Class;
  readonly self: Value;
  readonly name: string;
  /** It is called on the class itself. */
  readonly isUnbound?: boolean;
}

function callMethod(site: Site, fn: Fn, { self, isUnbound }: MethodCall): Value {
  const takesSelfFirst = isUnbound && fn.self && !fn.isStatic && fn.module.dialect.sequenceOperators;
  if (!takesSelfFirst) return callFunction(site, { fn, self: isUnbound || fn.isStatic ? undefined : self });
  const [first, ...rest] = site.args;
  return callFunction(site, { fn, self: first }, { ...site, args: rest });
}

/** A method that none of the tree's classes defines. */
function callInherited(site: Site, { cls, self, name }: MethodCall, why: string): Value {
  const { run, at } = site;
  const { program } = run.world;
  if (cls.isEnum && name === "valueOf") return coerce(run, unknown(cls.name, at), cls.qualifiedName, at);
  if (cls.isEnum && name === "name") return stringify(run, [oneOf([enumConstant(cls, at)])], at);
  const generated = callGenerated(site, cls, self, name);
  if (generated) return generated;
  const inherited = program.catalog.findMember(at.fn.module, [...program.libraryBasesOf(cls), "*"], name);
  if (!inherited) return callByName(site, self, name, why);
  run.heap.escape(self, at);
  return callLibrary(site, inherited.name, inherited.behaviour, self, true);
}

/** Whether a Java method takes one of the tree's classes where the call has a string, or the reverse. */
function isOtherOverload({ run, args }: Site, { module, parameters }: Fn): boolean {
  if (!module.dialect.enforcesTypes) return false;
  return parameters.some(({ variable: { type, at }, gathers }, position) => {
    const given = args[position]?.options.filter((option) => !isNullish(option)) ?? [];
    if (!type || gathers || given.length === 0) return false;
    if (type === "String") return given.every((option) => classOf(run, option));
    const resolved = run.world.program.files.resolveType(type, at);
    return resolved !== null && typeof resolved === "object" && given.every(isString);
  });
}

function dispatchTargets(site: Site, { targets, gap }: Dispatch, method: MethodCall): Alternative[] {
  const { run, at } = site;
  const { mutation, fields } = run.world;
  const patch = at.fn.module.dialect.enforcesTypes
    ? undefined
    : (mutation.patchOf(at.fn.module, method.name, true)?.at ?? fields.patchOf(method.cls));
  const doubt = gap ?? (patch && `${where(patch)} may replace it`);
  if (targets.length === 0) return [() => callInherited(site, method, doubt ?? "no class in the tree defines it")];
  run.assumptions.add("No code outside the tree extends the tree's classes.");
  const fitting = run.isTracing ? targets.filter((fn) => !isOtherOverload(site, fn)) : [];
  const known = (fitting.length > 0 ? fitting : targets).map((fn) => () => callMethod(site, fn, method));
  return doubt ? [...known, () => callUnknown(site, method.self, doubt)] : known;
}

export function superTargets(site: Site, cls: Class, self: Value, name: string): Alternative[] {
  const { program } = site.run.world;
  const bases = program.ancestry(cls).slice(1);
  if (name === "__init__") return [() => initialize(site, bases, self, program.hasForeignBase(cls))];
  const { targets, gap } = lookUpMethod(program, bases, name, site.args.length);
  const hasSiblings =
    !cls.initializer.module.dialect.enforcesTypes && program.progeny(cls).some((heir) => heir.bases.length > 1);
  const doubt = hasSiblings ? "with several base classes, `super` may mean another" : gap;
  return dispatchTargets(site, { targets, gap: doubt }, { cls, self, name });
}

/** The targets of a call of whatever the receiver holds under the name. */
function heldTargets(site: Site, self: Value, name: string, cell: Cell | undefined): Alternative[] {
  return valueTargets(site, readMember(site.run, self, name, site.call.callee), cell ? self : undefined);
}

function classTargets(site: Site, option: Option, method: MethodCall, holdsValue: boolean): Alternative[] {
  const { run, call, at } = site;
  const { program } = run.world;
  const { cls, self, name, isUnbound } = method;
  if (name === "[constructor]") return [() => initialize(site, [at.fn.owner ?? cls], self, false)];
  const isShadowed = !at.fn.module.dialect.enforcesTypes && (holdsValue || program.staticOf(cls, name));
  if (isShadowed || (call.constructs && isUnbound)) return heldTargets(site, self, name, run.heap.cell(option));
  const count = site.hasSpread ? undefined : site.args.length;
  const dispatch =
    option.kind === "unknown"
      ? dispatchMethod(program, cls, name, count)
      : lookUpMethod(program, program.ancestry(cls), name, count);
  return dispatchTargets(site, dispatch, method);
}

function foreignTargets(site: Site, option: OptionOf<"unknown" | "text">, self: Value, name: string): Alternative[] {
  const { module } = site.at.fn;
  const { library } = option;
  const isGuess = option.kind === "unknown" && option.isGuess;
  if (!library) return listedTargets(site, self, name, { names: ["*", "string"], isGuess });
  const { enforcesTypes } = module.dialect;
  const inTree = enforcesTypes && site.run.world.program.member({ kind: "library", name: library }, name, module);
  if (inTree && inTree.kind === "class") return [() => construct(site, inTree.cls)];
  const isOtherType = enforcesTypes && /\.[A-Z]\w*$/.test(library);
  const names = isOtherType ? [library, "*"] : [library, "*", "string"];
  return listedTargets(site, self, name, { names, library, isGuess });
}

function targetsOn(site: Site, option: Option, self: Value, name: string): Alternative[] {
  const { run, at } = site;
  const cell = run.heap.cell(option);
  const cls = classOf(run, option);
  const hasFields = cell?.shape === "instance" || at.fn.module.dialect.prototypes;
  const holdsValue = hasFields && cell?.slots.has(`string:${name}`) === true;
  if (cls) return classTargets(site, option, { cls, self, name, isUnbound: option.kind === "class" }, holdsValue);
  if (holdsValue || option.kind === "module" || option.kind === "package") return heldTargets(site, self, name, cell);
  if (cell) {
    const { library, shape } = cell;
    const names = shape === "tuple" && !library ? ["tuple", "list"] : [library ?? shape];
    return listedTargets(site, self, name, { names, library });
  }
  if (option.kind === "pattern") return listedTargets(site, self, name, { names: ["pattern"] });
  if (option.kind === "unknown" || option.kind === "text") return foreignTargets(site, option, self, name);
  return functionMethodTargets(site, self, name);
}

function isPrimitive(option: Option): boolean {
  return isString(option) || option.kind === "constant";
}

export function methodTargets(site: Site, receiver: Value, name: string): Alternative[] {
  const chained = name === "then" && site.at.fn.module.dialect.prototypes ? chainPromise(site, receiver) : undefined;
  if (chained) return [() => chained];
  const present = receiver.options.filter((option) => !isNullish(option));
  const part = (options: readonly Option[]): Value =>
    options.length === present.length ? { ...receiver, options } : oneOf(options, receiver.reasons);
  const primitives = present.filter(isPrimitive);

  // A module that is also a function or an object has its own members, and those of that value.
  const exporters = present.filter((option) => option.kind === "module" && option.module.exports.has(name));
  const areAllModules = present.every(({ kind }) => kind === "module");
  const others = present.filter((option) => !isPrimitive(option) && (option.kind !== "module" || areAllModules));
  return [
    ...(primitives.length > 0 ? listedTargets(site, part(primitives), name, { names: ["string"] }) : []),
    ...byLibrary(exporters.length > 0 ? exporters : others).flatMap((alike) =>
      targetsOn(site, alike[0], part(alike), name),
    ),
  ];
}
