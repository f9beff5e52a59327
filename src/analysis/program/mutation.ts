// What code elsewhere in the tree can do to a variable, or to a library's function.

import { getOrCreate } from "../../maps.js";
import { type Assignment, type Expression, type Module, type Variable, WHOLE_EXPORT } from "../ir/ir.js";
import { isCallee, isDiscarded, nameOf, where } from "../ir/walk.js";
import { type Fields, isBulkWriter, isFresh, selfOf } from "./fields.js";
import { isHandedOn } from "./library-objects.js";
import type { Program } from "./program.js";

export interface Writers {
  readonly assignments: readonly Assignment[];
  /** Why there may be more. */
  readonly unlisted: string | undefined;
}

export class Mutation {
  readonly #program: Program;
  readonly #fields: Fields;
  readonly #writers = new Map<Variable, Writers>();
  readonly #patches = new Map<string, Expression | undefined>();
  readonly #leaks = new Map<Module, Expression | undefined>();
  readonly #handedOn = new Map<string, boolean>();
  readonly #patchedWholly = new Map<string, Map<string, Expression>>();

  constructor(program: Program, fields: Fields) {
    this.#fields = fields;
    this.#program = program;
  }

  /** Who may assign the variable, besides its own function. Undefined if nobody can. */
  writersOf(variable: Variable): Writers | undefined {
    const isLocal = variable.publicNames.length === 0 && variable.owner.module.wildcards.length === 0;
    if (isLocal && !variable.isShared && !variable.isInjected) return undefined;
    const writers = this.#writers.get(variable) ?? this.#findWriters(variable);
    this.#writers.set(variable, writers);
    return writers.unlisted || writers.assignments.length > 0 ? writers : undefined;
  }

  /** A place where the tree may replace a member of this name on something that it did not create there. */
  patchOf(module: Module, name: string, includesInstances = false): Expression | undefined {
    const key = `${module.dialect.family} ${includesInstances} ${name}`;
    if (!this.#patches.has(key)) {
      const names = this.#program.names(module);
      const isOwn = ({ target }: Assignment): boolean =>
        target.kind === "member" && (selfOf(target.object) !== undefined || isFresh(target.object));
      this.#patches.set(
        key,
        names.stores.get(name).find((store) => includesInstances || !isOwn(store)) ?? this.#patchByString(module, name),
      );
    }
    return this.#patches.get(key);
  }

  /** A place where the tree may replace this function of a library, which is called as `callee`. */
  libraryPatchOf(module: Module, qualifiedName: string, callee?: Expression): Expression | undefined {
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
      const holder = parts.map((_, count) => wholly.get(parts.slice(0, count + 1).join("."))).find(Boolean);
      return (
        replaced ??
        holder ??
        (parts.length > 1 ? this.#memberPatchOf(module, qualifiedName, callee) : wholly.get("builtins"))
      );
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

  /** `groups.join = …` cannot replace `path.join`, unless the tree passes `path` around. */
  #memberPatchOf(module: Module, qualifiedName: string, callee: Expression | undefined): Expression | undefined {
    const dot = qualifiedName.lastIndexOf(".");
    const [object, name] = [qualifiedName.slice(0, dot), qualifiedName.slice(dot + 1)];
    const anyPatch = this.patchOf(module, name);
    const called = anyPatch && callee && this.#program.define(callee);
    if (called?.kind !== "library" || called.name !== qualifiedName) return anyPatch;
    const key = `${module.dialect.family} ${object}`;
    if (getOrCreate(this.#handedOn, key, () => isHandedOn(this.#program, module, object))) return anyPatch;
    const mayHit = ({ target }: Assignment): boolean =>
      target.kind !== "member" ||
      // Such as `sys.modules["os"]`.
      nameOf(target.object) === undefined ||
      this.#program.define(target.object).kind === "library" ||
      nameOf(target.object) === object.split(".").at(-1);
    return this.#program.names(module).stores.get(name).find(mayHit) ?? this.#patchByString(module, name);
  }

  #patchByString(module: Module, name: string): Expression | undefined {
    const isPatching = ({ parent }: Expression): boolean =>
      parent?.kind === "call" &&
      /^(defineProperty|setattr|patch|object|__setattr__)$/.test(nameOf(parent.callee) ?? "");
    return this.#program.names(module).strings.get(name).find(isPatching);
  }

  /** In a function that a script exports, `this` is the module. */
  #selvesOf(module: Module): Expression[] {
    return [...module.exports].flatMap(([name, variable]) => {
      const found = this.#program.follow({ kind: "variable", variable });
      return found.kind === "function" && name !== WHOLE_EXPORT ? (found.fn.self?.reads ?? []) : [];
    });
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
    return [...uses, ...this.#selvesOf(module)].filter(
      (use) => !isAlias(use) && !(use.parent?.kind === "member" && use.parent.name === "default"),
    );
  }

  #whollyPatched(module: Module): Map<string, Expression> {
    const known = this.#patchedWholly.get(module.dialect.family);
    if (known) return known;
    const names = this.#program.names(module);
    const patched = new Map<string, Expression>();
    const isTable = (object: Expression): boolean => nameOf(object) === "__dict__";
    const holders = [
      ...names.computedStores.flatMap(({ target }) => {
        if (target.kind !== "index") return [];
        // In Python an item is not a member.
        if (target.object.kind === "member" && isTable(target.object)) return [target.object.object];
        return module.dialect.prototypes || nameOf(target.object) === "__builtins__" ? [target.object] : [];
      }),
      ...names.calls.all().flatMap((call) => (isBulkWriter(this.#program, call) ? (call.args[0]?.value ?? []) : [])),
    ];
    for (const holder of holders) {
      const found = this.#program.define(holder);
      if (found.kind !== "library") continue;
      const root = found.name.endsWith(".prototype") ? "prototype" : found.name;
      patched.set(/^(globalThis|global|__builtins__)$/.test(root) ? "builtins" : root, holder);
    }
    this.#patchedWholly.set(module.dialect.family, patched);
    return patched;
  }

  #findWriters(variable: Variable): Writers {
    const { module, owner } = variable.owner;
    const named = variable.isConstant
      ? []
      : variable.publicNames.flatMap((name) => {
          const stores = this.#fields.storesOn(owner ? this.#fields.relatives(owner) : [], module, name);
          // A `this` that is no instance of a class may be the module, but only in the module's own functions.
          return stores.filter(
            ({ target, at }) => owner || target.kind !== "member" || !selfOf(target.object) || at.fn.module === module,
          );
        });
    return {
      assignments: [...variable.writes.filter(({ at }) => at.fn !== variable.owner), ...named],
      unlisted: variable.isInjected ? "code outside the tree may assign it" : this.#findUnlisted(variable),
    };
  }

  #findUnlisted(variable: Variable): string | undefined {
    const { module, kind, owner } = variable.owner;
    if (kind === "module" && module.dialect.family === "python") {
      const shadow = this.#program.fromWildcards(module, variable.name);
      const own = this.#program.follow({ kind: "variable", variable });
      const other = shadow && this.#program.follow(shadow);
      if (other && !(other.kind === "library" && own.kind === "library" && other.name === own.name))
        return "a wildcard import may replace it";
    }
    if (variable.isConstant || variable.publicNames.length === 0) return undefined;
    for (const name of variable.publicNames) {
      const patch = module.dialect.enforcesTypes ? undefined : this.#patchByString(module, name);
      if (patch) return `${where(patch.at)} may assign it`;
      const blind = this.#program.blindMention(module, name);
      if (
        blind &&
        blind.text !== undefined &&
        new RegExp(`\\.\\s*${name.replace(/\W/g, "\\$&")}\\s*\\+?=(?!=)`).test(blind.text)
      )
        return `${blind.path} may assign it, but ${blind.reason}`;
    }
    const bulk = module.dialect.enforcesTypes
      ? (this.#fields.reflection(module) ?? (owner && this.#fields.fillerOf(owner)))
      : owner && this.#fields.patchOf(owner);
    if (bulk) return `the code at ${where(bulk)} may assign it without naming it`;
    const leak =
      kind === "module" && variable.publicNames.some((name) => name !== WHOLE_EXPORT) ? this.leakOf(module) : undefined;
    return leak && `${where(leak.at)} hands on its whole module`;
  }
}
