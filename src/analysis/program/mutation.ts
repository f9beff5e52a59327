// What code elsewhere in the tree can do to a variable, to the object in it, or to a library's function.
import { type Assignment, type Call, type Expression, type Module, type Variable, WHOLE_EXPORT } from "../ir/ir.js";
import { nameOf } from "../ir/walk.js";
import type { Program } from "./program.js";

/** How many steps into an object something can change it: 0 for the object itself, 1 for what it holds, and so on. */
export type Depth = number;
export const NEVER: Depth = Number.POSITIVE_INFINITY;

const TESTS =
  /^(includes|has|contains|containsKey|containsValue|indexOf|hasOwnProperty|size|isEmpty|join|index|count|equals|test)$/;
const READERS =
  /^(keys|values|entries|items|keySet|map|filter|some|every|find|forEach|slice|concat|stream|toArray|copy|toString|\[:\])$/;
const GETTERS = /^(get|getOrDefault|at)$/;
const READING_FUNCTIONS =
  /^(len|sorted|list|tuple|set|frozenset|dict|any|all|enumerate|str|print|\[unpack\]|console\.\w+|JSON\.stringify|Array\.(isArray|from)|Set|Map|Object\.(keys|values|entries|hasOwn|prototype\.hasOwnProperty\.call))$/;
const VIEWS = /^(Object\.freeze|java\.util\.(Arrays\.asList|Collections\.unmodifiable\w+))$/;
const PATCHERS = ["assign", "defineProperty", "defineProperties", "setPrototypeOf", "set", "setattr"];
const MAX_STEPS = 400;

export class Mutation {
  readonly #program: Program;
  readonly #exposures = [new Map<Variable, Depth>(), new Map<Variable, Depth>()] as const;
  readonly #instabilities = new Map<Variable, string | undefined>();
  readonly #patches = new Map<string, Expression | undefined>();
  readonly #leaks = new Map<Module, Expression | undefined>();
  readonly #patchedWholly = new Map<string, Map<string, Expression>>();

  constructor(program: Program) {
    this.#program = program;
  }

  /**
   * How deep other functions can change the object in a variable.
   * `trustsMethods` is for objects whose own methods are known to leave them alone.
   */
  exposure(variable: Variable, trustsMethods = false): Depth {
    if (!variable.isCaptured && variable.publicNames.length === 0) return NEVER;
    const known = this.#exposures[trustsMethods ? 1 : 0];
    const depth =
      known.get(variable) ??
      this.#ofVariable(
        variable,
        { steps: MAX_STEPS + 4 * variable.reads.length, trustsMethods, seen: new Set() },
        true,
      );
    known.set(variable, depth);
    return depth;
  }

  /** Why code that was not followed may assign the variable. */
  instability(variable: Variable): string | undefined {
    if (variable.isShared) return "another function assigns it";
    if (variable.isInjected) return "code outside the tree may assign it";
    if (variable.publicNames.length === 0 && variable.owner.module.wildcards.length === 0) return undefined;
    if (!this.#instabilities.has(variable)) this.#instabilities.set(variable, this.#findInstability(variable));
    return this.#instabilities.get(variable);
  }

  /** A place where the tree may replace a member of this name on something that it did not create there. */
  patchOf(module: Module, name: string, includesInstances = false): Expression | undefined {
    const key = `${module.dialect.family} ${includesInstances} ${name}`;
    if (!this.#patches.has(key)) {
      const names = this.#program.names(module);
      const byName = names.strings
        .get(name)
        .find(
          ({ parent }) =>
            parent?.kind === "call" &&
            /^(defineProperty|setattr|patch|object|__setattr__)$/.test(nameOf(parent.callee) ?? ""),
        );
      this.#patches.set(
        key,
        names.stores.get(name).find((store) => includesInstances || !(isOnSelf(store) || isOnFreshObject(store))) ??
          byName,
      );
    }
    return this.#patches.get(key);
  }

  /** A place where the tree may replace this function of a library. */
  libraryPatchOf(module: Module, qualifiedName: string): Expression | undefined {
    if (module.dialect.enforcesTypes) return undefined;
    const parts = qualifiedName.split(".");
    const [root = ""] = parts;
    const name = parts.at(-1) ?? "";
    const wholly = this.#whollyPatched(module);
    if (!/^(string|list|set|tuple|record|map|pattern|builder|\*)$/.test(root)) {
      const isGlobal = (store: Assignment): boolean =>
        store.target.kind === "global" ||
        (store.target.kind === "member" && this.#program.define(store.target.object).kind === "library");
      const replaced = this.#program.names(module).stores.get(root).find(isGlobal);
      return replaced ?? wholly.get(root) ?? (parts.length > 1 ? this.patchOf(module, name) : wholly.get("builtins"));
    }
    const isPrototype = ({ target }: Assignment): boolean => {
      if (target.kind !== "member") return false;
      const holder = this.#program.define(target.object);
      return nameOf(target.object) === "__proto__" || (holder.kind === "library" && holder.name.endsWith(".prototype"));
    };
    return this.#program.names(module).stores.get(name).find(isPrototype) ?? wholly.get("prototype");
  }

  /** A place where the module's object is used other than to name one of its members. */
  leakOf(module: Module): Expression | undefined {
    if (!this.#leaks.has(module))
      this.#leaks.set(
        module,
        this.#usesOfModule(module).find((use) => use.parent?.kind !== "member" && !isDiscarded(use) && !isCallee(use)),
      );
    return this.#leaks.get(module);
  }

  #usesOfModule(module: Module): Expression[] {
    const stem = /([^/]+?)(\/__init__)?\.py$/.exec(module.path)?.[1];
    const candidates = [
      ...this.#program.importersOf(module),
      ...this.#program.names(module).reads.get(stem ?? "default"),
    ];
    const isIt = (use: Expression): boolean => {
      const found = this.#program.define(use);
      return use.kind === "import" || (found.kind === "module" && found.module === module);
    };
    const uses = new Set<Expression>(candidates.filter(isIt));
    const isAlias = (use: Expression): Variable | undefined =>
      use.parent?.kind === "assign" && use.parent.target.kind === "variable" ? use.parent.target.variable : undefined;
    for (const use of uses) for (const read of isAlias(use)?.reads ?? []) uses.add(read);
    return [...uses].filter(
      (use) => !isAlias(use) && !(use.parent?.kind === "member" && use.parent.name === "default"),
    );
  }

  #whollyPatched(module: Module): Map<string, Expression> {
    const known = this.#patchedWholly.get(module.dialect.family);
    if (known) return known;
    const names = this.#program.names(module);
    const patched = new Map<string, Expression>();
    const isPatcher = ({ callee }: Call): boolean =>
      callee.kind === "global" || (callee.kind === "member" && /^(Object|Reflect)$/.test(nameOf(callee.object) ?? ""));
    const holders = [
      ...names.computedStores.flatMap(({ target }) => (target.kind === "index" ? [target.object] : [])),
      ...PATCHERS.flatMap((name) =>
        names.calls
          .get(name)
          .filter((call) => isPatcher(call) && nameOf(call.callee) !== (module.dialect.prototypes ? "" : "set"))
          .flatMap(({ args }) => args[0]?.value ?? []),
      ),
    ];
    for (const holder of holders) {
      const found = this.#program.define(holder);
      if (found.kind !== "library" || /\.(env|environ|session|g|config)$/.test(found.name)) continue;
      const root = found.name.endsWith(".prototype") ? "prototype" : (found.name.split(".")[0] ?? "");
      patched.set(/^(globalThis|global|__builtins__)$/.test(root) ? "builtins" : root, holder);
    }
    this.#patchedWholly.set(module.dialect.family, patched);
    return patched;
  }

  #findInstability(variable: Variable): string | undefined {
    const { module, kind } = variable.owner;
    const where = ({ at }: Expression): string => `${at.fn.module.path}:${at.line}`;
    if (kind === "module" && module.dialect.family === "python") {
      const shadow = this.#program.fromWildcards(module, variable.name);
      const own = this.#program.follow({ kind: "variable", variable });
      const other = shadow && this.#program.follow(shadow);
      if (other && !(other.kind === "library" && own.kind === "library" && other.name === own.name))
        return "a wildcard import may replace it";
    }
    if (variable.isConstant) return undefined;
    for (const name of variable.publicNames) {
      const patch = this.patchOf(module, name, kind === "initializer");
      if (patch) return `${where(patch)} may assign it`;
      const blind = this.#program.blindMention(module, name);
      if (
        blind &&
        blind.text !== undefined &&
        new RegExp(`\\.\\s*${name.replace(/\W/g, "\\$&")}\\s*\\+?=(?!=)`).test(blind.text)
      )
        return `${blind.path} may assign it, but ${blind.reason}`;
    }
    const reflective =
      module.dialect.enforcesTypes &&
      ["getDeclaredField", "getDeclaredFields"].flatMap((name) => this.#program.names(module).calls.get(name))[0];
    if (reflective) return `reflection at ${where(reflective)} may assign it`;
    const leak =
      kind === "module" && variable.publicNames.some((name) => name !== WHOLE_EXPORT) ? this.leakOf(module) : undefined;
    return leak && `${where(leak)} hands on its whole module`;
  }

  #ofVariable(variable: Variable, search: Search, elsewhereOnly = false): Depth {
    if (search.seen.has(variable)) return NEVER;
    search.seen.add(variable);
    const { module } = variable.owner;
    const names = this.#program.names(module);
    const isMine = (use: Expression): boolean => {
      if (use.kind !== "member") return true;
      const holder = this.#program.define(use.object);
      const found =
        holder.kind === "module" || holder.kind === "class"
          ? this.#program.member(holder, use.name, use.at.fn.module)
          : undefined;
      return holder.kind !== "library" && (found?.kind !== "variable" || found.variable === variable);
    };
    const uses = [
      ...variable.reads.filter(({ at }) => !elsewhereOnly || at.fn !== variable.owner),
      ...variable.publicNames.flatMap((name) =>
        name === WHOLE_EXPORT ? this.#program.importersOf(module) : names.reads.get(name).filter(isMine),
      ),
    ];
    const isOpen = variable.publicNames.some(
      (name) =>
        name !== WHOLE_EXPORT &&
        (this.#program.blindMention(module, name) || (variable.owner.kind === "module" && this.leakOf(module))),
    );
    search.steps += variable.publicNames.length > 0 && elsewhereOnly ? 4 * uses.length : 0;
    let least = isOpen ? 0 : NEVER;
    for (const use of uses) if (least > 0) least = Math.min(least, this.#ofUse(use, search));
    search.seen.delete(variable);
    return least;
  }

  #ofUse(use: Expression, search: Search): Depth {
    const { parent } = use;
    search.steps -= 1;
    if (!parent || search.steps < 0) return 0;
    switch (parent.kind) {
      case "member":
      case "index":
      case "element": {
        if (parent.object !== use) return NEVER;
        const outer = parent.parent;
        if (outer?.kind === "assign" && outer.target === parent) return 0;
        if (parent.kind !== "member") return 1 + this.#ofUse(parent, search);
        if (parent.name === "default") return this.#ofUse(parent, search);
        if (outer?.kind !== "call" || outer.callee !== parent)
          return search.trustsMethods ||
            use.at.fn.module.dialect.prototypes ||
            /^[A-Z_\d]+$|^(length|value)$/.test(parent.name)
            ? 1 + this.#ofUse(parent, search)
            : 0;
        if (TESTS.test(parent.name)) return NEVER;
        if (GETTERS.test(parent.name)) return 1 + this.#ofUse(outer, search);
        const seesWhole = outer.args.some(({ value }) => value.kind === "function" && value.fn.parameters.length > 2);
        return (READERS.test(parent.name) && !seesWhole) || search.trustsMethods ? 1 : 0;
      }
      case "call":
        return parent.callee === use ? NEVER : this.#ofArgument(use, parent, search);
      case "assign":
        if (parent.target.kind !== "variable") return 0;
        return Math.min(this.#ofVariable(parent.target.variable, search), this.#ofUse(parent, search));
      case "conditional":
        return parent.test === use ? NEVER : this.#ofUse(parent, search);
      case "logical":
      case "cast":
      case "sequence":
        return this.#ofUse(parent, search);
      case "binary":
        if (parent.operator === "extend" && parent.left === use) return 0;
        return ["+", "*", "|", "&", "^", "extend", "other"].includes(parent.operator) ? 1 : NEVER;
      case "list":
        return parent.items.some(({ value, spread }) => value === use && spread) ? 1 : 0;
      case "record":
        return parent.entries.some(({ key, value }) => value === use && !key) ? 1 : 0;
      default:
        return ["evaluate", "if", "switch", "unary", "template"].includes(parent.kind) ? NEVER : 0;
    }
  }

  #ofArgument(use: Expression, call: Call, search: Search): Depth {
    const callee = this.#program.define(call.callee);
    if (callee.kind === "library" && VIEWS.test(callee.name)) return this.#ofUse(call, search);
    if (callee.kind === "library" && READING_FUNCTIONS.test(callee.name)) return 1;
    if (call.callee.kind === "member" && call.callee.name === "join" && call.callee.object.kind === "literal")
      return NEVER;
    const position = call.args.findIndex(({ value }) => value === use);
    const isPlain = callee.kind === "function" && call.args.every(({ name, spread }) => !name && !spread);
    const parameter = isPlain ? callee.fn.parameters[position] : undefined;
    return parameter && !parameter.gathers && parameter.variable.reflectedAt.length === 0
      ? this.#ofVariable(parameter.variable, search)
      : 0;
  }
}

interface Search {
  steps: number;
  readonly trustsMethods: boolean;
  readonly seen: Set<Variable>;
}

function isDiscarded({ parent }: Expression): boolean {
  return parent?.kind === "evaluate" || (parent?.kind === "sequence" && isDiscarded(parent));
}

function isCallee(use: Expression): boolean {
  return use.parent?.kind === "call" && use.parent.callee === use;
}

function isOnSelf({ target }: Assignment): boolean {
  return (
    target.kind === "member" &&
    target.object.kind === "variable" &&
    target.object.variable.owner.self === target.object.variable
  );
}

function isOnFreshObject({ target }: Assignment): boolean {
  const variable = target.kind === "member" && target.object.kind === "variable" ? target.object.variable : undefined;
  const value = variable && !variable.isReassigned ? variable.writes[0]?.value : undefined;
  return variable?.publicNames.length === 0 && ["record", "list", "function"].includes(value?.kind ?? "");
}
