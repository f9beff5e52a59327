// Finding all that a call can reach, and running each.

import type { Call, Class, Fn } from "../ir/ir.js";
import { nameOf, where } from "../ir/walk.js";
import { accepts, type Dispatch, dispatchMethod, lookUpMethod } from "../program/dispatch.js";
import { anyOf } from "../values/join.js";
import { cellOf, isNullish, isString, NOTHING, type Option, oneOf, unknown, type Value } from "../values/value.js";
import { stringify } from "./conversions.js";
import { isExact } from "./heap.js";
import { type Arguments, canInline, passArguments, positional, runLater, type Target } from "./invoke.js";
import { callLibrary, callUnknown, type Site } from "./library-calls.js";
import { byLibrary, elementOf, libraryPath, readMember } from "./members.js";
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

/** Runs the function that a proof is about, whatever the call may reach besides. */
function follow(site: Site, fn: Fn, subject: Value): void {
  const { run, call, at } = site;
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
  if (!runsNow && run.isWatched(at) && canInline(run, fn)) runLater(run, target, at, given);
  else if (run.isWatched(at))
    run.doubt("unknown-call", `the call of ${fn.name || "a function"} is too deep or too long to follow`, at);
  const operands = [...given.args, ...given.named.values()];
  const taints = [
    ...run.heap.taintsIn(anyOf(operands), at),
    { origin: run.world.origin(fn, "result", at, fn.name), trail: undefined },
  ];
  for (const value of [...operands, target.self ?? NOTHING]) run.heap.escape(value, at);
  run.state.reads.clear();
  const why = `the result of ${fn.name || "a function"}, which ${runsNow ? "is recursive or too long to follow" : "runs later"}`;
  return coerce(run, unknown(why, at, { taints }), fn.returnType, { ...at, fn });
}

function valueTargets(site: Site, callee: Value, self?: Value): Alternative[] {
  const { run, call, at } = site;
  return callee.options.flatMap((option): Alternative[] => {
    if (isNullish(option) || (option.kind === "module" && callee.options.length > 1)) return [];
    if (option.kind === "class") return [() => construct(site, option.cls)];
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
  const bases = program
    .ancestry(cls)
    .flatMap((ancestor) => program.basesOf(ancestor).flatMap((base) => (base.kind === "library" ? [base.name] : [])));
  const inherited = targets.length === 0 ? program.catalog.findMember(at.fn.module, [...bases, "*"], name) : undefined;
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
    return [() => initialize(site, program.ancestry(owner).slice(1), self, program.hasForeignBase(owner))];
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
      alternatives.push(() => initialize(site, [call.at.fn.owner ?? cls], self, false));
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
      if (inTree?.kind === "class") alternatives.push(() => construct(site, inTree.cls));
      else alternatives.push(...builtIn(holders, self, library, option.kind === "unknown" && option.isGuess));
    } else alternatives.push(() => callUnknown(site, self, "what it does to a function is not modelled"));
  }
  return alternatives;
}

/** A call on something unknown. For tracing, the few methods of that name in the tree are taken to be its targets. */
function callByName(site: Site, self: Value, name: string, why: string, library?: string): Value {
  const { run, at } = site;
  const { catalog } = run.world.program;
  const namesakes = run.world.program
    .names(at.fn.module)
    .methods.get(name)
    .filter((fn) => accepts(fn, site.args.length));
  const isDistinctive =
    namesakes.length <= MAX_NAMESAKES &&
    !catalog.findMember(at.fn.module, ["string", "list", "map", "record"], name) &&
    !at.fn.module.dialect.enforcesTypes;
  const results = (isDistinctive ? namesakes : []).map((fn) => {
    passArguments(run, fn, site, at);
    const declared = catalog.declaredFor(fn);
    if (declared?.sinks || declared?.source) return callLibrary(site, name, declared, NOTHING, true);
    return unknown(`the result of ${name}`, at, {
      taints: [{ origin: run.world.origin(fn, "result", at, fn.name), trail: undefined }],
    });
  });
  const result = callUnknown(site, self, why, library, true);
  return results.length > 0 ? anyOf([...results, result]) : result;
}

function construct(site: Site, cls: Class): Value {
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
function initialize(site: Site, classes: readonly Class[], self: Value, hasForeignBase: boolean): Value {
  const { run, call, at } = site;
  const constructors =
    classes.find((cls) => cls.constructors.length > 0)?.constructors.filter((fn) => accepts(fn, site.args.length)) ??
    [];
  if (constructors.length > 0) return run.eachOf(constructors.map((fn) => () => callFunction(site, { fn, self })));
  const operands = [...site.args, ...site.named.values()];
  if (operands.length > 0 || hasForeignBase) {
    run.heap.escape(
      self,
      at,
      0,
      `a field that ${nameOf(call.callee) ?? "a base class"} set`,
      run.heap.taintsIn(anyOf(operands), at),
    );
    for (const operand of operands) run.heap.escape(operand, at);
  }
  return oneOf([{ kind: "constant", value: undefined }]);
}
