// The accessors and builders that Lombok writes. The tracer takes them to do the usual; a proof does not.
import type { Class } from "../ir/ir.js";
import { cellOf, type Value } from "../values/value.js";
import { readMember } from "./members.js";
import type { Site } from "./site.js";
import { writeMember } from "./stores.js";

/** `name` for `getName`, `setName` and a builder's `name`. */
function fieldNamedBy(method: string): string {
  return method.replace(/^(?:get|is|set|with)([A-Z])/, (_, initial: string) => initial.toLowerCase());
}

/** The result of a method that the class does not declare, if it is one of those. */
export function callGenerated(
  { run, call, args, at }: Site,
  cls: Class,
  self: Value,
  method: string,
): Value | undefined {
  if (!run.isTracing || !at.fn.module.dialect.enforcesTypes || cls.annotations.length === 0) return undefined;
  // The builder stands for the instance that it will make.
  if (method === "builder") return run.heap.allocate(cellOf("instance", { cls }));
  if (method === "build") return self;
  const field = fieldNamedBy(method);
  if (args.length > 1 || !run.world.program.ancestry(cls).some(({ fieldTypes }) => fieldTypes.has(field)))
    return undefined;
  if (!args[0]) return readMember(run, self, field, call);
  writeMember(run, self, field, args[0], at);
  return self;
}
