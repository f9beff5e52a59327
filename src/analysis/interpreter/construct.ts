import type { Class } from "../ir/ir.js";
import { nameOf } from "../ir/walk.js";
import { accepts } from "../program/dispatch.js";
import { anyOf } from "../values/join.js";
import { cellOf, oneOf, unknown, type Value } from "../values/value.js";
import { positional } from "./invoke.js";
import type { Site } from "./site.js";
import { callFunction } from "./tree-calls.js";

export function construct(site: Site, cls: Class): Value {
  const { run, at } = site;
  const { program } = run.world;
  const ancestry = program.ancestry(cls);
  const self = run.heap.allocate(cellOf("instance", { cls }));
  const hasForeignBase = ancestry.some((ancestor) => program.hasForeignBase(ancestor));
  if (hasForeignBase || ancestry.some(({ isOpen }) => isOpen))
    run.heap.escape(self, at, 0, `a field of ${cls.name}, whose instances are not followed`);
  // A subclass's fields are set after its base's constructor has run, which may have set them too.
  const hasLateFields = ancestry.slice(0, -1).some(({ fields }) => fields?.body.length);
  // With several bases, the order of the constructors is not that of the ancestry.
  const isMixed =
    !at.fn.module.dialect.enforcesTypes &&
    ancestry.some(({ bases }) => bases.length > 1) &&
    ancestry.filter(({ constructors }) => constructors.length > 0).length > 1;
  if (hasLateFields || isMixed) run.heap.escape(self, at);
  for (const { fields } of ancestry.toReversed())
    if (fields?.body.length) callFunction(site, { fn: fields, self }, positional());
  const result = initialize(site, at.fn.module.dialect.enforcesTypes ? [cls] : ancestry, self, hasForeignBase);
  const isReplaced =
    ancestry.some(({ methods }) => methods.has("__new__")) ||
    result.options.some(({ kind }) => kind !== "constant" && at.fn.module.dialect.prototypes);
  return isReplaced ? anyOf([self, unknown(`what the constructor of ${cls.name} returns`, at)]) : self;
}

/** Runs the constructor of the first of the classes that has one. */
export function initialize(site: Site, classes: readonly Class[], self: Value, hasForeignBase: boolean): Value {
  const { run, call, at } = site;
  const constructors =
    classes.find((cls) => cls.constructors.length > 0)?.constructors.filter((fn) => accepts(fn, site.args.length)) ??
    [];
  if (constructors.length > 0) return run.eachOf(constructors.map((fn) => () => callFunction(site, { fn, self })));
  const operands = [...site.args, ...site.named.values()];
  // Calling an enum only looks one of its members up.
  const isEnum = classes.some((cls) => run.world.program.libraryBasesOf(cls).some((base) => base.startsWith("enum.")));
  if (operands.length > 0 || hasForeignBase) {
    run.heap.escape(
      self,
      at,
      0,
      `a field that ${nameOf(call.callee) ?? "a base class"} set`,
      isEnum ? [] : run.heap.taintsIn(anyOf(operands), at),
    );
    for (const operand of operands) run.heap.escape(operand, at);
  }
  return oneOf([{ kind: "constant", value: undefined }]);
}
