// Callbacks that are run where they are handed on, and the function that a proof is about from the call that reaches it.

import type { Fn } from "../ir/ir.js";
import { isLoopBody, nameOf, seesThirdArgument } from "../ir/walk.js";
import { NEVER } from "../program/exposure.js";
import { anyOf } from "../values/join.js";
import { isNullish, isRequestData, type Option, unknown, type Value } from "../values/value.js";
import { type Arguments, canInline, passArguments, positional, runLater } from "./invoke.js";
import { repeatFreely } from "./loops.js";
import { elementOf } from "./members.js";
import { resultOf } from "./promises.js";
import type { Site } from "./site.js";
import { freeVariablesOf, methodsOf, storeOf } from "./variables.js";

const FOR_EACH_ITEM = /^(forEach|map|flatMap|filter|some|every|find|findIndex|anyMatch|allMatch|ifPresent)$/;

/** What a method of a list or a promise passes its first argument, if the subject is certainly one. */
function passedToCallback({ run, call, at }: Site, fn: Fn, subject: Value): Arguments | undefined {
  const name = call.callee.kind === "member" && call.args[0]?.value === fn.creation ? (nameOf(call.callee) ?? "") : "";
  const result = name === "then" ? resultOf(subject) : undefined;
  if (result) return positional(result);
  const isList = subject.options.every((option) => isNullish(option) || run.heap.cell(option)?.shape === "list");
  return isList && FOR_EACH_ITEM.test(name) && !seesThirdArgument(fn)
    ? positional(elementOf(run, subject, at), unknown("a position", at, { type: "number" }))
    : undefined;
}

/** The call may reach other functions besides, and is run as usual afterwards. */
export function follow(site: Site, fn: Fn, subject: Value): void {
  const { run, call, at } = site;
  if (call.args.some(({ value }) => value === fn.creation)) {
    runLater(run, { fn, frame: run.frame }, at, passedToCallback(site, fn, subject));
    return;
  }
  const closure = subject.options.find((option) => option.kind === "function" && option.fn === fn);
  const isUnbound =
    fn.self &&
    !fn.isStatic &&
    fn.module.dialect.sequenceOperators &&
    subject.options.some(({ kind }) => kind === "class");
  const given = isUnbound ? { ...site, hasSpread: true } : site;
  const target = { fn, frame: closure?.kind === "function" ? closure.frame : undefined, isForced: true };
  if (fn.deferred && !call.awaited) {
    runLater(run, target, at, given);
    return;
  }
  const { state } = run;
  run.state = run.fork();
  run.inline(target, given, at);
  run.state = state;
}

/** Runs `list.forEach(…)` as the loop that it is. Where that is not certain, its body may change what it names at any time. */
export function runForEach({ run, call, at }: Site, subject: Value): boolean {
  const written = call.args[0]?.value;
  const fn = written?.kind === "function" && isLoopBody(written.fn) ? written.fn : undefined;
  if (!fn) return false;
  const { module } = at.fn;
  const isList = (option: Option): boolean =>
    isNullish(option) ||
    ["list", "set"].includes(run.heap.cell(option)?.shape ?? "") ||
    (module.dialect.prototypes && isRequestData(option));
  const isCertain =
    subject.options.every(isList) &&
    !seesThirdArgument(fn) &&
    canInline(run, fn) &&
    !run.world.mutation.libraryPatchOf(module, "list.forEach");
  const names = freeVariablesOf(fn).map((variable) => ({
    variable,
    value: run.state.variables.get(run.frame.base + variable.slot),
  }));
  if (!isCertain) {
    for (const { variable, value } of names) {
      const exposure = value ? run.world.exposure.inLoopBody(variable, fn, methodsOf(run, value)) : NEVER;
      if (value && exposure !== NEVER) run.heap.escape(value, at, exposure, undefined, [storeOf(run, variable)]);
    }
    return false;
  }
  repeatFreely(run, at, () => {
    const element = elementOf(run, subject, at);
    const given = module.dialect.prototypes
      ? positional(
          element,
          anyOf([
            unknown("a position", at, { type: "number" }),
            ...(subject.options.some((option) => run.heap.cell(option)?.shape === "set") ? [element] : []),
          ]),
        )
      : positional(element);
    passArguments(run, fn, given, at);
    run.inline({ fn, frame: run.frame }, given, at);
  });
  return true;
}
