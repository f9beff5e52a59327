// Finding all that a call can reach, and running each.

import type { Call, Class, Fn } from "../ir/ir.js";
import { nameOf, where } from "../ir/walk.js";
import { type Dispatch, dispatchMethod, lookUpMethod } from "../program/dispatch.js";
import { anyOf } from "../values/join.js";
import {
  cellOf,
  constant,
  isNullish,
  isString,
  NOTHING,
  type Option,
  oneOf,
  unknown,
  type Value,
} from "../values/value.js";
import { follow, runForEach } from "./callbacks.js";
import { construct, initialize } from "./construct.js";
import { stringify } from "./conversions.js";
import { isExact } from "./heap.js";
import { type Arguments, canInline, passArguments, resultTaint, runLater, type Target } from "./invoke.js";
import { callLibrary, callUnknown, type Site } from "./library-calls.js";
import { byLibrary, elementOf, libraryPath, readMember } from "./members.js";
import { chainPromise, promised } from "./promises.js";
import type { Run } from "./run.js";
import { coerce, enumConstant } from "./types.js";

type Alternative = () => Value;

const MAX_ALTERNATIVES = 12;
const MAX_NAMESAKES = 3;
const LONG_PROCEDURE = 80;

function evaluateArguments(run: Run, { args: written, at }: Call): Arguments {
  const args: Value[] = [];
  const named = new Map<string, Value>();
  let hasSpread = false;
  for (const { value: expression, name, spread } of written) {
    const value = run.evaluate(expression);
    const [only] = value.options;
    const cell = only && value.options.length === 1 ? run.heap.cell(only) : undefined;
    const isListed =
      spread &&
      !name &&
      (cell?.shape === "list" || cell?.shape === "tuple") &&
      isExact(cell) &&
      cell.items.length < 100;
    const keywords = name === "**" && cell?.shape === "record" && isExact(cell) ? [...cell.slots.values()] : undefined;
    if (keywords?.every(({ isCertain }) => isCertain)) {
      for (const slot of keywords) named.set(String(slot.key.value), slot.value);
      continue;
    }
    hasSpread ||= spread === true && !isListed;
    if (name) named.set(name, named.has(name) ? anyOf([named.get(name) ?? NOTHING, value]) : value);
    else args.push(...(isListed ? cell.items : [spread ? elementOf(run, value, at) : value]));
  }
  return { args, named, hasSpread };
}

export function evaluateCall(run: Run, call: Call): Value {
  const { callee } = call;
  const holder = callee.kind === "member" ? callee.object : callee;
  const subject = run.evaluate(holder.kind === "super" ? holder.self : holder);
  const { args, named, hasSpread } = evaluateArguments(run, call);
  if (run.state.isDead) return NOTHING;
  const site: Site = { run, call, at: call.at, args, named, hasSpread };
  const forced = run.options.forced?.get(call);
  if (forced) follow(site, forced, subject);
  if (runForEach(site, subject)) return constant(undefined);
  const isWatched = run.options.watches?.(call.at) ?? false;
  if (isWatched) run.watchedCalls.push(run.heap.nextId);
  let alternatives: Alternative[];
  if (holder.kind === "super")
    alternatives = superTargets(site, holder.owner, subject, callee.kind === "member" ? callee.name : "__init__");
  else
    alternatives = callee.kind === "member" ? methodTargets(site, subject, callee.name) : valueTargets(site, subject);
  const isHopeless = alternatives.length === 0 || alternatives.length > MAX_ALTERNATIVES;
  const result = isHopeless ? callUnknown(site, subject, "its target is not known") : run.eachOf(alternatives);
  if (isWatched) run.watchedCalls.pop();
  return result;
}

/** A long procedure that gets no object can only matter through its own sinks, which the dataflow edges lead to. */
function isAside({ run, call, at }: Site, { fn, self }: Target, { args }: Arguments): boolean {
  if (call.parent?.kind !== "evaluate" || !fn.module.dialect.enforcesTypes || fn.size < LONG_PROCEDURE) return false;
  const hasObject = [self ?? NOTHING, ...args].some(({ options }) =>
    options.some((option) => option.kind === "object" || (option.kind === "unknown" && option.library === "Page")),
  );
  return !hasObject && !run.isWatched(at) && !run.options.followsOutput;
}

function callFunction(site: Site, target: Target, given: Arguments = site): Value {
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
  const operands = [...given.args, ...given.named.values()];
  const taints = [...run.heap.taintsIn(anyOf(operands), at), resultTaint(run, fn, at)];
  for (const value of [...operands, target.self ?? NOTHING]) run.heap.escape(value, at);
  run.state.reads.clear();
  const why = `the result of ${fn.name || "a function"}, which ${runsNow ? "is recursive or too long to follow" : "runs later"}`;
  return coerce(run, unknown(why, at, { taints }), fn.returnType, { ...at, fn });
}

function valueTargets(site: Site, callee: Value, self?: Value): Alternative[] {
  const { run, call, at } = site;
  return callee.options.flatMap((option): Alternative[] => {
    if (isNullish(option) || (option.kind === "module" && callee.options.length > 1)) return [];
    if (option.kind === "class") return [() => construct(callFunction, site, option.cls)];
    if (option.kind === "function") {
      const { fn, frame } = option;
      const isDetached = fn.kind === "method" && !fn.module.dialect.prototypes;
      if (!call.constructs)
        return [() => callFunction(site, { fn, frame, self }, isDetached ? { ...site, hasSpread: true } : site)];
      return [
        () => {
          // Its prototype may have been given anything.
          const made = run.heap.allocate(cellOf("record"));
          run.heap.escape(made, at);
          return anyOf([
            made,
            oneOf(callFunction(site, { fn, frame, self: made }).options.filter(({ kind }) => kind !== "constant")),
          ]);
        },
      ];
    }
    const library = option.kind === "unknown" ? option.library : undefined;
    const behaviour = library && run.world.program.catalog.find(at.fn.module, library);
    if (behaviour)
      return [() => callLibrary(site, library, behaviour, NOTHING, option.kind === "unknown" && option.isGuess)];
    return [
      () =>
        callUnknown(
          site,
          anyOf([oneOf([option]), self ?? NOTHING]),
          library ? "it is not in the library tables" : "it is not known which function that is",
          library,
        ),
    ];
  });
}

function dispatchTargets(
  site: Site,
  { targets, gap }: Dispatch,
  cls: Class,
  self: Value,
  name: string,
  isUnbound = false,
): Alternative[] {
  const { run, at } = site;
  const { program, mutation, fields } = run.world;
  const patch = at.fn.module.dialect.enforcesTypes
    ? undefined
    : (mutation.patchOf(at.fn.module, name, true)?.at ?? fields.patchOf(cls));
  const doubt = gap ?? (patch && `${where(patch)} may replace it`);
  if (targets.length > 0) run.assumptions.add("No code outside the tree extends the tree's classes.");
  const known = targets.map((fn): Alternative => {
    const [first, ...rest] = site.args;
    const takesSelfFirst = isUnbound && fn.self && !fn.isStatic && fn.module.dialect.sequenceOperators;
    return () =>
      takesSelfFirst
        ? callFunction(site, { fn, self: first }, { ...site, args: rest })
        : callFunction(site, { fn, self: isUnbound || fn.isStatic ? undefined : self });
  });
  if (targets.length > 0 && !doubt) return known;
  if (cls.isEnum && targets.length === 0 && name === "valueOf")
    return [() => coerce(run, unknown(cls.name, at), cls.qualifiedName, at)];
  if (cls.isEnum && targets.length === 0 && name === "name")
    return [() => stringify(run, [oneOf([enumConstant(cls, at)])], at)];

  const inherited =
    targets.length === 0
      ? program.catalog.findMember(at.fn.module, [...program.libraryBasesOf(cls), "*"], name)
      : undefined;
  const escaping = (): Value => {
    run.heap.escape(self, at);
    return callLibrary(site, inherited?.name ?? name, inherited?.behaviour ?? {}, self, true);
  };
  if (inherited) return [escaping];
  return [
    ...known,
    () =>
      targets.length > 0
        ? callUnknown(site, self, doubt ?? "")
        : callByName(site, self, name, doubt ?? "no class in the tree defines it"),
  ];
}

function superTargets(site: Site, owner: Class, self: Value, name: string): Alternative[] {
  const { program } = site.run.world;
  if (name === "__init__")
    return [
      () => initialize(callFunction, site, program.ancestry(owner).slice(1), self, program.hasForeignBase(owner)),
    ];
  const dispatch = lookUpMethod(program, program.ancestry(owner).slice(1), name, site.args.length);
  const hasSiblings =
    !owner.initializer.module.dialect.enforcesTypes && program.progeny(owner).some(({ bases }) => bases.length > 1);
  return dispatchTargets(
    site,
    hasSiblings ? { ...dispatch, gap: "with several base classes, `super` may mean another" } : dispatch,
    owner,
    self,
    name,
  );
}

function methodTargets(site: Site, receiver: Value, name: string): Alternative[] {
  const { run, call, at } = site;
  const { program } = run.world;
  const { module } = at.fn;
  const chained = name === "then" && module.dialect.prototypes ? chainPromise(site, receiver) : undefined;
  if (chained) return [() => chained];
  const count = site.hasSpread ? undefined : site.args.length;
  const present = receiver.options.filter((option) => !isNullish(option));
  const isPlain = (option: Option): boolean => isString(option) || (option.kind === "constant" && !isNullish(option));
  const part = (options: readonly Option[]): Value =>
    options.length === present.length ? { ...receiver, options } : oneOf(options, receiver.reasons);
  const builtIn = (holders: readonly string[], self: Value, library?: string, isGuess?: boolean): Alternative[] => {
    const found = program.catalog.findMember(module, holders, name);
    const path = libraryPath(library, name);
    const isAmbiguous =
      !library &&
      holders[0] === "*" &&
      !module.dialect.enforcesTypes &&
      program.names(module).methods.get(name).length > 0;
    if (!found)
      return [
        () =>
          library && !isGuess
            ? callUnknown(site, self, "it is not in the library tables", path)
            : callByName(site, self, name, "it is not known what it is called on", path),
      ];
    const modelled = (): Value =>
      callLibrary(isAmbiguous ? { ...site, isAmbiguous } : site, found.name, found.behaviour, self, isGuess, path);
    if (
      !isAmbiguous ||
      (!found.behaviour.sinks &&
        self.options.every(
          (option) => option.kind === "unknown" && option.taints.some(({ origin }) => origin.kind === "source"),
        ))
    )
      return [modelled];
    const namesakes = program
      .names(module)
      .methods.get(name)
      .filter((fn) => !run.stack.includes(fn));
    const isFollowed = found.behaviour.sinks && run.isWatched(at) && namesakes.length <= MAX_NAMESAKES;
    return [
      modelled,
      ...(isFollowed
        ? namesakes.map((fn) => () => callFunction(site, { fn }))
        : [() => callByName(site, self, name, "the tree has a method of that name too")]),
    ];
  };
  const strings = present.filter(isPlain);
  const alternatives = strings.length > 0 ? builtIn(["string"], part(strings)) : [];
  const modules = present.filter(({ kind }) => kind === "module");
  // A module that is also a function or an object has its own members, and those of that value.
  const named = modules.filter((option) => option.kind === "module" && option.module.exports.has(name));
  const others = present.filter(
    (other) => !isPlain(other) && (other.kind !== "module" || modules.length === present.length),
  );
  for (const [option, ...alike] of byLibrary(named.length > 0 ? named : others)) {
    const self = part([option, ...alike]);
    const cell = run.heap.cell(option);
    const cls =
      cell?.cls ?? (option.kind === "class" ? option.cls : option.kind === "unknown" ? option.instanceOf : undefined);
    const holdsValue = cell?.slots.has(`string:${name}`) && (cell.shape === "instance" || module.dialect.prototypes);
    if (cls && name === "[constructor]")
      alternatives.push(() => initialize(callFunction, site, [call.at.fn.owner ?? cls], self, false));
    else if (
      cls &&
      !(holdsValue && !module.dialect.enforcesTypes) &&
      !(program.staticOf(cls, name) && !module.dialect.enforcesTypes) &&
      !(call.constructs && option.kind === "class")
    ) {
      const dispatch =
        option.kind === "unknown"
          ? dispatchMethod(program, cls, name, count)
          : lookUpMethod(program, program.ancestry(cls), name, count);
      alternatives.push(...dispatchTargets(site, dispatch, cls, self, name, option.kind === "class"));
    } else if (cls || holdsValue || option.kind === "module" || option.kind === "package") {
      alternatives.push(...valueTargets(site, readMember(run, self, name, call.callee), cell ? self : undefined));
    } else if (cell?.library) alternatives.push(...builtIn([cell.library], self, cell.library));
    else if (cell) alternatives.push(...builtIn(cell.shape === "tuple" ? ["tuple", "list"] : [cell.shape], self));
    else if (option.kind === "pattern") alternatives.push(...builtIn(["pattern"], self));
    else if (option.kind === "unknown" || option.kind === "text") {
      const library = option.library;
      const inTree =
        library && module.dialect.enforcesTypes
          ? program.member({ kind: "library", name: library }, name, module)
          : undefined;
      const holders = library
        ? [library, "*", ...(module.dialect.enforcesTypes && /\.[A-Z]\w*$/.test(library) ? [] : ["string"])]
        : ["*", "string"];
      if (inTree?.kind === "class") alternatives.push(() => construct(callFunction, site, inTree.cls));
      else alternatives.push(...builtIn(holders, self, library, option.kind === "unknown" && option.isGuess));
    } else alternatives.push(...functionMethodTargets(site, self, name));
  }
  return alternatives;
}

const FUNCTIONAL = /^(apply(As\w+)?|accept|get(As\w+)?|test|run|call)$/;

/** `f.call(…)` and `f.apply(…)` in JavaScript, and the one abstract method of a Java lambda. */
function functionMethodTargets(site: Site, callee: Value, name: string): Alternative[] {
  const { run, args, at } = site;
  const { module } = at.fn;
  const declared = run.world.program
    .names(module)
    .methods.get(name)
    .filter(({ owner }) => owner?.isInterface);
  const isAbstract = (declared.length > 0 || FUNCTIONAL.test(name)) && declared.every((fn) => fn.isAbstract);
  if (module.dialect.enforcesTypes && isAbstract) return valueTargets(site, callee);
  const [self, ...rest] = args;
  const list = rest[0]?.options.length === 1 ? run.heap.cell(rest[0].options[0] as Option) : undefined;
  const given =
    name === "call" ? rest : name === "apply" && list?.shape === "list" && isExact(list) ? list.items : undefined;
  const isPlain =
    given && module.dialect.prototypes && !site.hasSpread && callee.options.every(({ kind }) => kind === "function");
  return isPlain && !run.world.mutation.patchOf(module, name, true)
    ? valueTargets({ ...site, args: given }, callee, self?.options.every(isNullish) ? undefined : self)
    : [() => callUnknown(site, callee, "what it does to a function is not modelled")];
}

/** The methods of the tree that a call on something unknown probably means. */
function likelyTargets({ run, call: { callee }, args, at }: Site, name: string): readonly Fn[] {
  const { program } = run.world;
  const { module } = at.fn;
  const namesakes = module.dialect.enforcesTypes ? [] : program.names(module).methods.get(name);
  const holder = callee.kind === "member" ? nameOf(callee.object)?.replace(/^[_#]/, "").toLowerCase() : undefined;
  const named = namesakes.filter(({ owner }) => owner && owner.name.toLowerCase() === holder);
  if (named.length > 0) return named.slice(0, MAX_NAMESAKES);
  const builtIn = program.catalog.findMember(module, ["string", "list", "map", "record"], name);
  const lacksCallback =
    builtIn?.behaviour.model === "find" && args[0]?.options.every(({ kind }) => kind !== "function");
  return namesakes.length <= MAX_NAMESAKES && (!builtIn || lacksCallback) ? namesakes : [];
}

/** A call on something unknown. For tracing, the few methods of that name in the tree are taken to be its targets. */
function callByName(site: Site, self: Value, name: string, why: string, library?: string): Value {
  const { run, at } = site;
  const { catalog } = run.world.program;
  const results = likelyTargets(site, name).map((fn) => {
    const declared = catalog.declaredFor(fn);
    if (run.isTracing && !declared) return run.eachOf([() => callFunction(site, { fn }), () => NOTHING]);
    passArguments(run, fn, site, at);
    if (declared?.sinks || declared?.source) return callLibrary(site, name, declared, NOTHING, true);
    return unknown(`the result of ${name}`, at, {
      taints: [resultTaint(run, fn, at)],
    });
  });
  const result = callUnknown(site, self, why, library, true);
  return results.length > 0 ? anyOf([...results, result]) : result;
}
