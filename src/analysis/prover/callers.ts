// Every call of a function, or why they cannot all be known.
import type { World } from "../interpreter/world.js";
import type { Call, Expression, Fn, Variable } from "../ir/ir.js";
import { spanOf, where } from "../ir/walk.js";
import { accepts } from "../program/dispatch.js";
import { Stopped } from "./obstacle.js";

const REFLECTION = [
  "getDeclaredMethod",
  "getDeclaredMethods",
  "findVirtual",
  "findStatic",
  "findSpecial",
  "getattr",
  "getmembers",
  "methodcaller",
  "attrgetter",
  "__getattribute__",
];

export function callersOf(world: World, fn: Fn): Call[] {
  const { program, mutation } = world;
  const names = program.names(fn.module);
  const holder =
    fn.creation?.parent?.kind === "assign" && fn.creation.parent.target.kind === "variable"
      ? fn.creation.parent.target.variable
      : undefined;
  const name = holder?.name ?? fn.name;
  const stop = (code: string, why: string, at = spanOf(fn)): never => {
    throw new Stopped(code, `the callers of ${name || "the function"} are not all known: ${why}`, at);
  };
  if (
    fn.annotations.some((annotation) => annotation.name !== "staticmethod") ||
    fn.wrapped ||
    world.entries.all.has(fn)
  )
    stop("escaping-function", "a decorator, an annotation or a framework has hold of it");
  const isHandedOn = fn.creation?.parent?.kind === "assign" && fn.creation.parent.parent?.kind !== "evaluate";
  if (fn.kind !== "method" && (!holder || isHandedOn)) stop("escaping-function", "it is not only called by its name");
  const isListed = names.strings
    .get(name)
    .some(({ at }) => at.fn.module === fn.module || !fn.module.dialect.prototypes);
  if (fn.isPublic || (fn.module.dialect.prototypes && holder?.publicNames.length))
    stop("exported-function", "it is exported, so code outside the tree may call it");
  const isVisible = fn.kind === "method" || (holder?.publicNames.length ?? 0) > 0;
  if (isVisible && isListed) stop("reflection", "its name stands in a string, by which it may be looked up");
  const reflection =
    holder?.reflectedAt[0] ??
    (fn.kind === "method"
      ? reflectiveLookup(world, fn)
      : isVisible
        ? (mutation.leakOf(fn.module)?.at ?? moduleTable(world, fn))
        : undefined);
  if (reflection) stop("reflection", `the code at ${where(reflection)} can reach it without naming it`, reflection);
  const blind = isVisible ? program.blindMention(fn.module, name) : undefined;
  if (blind) stop("parse-error", `${blind.path} may call it, but ${blind.reason}`);

  const page = isVisible && !fn.isPrivate && !fn.module.dialect.prototypes ? program.mentions.find(name) : undefined;
  if (page) stop("reflection", `${page} may name it to a framework`);

  const uses = [
    ...(holder?.reads ?? []),
    ...(isVisible ? names.reads.get(name).filter((use) => mayMean(world, use, fn, holder)) : []),
  ];
  const calls: Call[] = [];
  const aliases = new Set<Variable>();
  for (const use of uses) {
    const { parent } = use;
    const alias =
      parent?.kind === "assign" &&
      parent.target.kind === "variable" &&
      use.kind === "member" &&
      use.object.kind === "import"
        ? parent.target.variable
        : undefined;
    if (parent?.kind === "call" && parent.callee === use) {
      if (accepts(fn, parent.args.length)) calls.push(parent);
    } else if (alias?.name === name && alias.reflectedAt.length === 0 && !mutation.leakOf(alias.owner.module)) {
      if (!aliases.has(alias)) uses.push(...alias.reads);
      aliases.add(alias);
    } else if (!(fn.module.dialect.enforcesTypes && parent?.kind !== "opaque"))
      stop("escaping-function", `it is used as a value at ${where(use.at)}`, use.at);
  }
  if (calls.length === 0) stop("escaping-function", "nothing in the tree calls it");
  return [...new Set(calls)];
}

/** False only where the declarations show that a use of the same name means something else. */
function mayMean({ program }: World, use: Expression, fn: Fn, holder: Variable | undefined): boolean {
  const { module } = use.at.fn;
  if (fn.module.dialect.enforcesTypes)
    return module === fn.module || (!fn.isPrivate && module.namespace === fn.module.namespace);
  if (fn.module.dialect.prototypes) return module === fn.module;
  const object = use.kind === "member" ? program.define(use.object) : undefined;
  const found =
    object?.kind === "module" && use.kind === "member"
      ? program.follow(program.member(object, use.name, module))
      : undefined;
  return !holder || found?.kind !== "function" || found.fn === fn;
}

function reflectiveLookup({ program }: World, fn: Fn) {
  const names = program.names(fn.module);
  const isComputed = ({ args }: Call): boolean =>
    !args.some(({ value }) => value.kind === "literal" && typeof value.value === "string");
  const inScope = fn.module.functions.find((other) => other.self?.reflectedAt.length)?.self?.reflectedAt[0];
  return inScope ?? REFLECTION.flatMap((name) => names.calls.get(name)).find(isComputed)?.at;
}

/** `sys.modules` and `importlib` hand out any module. */
function moduleTable(world: World, fn: Fn) {
  const { program } = world;
  const names = program.names(fn.module);
  const isTable = (use: Expression): boolean => use.kind === "member" && program.define(use.object).kind === "library";
  const hasLookup = reflectiveLookup(world, fn) !== undefined || names.reads.get("__dict__").length > 0;
  return hasLookup
    ? (
        names.reads.get("modules").find(isTable) ??
        names.calls.get("import_module")[0] ??
        names.calls.get("__import__")[0]
      )?.at
    : undefined;
}
