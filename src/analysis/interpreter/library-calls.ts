// Calls that leave the tree: to a function that the tables describe, or to one that nothing is known about.

import type { Call, Span } from "../ir/ir.js";
import { nameOf, where } from "../ir/walk.js";
import type { Behaviour } from "../library/table.js";
import { isFixed, uniteTaints } from "../values/blur.js";
import { anyOf } from "../values/join.js";
import { derived, holesOf, mapHoles, taintsOf, textsOf, textValue } from "../values/text.js";
import { constantsOf, knownString, NONE, type Unknown, unknown, type Value, withMarks } from "../values/value.js";
import { type Arguments, canInline, runLater } from "./invoke.js";
import { remembered } from "./members.js";
import { MODELS } from "./models/index.js";
import type { Invocation } from "./models/model.js";
import { sanitize } from "./models/sanitize.js";
import { resolvePromise } from "./promises.js";
import type { Run } from "./run.js";
import { reachSinks } from "./sinks.js";
import { markLocal, parameterTaint, sourceValue } from "./sources.js";
import { absorb } from "./stores.js";

export interface Site extends Arguments {
  readonly run: Run;
  readonly call: Call;
  readonly at: Span;
  /** It matches the tables by its name alone, and the tree has a method of that name too. */
  readonly isAmbiguous?: boolean | undefined;
}

/** A callback that watched code hands out from inside another function may hold a sink that the finding means. */
function followCallbacks({ run, args, named, at }: Site): void {
  if (!run.isWatched(at) || run.options.watches?.(at)) return;
  for (const option of [...args, ...named.values()].flatMap(({ options }) => options)) {
    if (
      option.kind !== "function" ||
      run.options.watches?.({ fn: option.fn, line: option.fn.line, endLine: option.fn.line })
    )
      continue;
    if (canInline(run, option.fn)) runLater(run, option, at);
    else run.doubt("unknown-call", "a callback is too deep or too long to follow", at);
  }
}

function release({ run, args, named, at }: Site, receiver: Value): void {
  const operands = [receiver, ...args, ...named.values()];
  for (const value of operands) run.heap.escape(value, at);
  const mayReachObjects = operands
    .slice(1)
    .some(({ options }) =>
      options.some(
        (option) =>
          option.kind === "function" ||
          option.kind === "object" ||
          (option.kind === "unknown" &&
            option.type === "any" &&
            (option.library !== undefined || option.taints.length > 0)),
      ),
    );
  const wasRead = (key: string): boolean => operands.some(({ id }) => key.startsWith(`${id} `));
  if (
    mayReachObjects ||
    [...run.state.reads.keys()].some(wasRead) ||
    holesOf(receiver).some(({ taints }) => taints.some(({ origin }) => origin.kind === "source"))
  )
    run.state.reads.clear();
}

/** Whether an unknown function could be a sink for this, rather than take what a callback was given. */
function isSuspect({ taints, type, marks }: Unknown): boolean {
  const isFromCallback =
    taints.length > 0 &&
    taints.every(
      ({ origin }) =>
        origin.kind === "parameter" && origin.fn?.name === "" && origin.fn.creation?.parent?.kind === "call",
    );
  return type !== "number" && type !== "boolean" && !marks.includes("fixed") && !isFromCallback;
}

export function callUnknown(site: Site, receiver: Value, why: string, library?: string, isGuess?: boolean): Value {
  const { run, call, args, named, at } = site;
  const name = library ?? nameOf(call.callee) ?? "a function";
  const given = run.heap.snapshot(anyOf([...args, ...named.values()]), at);
  const isCalledBack =
    holesOf(receiver).length > 0 &&
    call.callee.kind === "variable" &&
    holesOf(receiver).every(({ taints }) => taints.some(({ origin }) => origin.kind === "parameter"));
  const suspects = holesOf(given).filter(
    (hole) => isSuspect(hole) && !(hole.taints.length === 0 && (hole.library !== undefined || isCalledBack)),
  );
  const mayUseReceiver = (): boolean =>
    holesOf(receiver).some((hole) => isSuspect(hole) && hole.taints.some(({ origin }) => origin.kind === "source")) &&
    run.world.program.catalog.isSinkName(at.fn.module, nameOf(call.callee) ?? "");
  if (run.isWatched(at) && (suspects.length > 0 || mayUseReceiver()))
    run.doubt("unknown-call", `${name} is given outside data and may be a sink: ${why}`, at);
  followCallbacks(site);
  const own = run.heap.taintsIn(receiver, at);
  // Helpers of a library mostly return something made of their arguments; methods of a client or a model do not.
  const isHelper =
    library !== undefined &&
    !isGuess &&
    (call.callee.kind !== "member" || call.constructs || call.callee.object.kind !== "call") &&
    !call.awaited;
  const passed =
    isHelper && !/repository|dao|service|mapper|session|context|client/i.test(name)
      ? holesOf(given).reduce((all, hole) => uniteTaints(all, hole.taints), own)
      : own;
  for (const option of args.flatMap(({ options }) => options)) {
    const [first] = option.kind === "function" && run.isInRoot ? option.fn.parameters : [];
    if (first && call.callee.kind === "member")
      run.flow(receiver, parameterTaint(run, first).origin, at, "passed to a callback");
  }
  run.heap.escape(receiver, at, 0, undefined, derived(taintsOf(given)));
  resolvePromise(site);
  release(site, receiver);
  // What passed a test as text may be a list, and this call may add to it.
  const wasTested = holesOf(receiver).some(
    ({ checks, type }) => checks.length > 0 && (type === "any" || receiver.options.some(({ kind }) => kind === "text")),
  );
  if (wasTested && suspects.length > 0) absorb(run, receiver, args, at);
  return unknown(`the result of ${name}, a call that is not followed (${why})`, at, {
    taints: nameOf(call.callee) === "get" ? passed : derived(passed),
    library,
    isGuess,
  });
}

/** `path` is the name of the call's result if the table gives it no type. */
export function callLibrary(
  site: Site,
  name: string,
  behaviour: Behaviour,
  receiver: Value,
  isGuess = false,
  path: string | undefined = name,
): Value {
  return markLocal(site.run, resultOf(site, name, behaviour, receiver, isGuess, path), name, site.at);
}

function resultOf(
  site: Site,
  name: string,
  behaviour: Behaviour,
  receiver: Value,
  isGuess: boolean,
  path: string | undefined,
): Value {
  const { run, call, args, named, hasSpread, at } = site;
  const { sanitizer, model, returns, source, sinks, marks } = behaviour;
  const invocation: Invocation = {
    run,
    call,
    at,
    args,
    named,
    hasSpread,
    name,
    behaviour,
    receiver,
    isAmbiguous: site.isAmbiguous,
  };
  const library = returns ?? (path?.startsWith("*") ? undefined : path);
  const isTrusted = sanitizer !== undefined || (model !== undefined && model !== "unrelated");
  const patch = isTrusted && !name.includes("[") ? run.world.mutation.libraryPatchOf(at.fn.module, name) : undefined;
  const isDeclaredInTree = behaviour.isDeclared && !name.includes(".");
  if (patch && !isDeclaredInTree) {
    reachSinks(invocation, undefined);
    return callUnknown(site, receiver, `${where(patch.at)} may replace it`, library);
  }
  if (sanitizer) {
    const others = [...named].filter(
      ([option, value]) => !constantsOf(value)?.every((given) => sanitizer.options?.[option]?.includes(given.value)),
    );
    const isUsual =
      !isGuess && !hasSpread && args.length + others.length <= (sanitizer.maxArguments ?? Number.POSITIVE_INFINITY);
    if (!isUsual)
      return callUnknown(
        site,
        receiver,
        isGuess ? "what it is called on is not certain" : "its options may switch it off",
        library,
      );
    if (behaviour.isDeclared) release(site, receiver);
    return sanitize(run, name, sanitizer, args[sanitizer.operand ?? 0] ?? others[0]?.[1] ?? receiver, at);
  }
  const modelled = model && !hasSpread ? MODELS[model](invocation) : undefined;
  if (sinks && !reachSinks(invocation, modelled) && !modelled)
    return callUnknown(site, receiver, "it is not used as any sink of that name is", library, isGuess);
  if (run.state.isDead) return modelled ?? receiver;
  if (source && !modelled) {
    const read = (): Value => sourceValue(run, behaviour, call);
    for (const option of args.flatMap(({ options }) => options)) {
      const [first] = option.kind === "function" ? option.fn.parameters : [];
      if (first) run.flow(read(), parameterTaint(run, first).origin, at, "passed to a callback");
    }
    const key = args.length === 1 && source === "string" ? knownString(args[0]) : undefined;
    return key === undefined ? read() : remembered(run, receiver, `${name}(${key})`, read);
  }
  if (!modelled && !sinks && !returns)
    return callUnknown(
      site,
      receiver,
      model ? "these arguments are not modelled" : "its effect is not modelled",
      library,
      isGuess,
    );
  if (!modelled || (model === "unrelated" && (name.startsWith("*") || isGuess))) {
    followCallbacks(site);
    for (const value of [...args, ...named.values()]) run.heap.escape(value, at);
  }
  let result =
    modelled && model !== "unrelated" && !sinks?.[0]?.streams
      ? modelled
      : unknown(`the result of ${name.replace("*.", "")}`, at, {
          library,
          isGuess,
          taints: sinks || model ? NONE : run.heap.taintsIn(anyOf(args), at),
        });
  if (sinks?.[0]?.streams) return receiver.options.length > 0 ? receiver : result;
  if (returns && modelled && model !== "unrelated")
    result = {
      ...textValue(textsOf(run.heap.snapshot(result, at), at), result.reasons, returns),
      derivation: result.derivation,
    };
  return marks
    ? mapHoles(result, (hole) => (isFixed(hole) ? hole : { ...hole, marks: withMarks(hole.marks, ...marks) }))
    : result;
}
