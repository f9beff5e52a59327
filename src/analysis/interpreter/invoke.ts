// Running a function of the tree inside the present run.

import type { Fn, Parameter, Span } from "../ir/ir.js";
import { contestedName } from "../program/dispatch.js";
import { isFixed } from "../values/blur.js";
import { anyOf } from "../values/join.js";
import { holesOf, withHop, withReason } from "../values/text.js";
import { cellOf, constant, type Frame, NOTHING, oneOf, type Taint, unknown, type Value } from "../values/value.js";
import { opaque } from "./conversions.js";
import { withEntry } from "./heap.js";
import type { Run } from "./run.js";
import { parameterTaint, unknownParameter } from "./sources.js";
import { settledFor, writeVariable } from "./variables.js";

export interface Target {
  readonly fn: Fn;
  readonly self?: Value | undefined;
  /** The run of the enclosing function, if it is a closure made in this run. */
  readonly frame?: Frame | undefined;
  /** A proof asked for this call: literals in it are witnesses. */
  readonly isForced?: boolean;
}

export interface Arguments {
  readonly args: readonly Value[];
  readonly named: ReadonlyMap<string, Value>;
  /** Some arguments were spread, so their positions are not known. */
  readonly hasSpread: boolean;
}

const MAX_DEPTH = 8;

export function positional(...args: Value[]): Arguments {
  return { args, named: new Map(), hasSpread: false };
}

export function canInline(run: Run, fn: Fn): boolean {
  return run.stack.length < MAX_DEPTH && !run.stack.includes(fn) && run.stepsInCalls + fn.size < run.options.allowance;
}

/** What a parameter is given, or undefined if it is left out. */
function argumentFor(
  run: Run,
  fn: Fn,
  { variable, gathers, namedOnly }: Parameter,
  position: number,
  given: Arguments,
  at: Span,
): Value | undefined {
  const { args, named, hasSpread } = given;
  if (hasSpread) return opaque(run, "one of the arguments that were spread", [...args, ...named.values()], at);
  if (gathers === "named") {
    const extra = [...named].filter(
      ([name]) => !fn.parameters.some((parameter) => !parameter.gathers && parameter.variable.name === name),
    );
    return run.heap.allocate(
      extra.reduce((cell, [name, value]) => withEntry(cell, constant(name), value, at), cellOf("record")),
    );
  }
  if (!gathers) return (namedOnly ? undefined : args[position]) ?? named.get(variable.name);
  const rest = args.slice(position);
  const list = run.heap.allocate(cellOf("list", { items: rest }));
  // In Java, a single array stands for all the variable arguments.
  const [only] = rest;
  const arrays =
    fn.module.dialect.enforcesTypes && rest.length === 1
      ? only?.options.filter((option) =>
          option.kind === "unknown" ? option.type === "any" : run.heap.cell(option)?.shape === "list",
        )
      : undefined;
  return arrays?.length ? anyOf([list, oneOf(arrays)]) : list;
}

/** Adds the dataflow edges from a call's arguments to the parameters that take them. */
export function passArguments(run: Run, fn: Fn, { args, named, hasSpread }: Arguments, at: Span): void {
  if (!run.isInRoot) return;
  for (const [position, parameter] of fn.parameters.entries()) {
    const own = parameter.gathers
      ? args.slice(position)
      : [args[position] ?? named.get(parameter.variable.name) ?? NOTHING];
    const values = hasSpread || parameter.gathers === "named" ? [...args, ...named.values()] : own;
    for (const value of values)
      run.flow(value, parameterTaint(run, parameter).origin, at, `passed to ${fn.name || "a function"}`);
  }
}

export function resultTaint(run: Run, fn: Fn, at: Span): Taint {
  return { origin: run.world.origin(fn, "result", at, fn.name), trail: undefined };
}

function unknownSelf(fn: Fn, at: Span): Value {
  return fn.owner && fn.isStatic
    ? unknown("the class", at, { instanceOf: fn.owner })
    : unknown("`this`", at, { instanceOf: fn.owner });
}

/** Without `given`, nothing is known about the arguments. */
export function inline(run: Run, { fn, self, frame, isForced }: Target, given: Arguments | undefined, at: Span): Value {
  const values = fn.parameters.map((parameter, position) =>
    given ? argumentFor(run, fn, parameter, position, given, at) : unknownParameter(run, fn, parameter, position),
  );
  const caller = { frame: run.frame, jumps: run.jumps };
  const base = run.nextSlot;
  run.nextSlot += fn.variables.length;
  run.frame = { fn, base, enclosing: frame };
  run.jumps = [];
  run.stack.push(fn);
  run.modules.add(fn.module);
  if (fn.module.flaw)
    run.doubt("parse-error", `${fn.module.path} cannot be relied on: ${fn.module.flaw.reason}`, {
      fn,
      line: fn.module.flaw.line,
      endLine: fn.module.flaw.line,
    });
  const contested =
    fn.owner && fn.module.dialect.enforcesTypes ? contestedName(run.world.program, fn.owner) : undefined;
  if (contested)
    run.doubt("unsupported", `${contested} may mean an inherited member or one of the enclosing class`, at);
  if (fn.self) writeVariable(run, fn.self, self ?? unknownSelf(fn, at), at);
  // Arguments that no parameter takes are still within reach of `arguments`.
  if (given && fn.self && fn.module.dialect.prototypes)
    for (const extra of given.args.slice(fn.parameters.length))
      if (!fn.parameters.at(-1)?.gathers) run.heap.escape(extra, at);
  for (const [position, { variable, fallback }] of fn.parameters.entries()) {
    let value = values[position];
    const mayBeMissing =
      !value ||
      (fn.module.dialect.prototypes &&
        value.options.some(
          (option) => option.kind === "unknown" || (option.kind === "constant" && option.value === undefined),
        )) ||
      !given ||
      given.hasSpread;
    if (fallback && mayBeMissing)
      value = anyOf([value ?? NOTHING, run.eachOf([() => run.evaluate(fallback), () => NOTHING])]);
    value ??= constant(undefined);
    if (isForced && holesOf(run.heap.snapshot(value, at)).every(isFixed))
      value = withReason(value, {
        type: "constant_caller",
        at,
        why: `This call passes ${fn.name || "the function"} a literal.`,
      });
    writeVariable(
      run,
      variable,
      given ? withHop(value, at, `passed to ${fn.name || "a function"}`) : value,
      variable.at,
    );
  }
  run.execute(fn.body);
  const result = run.meet([{ state: run.state, value: constant(undefined) }, ...run.jumps]);
  if (run.isInRoot && !run.state.isDead) finishRoot(run, fn, result, at);
  for (const { slot, isCaptured } of fn.variables) if (!isCaptured) run.state.variables.delete(base + slot);
  run.stack.pop();
  run.frame = caller.frame;
  run.jumps = caller.jumps;
  return result;
}

function finishRoot(run: Run, fn: Fn, result: Value, at: Span): void {
  run.flow(result, resultTaint(run, fn, at).origin, at, `returned from ${fn.name || "a function"}`);
  run.heap.escape(result, at);
}

/** Runs a function as it would run at some later time, when objects and reassigned variables may have changed. Its result is frozen. */
export function runLater(run: Run, target: Target, at: Span, given?: Arguments): Value {
  const now = { state: run.state, handlers: run.handlers };
  const settled: [number, Value][] = [];
  for (let closure = target.fn, { frame } = target; frame; closure = frame.fn, frame = frame.enclosing) {
    for (const [{ slot }, value] of settledFor(run, closure, frame)) settled.push([frame.base + slot, value]);
  }
  run.state = run.fork();
  run.handlers = [];
  run.state.variables.clear();
  run.state.reads.clear();
  const isLive = (value: Value): boolean => value.options.some(({ kind }) => kind === "object");
  // What is left out here is read from the summary of its function, which covers all times.
  for (const [slot, value] of settled) if (!isLive(value)) run.state.variables.set(slot, value);
  for (const value of [...(given?.args ?? []), ...(given?.named.values() ?? []), target.self ?? NOTHING])
    run.heap.escape(value, at);
  const result = run.heap.snapshot(inline(run, target, given, at), at);
  run.state = now.state;
  run.handlers = now.handlers;
  return result;
}
