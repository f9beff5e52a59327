// The IR shows no `await` on a variable, so a promise is followed as its result or, before that, the promise itself.
import type { Fn, Span } from "../ir/ir.js";
import { nameOf } from "../ir/walk.js";
import { charactersOf } from "../values/characters.js";
import { anyOf } from "../values/join.js";
import { taintsOf } from "../values/text.js";
import { type Option, oneOf, unknownOption, type Value } from "../values/value.js";
import { canInline, passArguments, positional, resultTaint, runLater } from "./invoke.js";
import type { Run } from "./run.js";
import type { Site } from "./site.js";

const PENDING = "Promise.pending";

function isPending(option: Option): boolean {
  return option.kind === "unknown" && option.library === PENDING;
}

/** Objects are not followed through a promise: they may change before it settles, and may have a `then` of their own. */
export function promised(run: Run, result: Value, at: Span): Value {
  const settled = run.heap.snapshot(result, at).options.map((option): Option => {
    if (option.kind === "constant" || option.kind === "unknown") return { ...option, facts: undefined };
    return option.kind === "text"
      ? option
      : unknownOption("an object in a promise", at, { taints: taintsOf(oneOf([option])) });
  });
  run.heap.escape(result, at);
  const promise = unknownOption("a promise", at, {
    library: PENDING,
    marks: ["fixed", "truthy"],
    characters: charactersOf("[object Promise]"),
  });
  return anyOf([oneOf(settled, result.reasons), oneOf([promise])]);
}

/** What a promise gives, if the value is one that was followed. */
export function resultOf(promise: Value): Value | undefined {
  const isPlain = promise.options.every(({ kind }) => kind === "constant" || kind === "text" || kind === "unknown");
  return isPlain && promise.options.some(isPending)
    ? oneOf(
        promise.options.filter((option) => !isPending(option)),
        promise.reasons,
      )
    : undefined;
}

/** `promise.then(callback)`. */
export function chainPromise({ run, args, at }: Site, promise: Value): Value | undefined {
  const [callback, other] = args.flatMap(({ options }) => options);
  const result = resultOf(promise);
  if (
    !result ||
    other ||
    callback?.kind !== "function" ||
    callback.fn.deferred === "generator" ||
    !canInline(run, callback.fn)
  )
    return undefined;
  passArguments(run, callback.fn, positional(result), at);
  return promised(run, runLater(run, callback, at, positional(result)), at);
}

function isExecutor({ creation }: Fn): boolean {
  return creation?.parent?.kind === "call" && nameOf(creation.parent.callee) === "Promise";
}

/** For tracing, what `resolve` is called with counts as the result of the function that was given it. */
export function resolvePromise({ run, call: { callee }, args: [value], at }: Site): void {
  const executor = callee.kind === "variable" ? callee.variable.owner : undefined;
  if (value && executor && isExecutor(executor) && executor.parameters[0]?.variable.reads.includes(callee))
    run.flow(value, resultTaint(run, executor, at).origin, at, "resolves a promise");
}
