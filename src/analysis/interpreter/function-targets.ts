// What calling a value can reach.
import { anyOf } from "../values/join.js";
import { cellOf, isNullish, NOTHING, type Option, oneOf, type Value } from "../values/value.js";
import { construct } from "./construct.js";
import { isExact } from "./heap.js";
import type { Target } from "./invoke.js";
import { callLibrary } from "./library-calls.js";
import type { Alternative, Site } from "./site.js";
import { callFunction } from "./tree-calls.js";
import { callUnknown } from "./unknown-calls.js";

/** `new f(…)` for a plain function, whose prototype may have been given anything. */
function constructWith(site: Site, target: Target): Value {
  const { run, at } = site;
  const made = run.heap.allocate(cellOf("record"));
  run.heap.escape(made, at);
  const { options } = callFunction(site, { ...target, self: made });
  return anyOf([made, oneOf(options.filter(({ kind }) => kind !== "constant"))]);
}

function callOption(site: Site, option: Option, self: Value | undefined): Value {
  const { run, call, at } = site;
  if (option.kind === "class") return construct(site, option.cls);
  if (option.kind === "function") {
    const { fn, frame } = option;
    if (call.constructs) return constructWith(site, { fn, frame });
    // A method that was read as a value may or may not take its instance from the arguments.
    const isDetached = fn.kind === "method" && !fn.module.dialect.prototypes;
    return callFunction(site, { fn, frame, self }, isDetached ? { ...site, hasSpread: true } : site);
  }
  const { library, isGuess } = option.kind === "unknown" ? option : { library: undefined, isGuess: false };
  const behaviour = library && run.world.program.catalog.find(at.fn.module, library);
  if (behaviour) return callLibrary(site, library, behaviour, NOTHING, isGuess);
  const why = library ? "it is not in the library tables" : "it is not known which function that is";
  return callUnknown(site, anyOf([oneOf([option]), self ?? NOTHING]), why, library);
}

export function valueTargets(site: Site, { options }: Value, self?: Value): Alternative[] {
  return options
    .filter((option) => !isNullish(option) && !(option.kind === "module" && options.length > 1))
    .map((option) => () => callOption(site, option, self));
}

const FUNCTIONAL = /^(apply(As\w+)?|accept|get(As\w+)?|test|run|call)$/;

/** `f.call(…)` and `f.apply(…)` in JavaScript, and the one abstract method of a Java lambda. */
export function functionMethodTargets(site: Site, callee: Value, name: string): Alternative[] {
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
