// Calls of the tree's own functions. One is run in place where the budget allows.
import { anyOf } from "../values/join.js";
import { NOTHING, unknown, type Value } from "../values/value.js";
import { type Arguments, canInline, passArguments, resultTaint, runLater, type Target } from "./invoke.js";
import { callLibrary } from "./library-calls.js";
import { promised } from "./promises.js";
import { argumentsOf, type Site } from "./site.js";
import { coerce } from "./types.js";

const LONG_PROCEDURE = 80;

/** A long procedure that gets no object can only matter through its own sinks, which the dataflow edges lead to. */
function isAside({ run, call, at }: Site, { fn, self }: Target, { args }: Arguments): boolean {
  if (call.parent?.kind !== "evaluate" || !fn.module.dialect.enforcesTypes || fn.size < LONG_PROCEDURE) return false;
  const hasObject = [self ?? NOTHING, ...args].some(({ options }) =>
    options.some((option) => option.kind === "object" || (option.kind === "unknown" && option.library === "Page")),
  );
  return !hasObject && !run.isWatched(at) && !run.options.followsOutput;
}

export function callFunction(site: Site, target: Target, given: Arguments = site): Value {
  const { run, call, at } = site;
  const { fn } = target;
  const declared = run.world.program.catalog.declaredFor(fn);
  if (declared && !declared.taintedParameters) return callLibrary({ ...site, ...given }, fn.name, declared, NOTHING);
  passArguments(run, fn, given, at);
  const runsNow = !fn.deferred || (fn.deferred === "async" && call.awaited);
  if (runsNow && canInline(run, fn) && !isAside(site, target, given)) return run.inline(target, given, at);
  if (
    fn.deferred === "async" &&
    !runsNow &&
    fn.module.dialect.prototypes &&
    run.options.watches &&
    canInline(run, fn)
  ) {
    const result = runLater(run, target, at, given);
    for (const value of [...given.args, target.self ?? NOTHING]) run.heap.escape(value, at);
    run.state.reads.clear();
    return promised(run, result, at);
  }
  if (!runsNow && run.isWatched(at) && canInline(run, fn)) runLater(run, target, at, given);
  else if (run.isWatched(at))
    run.doubt("unknown-call", `the call of ${fn.name || "a function"} is too deep or too long to follow`, at);
  const operands = argumentsOf(given);
  const taints = [...run.heap.taintsIn(anyOf(operands), at), resultTaint(run, fn, at)];
  for (const value of [...operands, target.self ?? NOTHING]) run.heap.escape(value, at);
  run.state.reads.clear();
  const why = `the result of ${fn.name || "a function"}, which ${runsNow ? "is recursive or too long to follow" : "runs later"}`;
  return coerce(run, unknown(why, at, { taints }), fn.returnType, { ...at, fn });
}
