// Every call of a function, or why they cannot all be known.
import type { World } from "../interpreter/world.js";
import type { Call, Expression, Fn, Span, Variable } from "../ir/ir.js";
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

/** A function, and how code can name it. */
interface Callee {
  readonly fn: Fn;
  readonly name: string;
  /** The variable that it is assigned to. */
  readonly holder: Variable | undefined;
  /** Code can name it as a member, and not only through its variable. */
  readonly isVisible: boolean;
}

export function callersOf(world: World, fn: Fn): Call[] {
  const assignment = fn.creation?.parent;
  const target = assignment?.kind === "assign" ? assignment.target : undefined;
  const holder = target?.kind === "variable" ? target.variable : undefined;
  const isVisible = fn.kind === "method" || (holder?.publicNames.length ?? 0) > 0;
  const callee = { fn, name: holder?.name ?? fn.name, holder, isVisible };
  demandUnshared(world, callee);
  demandNoReflection(world, callee);
  const calls = callsOf(world, callee);
  if (calls.length === 0) stop(callee, "escaping-function", "nothing in the tree calls it");
  return calls;
}

function stop({ fn, name }: Callee, code: string, why: string, at = spanOf(fn)): never {
  throw new Stopped(code, `the callers of ${name || "the function"} are not all known: ${why}`, at);
}

function demandUnshared({ entries }: World, callee: Callee): void {
  const { fn, holder } = callee;
  if (fn.annotations.some(({ name }) => name !== "staticmethod") || fn.wrapped || entries.all.has(fn))
    stop(callee, "escaping-function", "a decorator, an annotation or a framework has hold of it");
  const isHandedOn = fn.creation?.parent?.kind === "assign" && fn.creation.parent.parent?.kind !== "evaluate";
  if (fn.kind !== "method" && (!holder || isHandedOn))
    stop(callee, "escaping-function", "it is not only called by its name");
  if (fn.isPublic || (fn.module.dialect.prototypes && holder?.publicNames.length))
    stop(callee, "exported-function", "it is exported, so code outside the tree may call it");
}

function demandNoReflection(world: World, callee: Callee): void {
  const { program, mutation } = world;
  const { fn, name, holder, isVisible } = callee;
  const { module } = fn;
  const strings = isVisible ? program.names(module).strings.get(name) : [];
  if (strings.some(({ at }) => at.fn.module === module || !module.dialect.prototypes))
    stop(callee, "reflection", "its name stands in a string, by which it may be looked up");
  const lookup = (): Span | undefined =>
    fn.kind === "method" ? reflectiveLookup(world, fn) : (mutation.leakOf(module)?.at ?? moduleTable(world, fn));
  const reflection = holder?.reflectedAt[0] ?? (isVisible ? lookup() : undefined);
  if (reflection)
    stop(callee, "reflection", `the code at ${where(reflection)} can reach it without naming it`, reflection);
  if (!isVisible) return;
  const blind = program.blindMention(module, name);
  if (blind) stop(callee, "parse-error", `${blind.path} may call it, but ${blind.reason}`);
  const page = fn.isPrivate || module.dialect.prototypes ? undefined : program.mentions.find(name);
  if (page) stop(callee, "reflection", `${page} may name it to a framework`);
}

/** The variable that `from module import name` binds, if nothing else can reach it. */
function importedAs({ mutation }: World, use: Expression, name: string): Variable | undefined {
  const { parent } = use;
  const isImport = use.kind === "member" && use.object.kind === "import";
  if (!isImport || parent?.kind !== "assign" || parent.target.kind !== "variable") return undefined;
  const { variable } = parent.target;
  const isPlain = variable.name === name && variable.reflectedAt.length === 0;
  return isPlain && !mutation.leakOf(variable.owner.module) ? variable : undefined;
}

function callsOf(world: World, callee: Callee): Call[] {
  const { fn, name, holder, isVisible } = callee;
  const members = isVisible ? world.program.names(fn.module).reads.get(name) : [];
  const uses = new Set([...(holder?.reads ?? []), ...members.filter((use) => mayMean(world, use, fn, holder))]);
  const calls: Call[] = [];
  for (const use of uses) {
    const { parent } = use;
    if (parent?.kind === "call" && parent.callee === use) {
      if (accepts(fn, parent.args.length)) calls.push(parent);
      continue;
    }
    const alias = importedAs(world, use, name);
    // In Java only a method reference makes a value of a method. Any other use of the name is a field.
    const isField = fn.module.dialect.enforcesTypes && parent?.kind !== "opaque";
    if (!alias && !isField) stop(callee, "escaping-function", `it is used as a value at ${where(use.at)}`, use.at);
    for (const read of alias?.reads ?? []) uses.add(read);
  }
  return calls;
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

function reflectiveLookup({ program }: World, fn: Fn): Span | undefined {
  const names = program.names(fn.module);
  const isComputed = ({ args }: Call): boolean =>
    !args.some(({ value }) => value.kind === "literal" && typeof value.value === "string");
  const inScope = fn.module.functions.find((other) => other.self?.reflectedAt.length)?.self?.reflectedAt[0];
  return inScope ?? REFLECTION.flatMap((name) => names.calls.get(name)).find(isComputed)?.at;
}

/** `sys.modules` and `importlib` hand out any module. */
function moduleTable(world: World, fn: Fn): Span | undefined {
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
