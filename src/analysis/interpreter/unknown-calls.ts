// Calls that nothing is known about: they may keep, change or run whatever they are given.
import { nameOf } from "../ir/walk.js";
import { uniteTaints } from "../values/blur.js";
import { anyOf } from "../values/join.js";
import { derived, holesOf, taintsOf } from "../values/text.js";
import { isFromSource, type Option, type Unknown, unknown, type Value } from "../values/value.js";
import { canInline, runLater } from "./invoke.js";
import { resolvePromise } from "./promises.js";
import { argumentsOf, type Site } from "./site.js";
import { parameterTaint } from "./sources.js";
import { absorb } from "./stores.js";

const FETCHES_ELSEWHERE = /repository|dao|service|mapper|session|context|client|entitymanager/i;

/** A callback that watched code hands out from inside another function may hold a sink that the finding means. */
export function followCallbacks(site: Site): void {
  const { run, at } = site;
  if (!run.isWatched(at) || run.options.watches?.(at)) return;
  for (const option of argumentsOf(site).flatMap(({ options }) => options)) {
    if (option.kind !== "function") continue;
    const { fn } = option;
    if (run.options.watches?.({ fn, line: fn.line, endLine: fn.line })) continue;
    if (canInline(run, fn)) runLater(run, option, at);
    else run.doubt("unknown-call", "a callback is too deep or too long to follow", at);
  }
}

function mayReachObjects(option: Option): boolean {
  if (option.kind !== "unknown") return option.kind === "function" || option.kind === "object";
  return option.type === "any" && (option.library !== undefined || option.taints.length > 0);
}

/** Gives up on the call's operands, and on the members that were read from what it may change. */
export function release(site: Site, receiver: Value): void {
  const { run, at } = site;
  const given = argumentsOf(site);
  const operands = [receiver, ...given];
  for (const value of operands) run.heap.escape(value, at);
  const wasRead = (key: string): boolean => operands.some(({ id }) => key.startsWith(`${id} `));
  const mayChangeReads =
    given.some(({ options }) => options.some(mayReachObjects)) ||
    [...run.state.reads.keys()].some(wasRead) ||
    holesOf(receiver).some(isFromSource);
  if (mayChangeReads) run.state.reads.clear();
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

function hasSuspectArgument({ call }: Site, receiver: Value, given: Value): boolean {
  const callees = holesOf(receiver);
  const isCalledBack =
    callees.length > 0 &&
    call.callee.kind === "variable" &&
    callees.every(({ taints }) => taints.some(({ origin }) => origin.kind === "parameter"));
  const isInnocent = ({ taints, library }: Unknown): boolean =>
    taints.length === 0 && (library !== undefined || isCalledBack);
  return holesOf(given).some((hole) => isSuspect(hole) && !isInnocent(hole));
}

function hasSuspectReceiver({ run, call, at }: Site, receiver: Value): boolean {
  return (
    holesOf(receiver).some((hole) => isSuspect(hole) && isFromSource(hole)) &&
    run.world.program.catalog.isSinkName(at.fn.module, nameOf(call.callee) ?? "")
  );
}

/** Helpers of a library mostly return something made of their arguments; methods of a client or a model do not. */
function isHelper({ call: { callee, constructs, awaited } }: Site, library: string): boolean {
  const isOnResult = callee.kind === "member" && !constructs && callee.object.kind === "call";
  return !isOnResult && !awaited && !FETCHES_ELSEWHERE.test(library);
}

/** For the tracer: each callback among the arguments may be given `value`. */
export function passToCallbacks({ run, args, at }: Site, value: Value): void {
  for (const option of args.flatMap(({ options }) => options)) {
    const [first] = option.kind === "function" ? option.fn.parameters : [];
    if (first) run.flow(value, parameterTaint(run, first).origin, at, "passed to a callback");
  }
}

/** What passed a test as text may be a list, which a call may add to. */
function wasTested(receiver: Value): boolean {
  const isText = receiver.options.some(({ kind }) => kind === "text");
  return holesOf(receiver).some(({ checks, type }) => checks.length > 0 && (type === "any" || isText));
}

export function callUnknown(site: Site, receiver: Value, why: string, library?: string, isGuess?: boolean): Value {
  const { run, call, args, at } = site;
  const name = library ?? nameOf(call.callee) ?? "a function";
  const given = run.heap.snapshot(anyOf(argumentsOf(site)), at);
  const isGivenSuspect = hasSuspectArgument(site, receiver, given);
  if (run.isWatched(at) && (isGivenSuspect || hasSuspectReceiver(site, receiver)))
    run.doubt("unknown-call", `outside data goes to ${name}, which may be a sink: ${why}`, at);
  followCallbacks(site);

  const own = run.heap.taintsIn(receiver, at);
  const returnsArguments = library !== undefined && !isGuess && isHelper(site, library);
  // What `get` hands out is still a part of the receiver.
  const kept = nameOf(call.callee) === "get" ? own : derived(own);
  const taints = returnsArguments ? uniteTaints(kept, derived(taintsOf(given))) : kept;
  if (run.isInRoot && call.callee.kind === "member") passToCallbacks(site, receiver);

  run.heap.escape(receiver, at, 0, undefined, derived(taintsOf(given)));
  resolvePromise(site);
  release(site, receiver);
  if (isGivenSuspect && wasTested(receiver)) absorb(run, receiver, args, at);
  return unknown(`the result of ${name}, a call that is not followed (${why})`, at, {
    taints,
    library,
    isGuess,
  });
}
