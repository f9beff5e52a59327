// Calls on what is no instance of the tree's classes: the tables or the method's name alone say what they reach.
import type { Fn } from "../ir/ir.js";
import { nameOf } from "../ir/walk.js";
import { anyOf } from "../values/join.js";
import { isFromSource, NOTHING, unknown, type Value } from "../values/value.js";
import { passArguments, resultTaint } from "./invoke.js";
import { callLibrary } from "./library-calls.js";
import { libraryPath } from "./members.js";
import type { Alternative, Site } from "./site.js";
import { callFunction } from "./tree-calls.js";
import { callUnknown } from "./unknown-calls.js";

const MAX_NAMESAKES = 3;

export interface Holder {
  /** The names under which the tables may list its methods, the most exact first. */
  readonly names: readonly string[];
  readonly library?: string | undefined;
  readonly isGuess?: boolean | undefined;
}

export function listedTargets(
  site: Site,
  self: Value,
  name: string,
  { names, library, isGuess }: Holder,
): Alternative[] {
  const { run, at } = site;
  const { program } = run.world;
  const { module } = at.fn;
  const found = program.catalog.findMember(module, names, name);
  const path = libraryPath(library, name);
  if (!found) {
    return library && !isGuess
      ? [() => callUnknown(site, self, "it is not in the library tables", path)]
      : [() => callByName(site, self, name, "it is not known what it is called on", path)];
  }

  const isAnything = !library && names[0] === "*" && !module.dialect.enforcesTypes;
  const namesakes = isAnything ? program.names(module).methods.get(name) : [];
  const isAmbiguous = namesakes.length > 0;
  const listed = (): Value =>
    callLibrary(isAmbiguous ? { ...site, isAmbiguous } : site, found.name, found.behaviour, self, isGuess, path);
  const { sinks } = found.behaviour;
  const isPlainData = self.options.every((option) => option.kind === "unknown" && isFromSource(option));
  if (!isAmbiguous || (!sinks && isPlainData)) return [listed];

  const idle = namesakes.filter((fn) => !run.stack.includes(fn));
  return sinks && run.isWatched(at) && idle.length <= MAX_NAMESAKES
    ? [listed, ...idle.map((fn) => () => callFunction(site, { fn }))]
    : [listed, () => callByName(site, self, name, "the tree has a method of that name too")];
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
export function callByName(site: Site, self: Value, name: string, why: string, library?: string): Value {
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
