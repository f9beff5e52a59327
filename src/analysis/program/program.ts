import { posix } from "node:path";
import type { PinnedTree } from "../../source/tree.js";
import { readAliases } from "../frontends/javascript/aliases.js";
import {
  type Class,
  type Dialect,
  type Expression,
  type Fn,
  type Module,
  type Variable,
  WHOLE_EXPORT,
} from "../ir/ir.js";
import type { Catalog } from "../library/catalog.js";
import { Mentions } from "./mentions.js";
import { type Imported, Modules } from "./modules.js";
import { MultiMap, Names } from "./names.js";

/** What a name stands for, as far as declarations alone tell. */
export type Definition =
  Imported | { kind: "function"; fn: Fn } | { kind: "class"; cls: Class } | { kind: "variable"; variable: Variable };

/** A file in which code may hide from the analysis. */
export interface Blind {
  readonly path: string;
  readonly reason: string;
  readonly family: Dialect["family"] | undefined;
  /** Undefined if it could not be read. */
  readonly text: string | undefined;
}

const MAX_INDIRECTION = 24;
/** Bases from a library that give an instance no state and no behaviour. */
const MARKER = /(^|\.)(Serializable|Cloneable|Comparable|(Auto)?Closeable|Runnable|ABC)$/;
const UNRESOLVED: Definition = { kind: "unresolved" };

/** The whole tree as IR, with its names linked. */
export class Program {
  readonly modules: readonly Module[];
  readonly blind: readonly Blind[];
  readonly catalog: Catalog;
  readonly files: Modules;
  readonly mentions: Mentions;
  readonly #names = { javascript: new Names(), python: new Names(), java: new Names() };
  readonly #subclasses = new MultiMap<Class, Class>();
  readonly #bases = new Map<Class, Definition[]>();
  readonly #blindWords = new Map<Blind, ReadonlySet<string>>();
  readonly #extended = new Set<string>();
  readonly #importers = new MultiMap<Module, Expression>();
  readonly #imported = new Map<Expression, Imported>();

  constructor(modules: readonly Module[], blind: readonly Blind[], tree: PinnedTree, catalog: Catalog) {
    this.mentions = new Mentions(tree);
    this.modules = modules;
    this.blind = blind;
    this.catalog = catalog;
    this.files = new Modules(modules, tree.manifest.files, (name) => catalog.knowsType(name), readAliases(tree));
    for (const module of modules) this.names(module).add(module);
    for (const expression of Object.values(this.#names).flatMap(({ imports }) => imports)) {
      const imported = this.files.resolve(expression.at.fn.module, expression.specifier);
      this.#imported.set(expression, imported);
      if (imported.kind === "module") this.#importers.add(imported.module, expression);
    }
    for (const cls of modules.flatMap(({ classes }) => classes)) {
      const bases = cls.bases.map((base) => this.define(base));
      this.#bases.set(cls, bases);
      for (const base of bases) {
        if (base.kind === "class") this.#subclasses.add(base.cls, cls);
        if (base.kind === "library") this.#extended.add(base.name);
      }
    }
  }

  names({ dialect }: Module): Names {
    return this.#names[dialect.family];
  }

  importersOf(module: Module): readonly Expression[] {
    return this.#importers.get(module);
  }

  basesOf(cls: Class): readonly Definition[] {
    return this.#bases.get(cls) ?? [];
  }

  /** Whether code that is not in the tree is among the class's direct bases. */
  hasForeignBase(cls: Class): boolean {
    return this.basesOf(cls).some(
      (base) => base.kind !== "class" && !(base.kind === "library" && MARKER.test(base.name)),
    );
  }

  /** The names of the libraries' classes that it descends from. */
  libraryBasesOf(cls: Class): string[] {
    return this.ancestry(cls).flatMap((ancestor) =>
      this.basesOf(ancestor).flatMap((base) => (base.kind === "library" ? [base.name] : [])),
    );
  }

  /** Whether a value of this library type may really be an instance of a class in the tree. */
  extendsLibrary(name: string): boolean {
    return this.#extended.has(name);
  }

  /** The class and all above it, nearest first. */
  ancestry(cls: Class): Class[] {
    const found = new Set([cls]);
    for (const known of found) for (const base of this.basesOf(known)) if (base.kind === "class") found.add(base.cls);
    return [...found];
  }

  /** The class and all below it. */
  progeny(cls: Class): Class[] {
    const found = new Set([cls]);
    for (const known of found) for (const subclass of this.#subclasses.get(known)) found.add(subclass);
    return [...found];
  }

  define(expression: Expression, depth = 0): Definition {
    if (depth > MAX_INDIRECTION) return UNRESOLVED;
    switch (expression.kind) {
      case "function":
        return { kind: "function", fn: expression.fn };
      case "class":
        return { kind: "class", cls: expression.cls };
      case "import":
        return this.#imported.get(expression) ?? UNRESOLVED;
      case "variable":
        return this.follow({ kind: "variable", variable: expression.variable }, depth);
      case "global":
        return this.follow(this.global(expression.name, expression.at), depth);
      case "member":
        return this.follow(
          this.member(this.define(expression.object, depth + 1), expression.name, expression.at.fn.module),
          depth,
        );
      case "assign":
        return this.define(expression.value, depth + 1);
      case "sequence":
        return this.define(expression.result, depth + 1);
      default:
        return UNRESOLVED;
    }
  }

  /** Looks through a variable that is assigned once, and through a module that stands for one value. */
  follow(definition: Definition, depth = 0): Definition {
    const variable = definition.kind === "variable" ? definition.variable : undefined;
    const write = variable && !variable.isReassigned ? variable.writes[0] : undefined;
    const found = write ? this.define(write.value, depth + 1) : definition;
    const whole =
      found.kind === "module" && found.module.exports.size === 1 ? found.module.exports.get(WHOLE_EXPORT) : undefined;
    const inner =
      whole && depth < MAX_INDIRECTION ? this.follow({ kind: "variable", variable: whole }, depth + 1) : undefined;
    if (inner?.kind === "class" || inner?.kind === "function") return inner;
    return found.kind === "unresolved" ? definition : found;
  }

  /** A name that the file does not declare. */
  global(name: string, at: Expression["at"]): Definition {
    const { module } = at.fn;
    if (module.dialect.family !== "java") {
      return (module.dialect.family === "python" && this.fromWildcards(module, name)) || { kind: "library", name };
    }
    const type = this.files.resolveType(name, at);
    if (type === null) return UNRESOLVED;
    if (typeof type !== "string") return { kind: "class", cls: type };
    const holders = module.wildcards.flatMap((wildcard) => this.files.classNamed(wildcard, module) ?? []);
    for (let fn: Fn | undefined = at.fn; fn; fn = fn.parent) if (fn.owner) holders.push(fn.owner);
    const variable = holders.map((cls) => this.staticOf(cls, name)).find(Boolean);
    return variable ? { kind: "variable", variable } : { kind: "library", name: type };
  }

  /** The name, if a wildcard import or export brings it from another file. */
  fromWildcards(module: Module, name: string, seen = new Set([module])): Definition | undefined {
    for (const specifier of module.wildcards.toReversed()) {
      const imported = this.files.resolve(module, specifier);
      if (imported.kind === "unresolved") return imported;
      if (imported.kind === "library" && this.catalog.find(module, `${imported.name}.${name}`))
        return { kind: "library", name: `${imported.name}.${name}` };
      if (imported.kind !== "module" || seen.has(imported.module)) continue;
      const variable = imported.module.exports.get(name);
      const found = variable
        ? ({ kind: "variable", variable } as const)
        : this.fromWildcards(imported.module, name, seen.add(imported.module));
      if (found) return found;
    }
    return undefined;
  }

  staticOf(cls: Class, name: string): Variable | undefined {
    return this.ancestry(cls)
      .find(({ statics }) => statics.has(name))
      ?.statics.get(name);
  }

  member(holder: Definition, name: string, from: Module): Definition {
    switch (holder.kind) {
      case "library": {
        if (name === "default" && from.dialect.prototypes) return holder;
        const qualified = `${holder.name}.${name}`
          .replace(/^jakarta\./, "javax.")
          .replace(/^(globalThis|global|window|builtins)\./, "");
        const cls = from.dialect.family === "java" ? this.files.classNamed(qualified, from) : undefined;
        return cls === undefined ? { kind: "library", name: qualified } : cls ? { kind: "class", cls } : UNRESOLVED;
      }
      case "package":
        return this.files.submodule(holder.name, name) ?? UNRESOLVED;
      case "module": {
        const { module } = holder;
        const submodule = module.path.endsWith("__init__.py")
          ? this.files.submodule(posix.dirname(module.path), name)
          : undefined;
        const variable = module.exports.get(name);
        const isReexport = variable?.writes.every(
          ({ value }) =>
            value.kind === "import" ||
            (value.kind === "member" &&
              value.name === name &&
              value.object.kind === "import" &&
              value.object.specifier === "."),
        );
        if (submodule && (!variable || isReexport)) return submodule;
        if (variable) return { kind: "variable", variable };
        return name === "default" && module.dialect.prototypes
          ? holder
          : (this.fromWildcards(module, name) ?? UNRESOLVED);
      }
      case "class": {
        const variable = this.staticOf(holder.cls, name);
        const nested = this.files.classNamed(`${holder.cls.qualifiedName}.${name}`, from);
        return variable ? { kind: "variable", variable } : nested ? { kind: "class", cls: nested } : UNRESOLVED;
      }
      case "function":
        return name === "default" ? holder : UNRESOLVED;
      default:
        return UNRESOLVED;
    }
  }

  /** A file that was not understood and in which the name stands, or may. */
  blindMention(module: Module, name: string): Blind | undefined {
    return this.blind.find((file) => {
      if ((file.family ?? module.dialect.family) !== module.dialect.family) return false;
      if (file.text === undefined) return true;
      if (!/^[\w$]+$/.test(name)) return file.text.includes(name);
      const words = this.#blindWords.get(file) ?? new Set(file.text.match(/[\w$]+/g));
      this.#blindWords.set(file, words);
      return words.has(name);
    });
  }
}
