// Calls of functions that the tables describe.
import { where } from "../ir/walk.js";
import type { Behaviour, Sanitizer } from "../library/table.js";
import { settingOf } from "../program/settings.js";
import { isFixed } from "../values/blur.js";
import { anyOf } from "../values/join.js";
import { mapHoles, textsOf, textValue } from "../values/text.js";
import { constantsOf, knownString, NONE, unknown, type Value, withMarks } from "../values/value.js";
import { remembered } from "./members.js";
import { MODELS, type ModelName, READS_NAMED } from "./models/index.js";
import { type Invocation, isMethod } from "./models/model.js";
import { sanitize } from "./models/sanitize.js";
import { areLiteral } from "./models/strings.js";
import { reachSinks } from "./sinks.js";
import { argumentsOf, type Site } from "./site.js";
import { markLocal, sourceValue } from "./sources.js";
import { callUnknown, followCallbacks, passToCallbacks, release } from "./unknown-calls.js";

interface LibraryCall extends Invocation {
  /** The name that its result goes by. */
  readonly library: string | undefined;
  /** It is not certain that the receiver is the library's. */
  readonly isGuess: boolean;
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
  const { run, call, at, args, named, hasSpread, isAmbiguous } = site;
  const library = behaviour.returns ?? (path?.startsWith("*") ? undefined : path);
  const invocation = {
    run,
    call,
    at,
    args,
    named,
    hasSpread,
    isAmbiguous,
    name,
    behaviour,
    receiver,
    library,
    isGuess,
  };
  return markLocal(run, invoke(invocation), name, at);
}

function invoke(invocation: LibraryCall): Value {
  const { run, behaviour, receiver, library, isGuess } = invocation;
  const { sanitizer, model, returns, source, sinks } = behaviour;
  const patch = patchOf(invocation);
  if (patch) {
    reachSinks(invocation, undefined);
    return callUnknown(invocation, receiver, `${patch} may replace it`, library);
  }
  doubtSettings(invocation);
  if (sanitizer) return callSanitizer(invocation, sanitizer);

  const giveUp = (why: string): Value => callUnknown(invocation, receiver, why, library, isGuess);
  const modelled = model && fitsModel(invocation, model) ? MODELS[model](invocation) : undefined;
  if (sinks && !reachSinks(invocation, modelled) && !modelled)
    return giveUp("it is not used as any sink of that name is");
  if (run.state.isDead) return modelled ?? receiver;
  if (!modelled && source) return callSource(invocation);
  if (!modelled && !sinks && !returns)
    return giveUp(model ? "these arguments are not modelled" : "its effect is not modelled");
  return resultOf(invocation, modelled);
}

/** A model that reads only positions would miss a value that is passed by name. */
function fitsModel(invocation: LibraryCall, model: ModelName): boolean {
  const { args, named, hasSpread } = invocation;
  if (model === "unrelated") return true;
  if (hasSpread) return false;
  if (named.size === 0 || READS_NAMED.has(model)) return true;
  return (args.length > 0 || isMethod(invocation)) && areLiteral(invocation, [...named.values()]);
}

function doubtSettings({ run, name, behaviour: { settings }, at }: LibraryCall): void {
  const setting = settings && !run.isTracing && settingOf(run.world.program, at.fn.module, name, settings);
  if (setting) run.doubt("unknown-call", `${where(setting.at)} may set up ${name} to do otherwise`, at);
}

/** The place at which the tree may replace a function whose row a proof would rely on. */
function patchOf({
  run,
  call,
  name,
  behaviour: { sanitizer, model, isDeclared },
  at,
}: LibraryCall): string | undefined {
  const isTrusted = sanitizer !== undefined || (model !== undefined && model !== "unrelated");
  const isSyntax = name.includes("[");
  const isDeclaredInTree = isDeclared && !name.includes(".");
  const patch =
    isTrusted && !isSyntax && !isDeclaredInTree && run.world.mutation.libraryPatchOf(at.fn.module, name, call.callee);
  return patch ? where(patch.at) : undefined;
}

function callSanitizer(invocation: LibraryCall, sanitizer: Sanitizer): Value {
  const { run, name, behaviour, receiver, args, named, hasSpread, library, isGuess, at } = invocation;
  const { options, maxArguments = Number.POSITIVE_INFINITY, operand = 0 } = sanitizer;
  if (isGuess) return callUnknown(invocation, receiver, "what it is called on is not certain", library);
  const others = [...named].flatMap(([option, value]) =>
    constantsOf(value)?.every((given) => options?.[option]?.includes(given.value)) ? [] : [value],
  );
  if (hasSpread || args.length + others.length > maxArguments)
    return callUnknown(invocation, receiver, "its options may switch it off", library);
  if (behaviour.isDeclared) release(invocation, receiver);
  return sanitize(run, name, sanitizer, args[operand] ?? others[0] ?? receiver, at);
}

function callSource(invocation: LibraryCall): Value {
  const { run, call, name, behaviour, receiver, args } = invocation;
  const read = (): Value => sourceValue(run, behaviour, call);
  passToCallbacks(invocation, read());
  const key = args.length === 1 && behaviour.source === "string" ? knownString(args[0]) : undefined;
  return key === undefined ? read() : remembered(run, receiver, `${name}(${key})`, read);
}

/** What a call gives once its sinks are recorded. `modelled` is what its model made, if anything. */
function resultOf(invocation: LibraryCall, modelled: Value | undefined): Value {
  const { run, name, behaviour, receiver, args, library, isGuess, at } = invocation;
  const { model, returns, sinks, marks } = behaviour;
  const isUnrelated = model === "unrelated";
  if (!modelled || (isUnrelated && (name.startsWith("*") || isGuess))) {
    followCallbacks(invocation);
    for (const value of argumentsOf(invocation)) run.heap.escape(value, at);
  }
  const unknownResult = (): Value => {
    const taints = sinks || model ? NONE : run.heap.taintsIn(anyOf(args), at);
    return unknown(`the result of ${name.replace("*.", "")}`, at, { library, isGuess, taints });
  };
  if (sinks?.[0]?.streams) return receiver.options.length > 0 ? receiver : unknownResult();

  const typed = (value: Value): Value => ({
    ...textValue(textsOf(run.heap.snapshot(value, at), at), value.reasons, returns),
    derivation: value.derivation,
  });
  const computed = modelled && returns && !isUnrelated ? typed(modelled) : modelled;
  const result = computed && !isUnrelated ? computed : unknownResult();
  if (!marks) return result;
  return mapHoles(result, (hole) => (isFixed(hole) ? hole : { ...hole, marks: withMarks(hole.marks, ...marks) }));
}
