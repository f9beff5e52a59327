// Which file an import reaches, and which class a type name means.
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { expandAlias, type PathAlias } from "../frontends/javascript/aliases.js";
import type { Class, Fn, Module, Span } from "../ir/ir.js";
import { MultiMap } from "./names.js";

export type Imported =
  | { kind: "module"; module: Module }
  | { kind: "package"; name: string }
  | { kind: "library"; name: string }
  /** It is in the tree, or may be, but which file it is or what that holds is not known. */
  | { kind: "unresolved" };

const SCRIPT_ENDINGS = ["", ".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".node"];
const UNRESOLVED: Imported = { kind: "unresolved" };

export class Modules {
  readonly #byPath = new Map<string, Module>();
  readonly #paths: ReadonlySet<string>;
  readonly #links: ReadonlyMap<string, string>;
  /** Python files and folders under each dotted name that some search path could give them. */
  readonly #python = new MultiMap<string, string>();
  readonly #classes = new MultiMap<string, Class>();
  readonly #types = new Map<Fn, Map<string, Class | string | null>>();
  readonly #vendored = new Set<string>();
  readonly #isLibraryType: (name: string) => boolean;
  readonly #aliases: readonly PathAlias[];

  constructor(
    modules: readonly Module[],
    files: readonly { path: string; link?: string | undefined }[],
    isLibraryType: (name: string) => boolean,
    aliases: readonly PathAlias[] = [],
  ) {
    this.#aliases = aliases;
    this.#paths = new Set(files.map(({ path }) => path));
    this.#links = new Map(files.flatMap(({ path, link }) => (link ? [[path, link]] : [])));
    this.#isLibraryType = isLibraryType;
    for (const module of modules) {
      this.#byPath.set(module.path, module);
      if (module.dialect.family === "java") for (const cls of module.classes) this.#classes.add(cls.qualifiedName, cls);
    }
    const stems = new Set<string>();
    for (const path of this.#paths) {
      const vendored = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/]+?)(?:\/|\.js$)/.exec(path)?.[1];
      if (vendored) this.#vendored.add(vendored);
      if (!/\.(py|pyc|pyd|so)$/.test(path)) continue;
      for (let stem = path.replace(/\.[^/]*$/, ""); stem !== "." && !stems.has(stem); stem = posix.dirname(stem))
        stems.add(stem);
    }
    for (const stem of stems) {
      const parts = stem.split("/");
      for (const start of parts.keys()) this.#python.add(parts.slice(start).join("."), stem);
    }
  }

  resolve(from: Module, specifier: string): Imported {
    return from.dialect.family === "python"
      ? this.#resolvePython(from, specifier)
      : this.#resolveScript(from, specifier);
  }

  /** A module below a Python package. */
  submodule(stem: string, name: string): Imported | undefined {
    const inner = posix.join(stem, name);
    return this.#python.get(name).includes(inner) ? this.#pythonStem(inner) : undefined;
  }

  #file(path: string): Imported {
    const module = this.#byPath.get(this.#links.get(path) ?? path);
    return module ? { kind: "module", module } : UNRESOLVED;
  }

  #resolveScript(from: Module, specifier: string): Imported {
    const find = (base: string): string[] => {
      const stems = [base, base.replace(/\.[cm]?jsx?$/, ""), posix.join(base, "index")];
      const found = stems
        .flatMap((stem) => SCRIPT_ENDINGS.map((ending) => stem + ending))
        .filter((path) => this.#paths.has(path));
      return found[0] === base ? [base] : [...new Set(found)];
    };
    const only = (found: string[]): Imported => (found.length === 1 ? this.#file(found[0] ?? "") : UNRESOLVED);
    if (/^\.\.?(\/|$)|^\//.test(specifier))
      return only(
        find(specifier.startsWith("/") ? specifier.slice(1) : posix.join(posix.dirname(from.path), specifier)),
      );
    const mapped = isBuiltin(specifier) ? [] : expandAlias(this.#aliases, from.path, specifier).map(find);
    const declared = mapped.find((found) => found.length > 0);
    if (declared) return only(declared);
    // `@/` and `~/` are the usual aliases of a project's source root, which a bundler may declare too.
    const aliased = /^[@~]\/(.*)/.exec(specifier)?.[1];
    if (aliased !== undefined) {
      for (let folder = posix.dirname(from.path); ; folder = posix.dirname(folder)) {
        const found = find(posix.join(folder, aliased));
        if (found.length > 0 || folder === ".") return only(found);
      }
    }
    const name = specifier.replace(/^node:/, "");
    const isHidden =
      name === specifier && (this.#vendored.has(/^(@[^/]+\/)?[^/]*/.exec(name)?.[0] ?? "") || name.startsWith("#"));
    return isHidden ? UNRESOLVED : { kind: "library", name: name.replaceAll("/", ".") };
  }

  #pythonStem(stem: string): Imported {
    const path = [posix.join(stem, "__init__.py"), `${stem}.py`].find((candidate) => this.#paths.has(candidate));
    return path ? this.#file(path) : { kind: "package", name: stem };
  }

  #resolvePython(from: Module, specifier: string): Imported {
    const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
    const rest = specifier.slice(dots).replaceAll(".", "/");
    if (dots > 0) return this.#pythonStem(posix.join(posix.dirname(from.path), "../".repeat(dots - 1), rest, "."));
    const rootOf = (stem: string, name: string): string => stem.slice(0, stem.length - name.length);
    // A folder is searched if the importer is below it, or if it is not itself a package.
    const isSearched = (root: string): boolean =>
      posix.dirname(from.path) === posix.join(root, ".") || !this.#paths.has(`${root}__init__.py`);
    const stems = this.#python
      .get(specifier)
      .filter((stem) => isSearched(rootOf(stem, rest)) && `${stem}.py` !== from.path);
    const nearest = stems.filter((stem) => from.path.startsWith(rootOf(stem, rest)));
    const [stem, other] = nearest.length > 0 ? nearest : stems;
    if (stem !== undefined) return other === undefined ? this.#pythonStem(stem) : UNRESOLVED;
    const [top = ""] = specifier.split(".");
    const isHidden = this.#python
      .get(top)
      .some(
        (hiding) =>
          isSearched(rootOf(hiding, top)) &&
          this.#pythonStem(hiding).kind !== "package" &&
          `${hiding}.py` !== from.path,
      );
    return isHidden ? UNRESOLVED : { kind: "library", name: specifier };
  }

  /** The one class in the tree with this qualified name. Null if there are several. */
  classNamed(qualifiedName: string, from: Module): Class | null | undefined {
    const classes = this.#classes.get(qualifiedName);
    const own = classes.filter((cls) => cls.initializer.module === from);
    const [first, second] = own.length > 0 ? own : classes;
    return second ? null : first;
  }

  /** What a type name means at a place: a class of the tree, or a qualified name in a library. Null if it is unclear. */
  resolveType(written: string, at: Span): Class | string | null {
    const known = this.#types.get(at.fn) ?? new Map<string, Class | string | null>();
    if (!known.has(written)) this.#types.set(at.fn, known.set(written, this.#findType(written, at)));
    return known.get(written) ?? null;
  }

  #findType(written: string, at: Span): Class | string | null {
    const { module } = at.fn;
    const [head = "", ...tail] = written.split(".");
    const scopes: string[] = [];
    for (let fn: Fn | undefined = at.fn; fn; fn = fn.parent)
      if (fn.kind === "initializer" && fn.owner) scopes.push(fn.owner.qualifiedName);
    const inScope = (scope: string): string => (scope === "" ? head : `${scope}.${head}`);
    const isDeclared = (name: string): boolean => this.classNamed(name, module) !== undefined;
    const qualifiedHead =
      scopes.map(inScope).find(isDeclared) ??
      module.aliases.get(head) ??
      [module.namespace, ...module.wildcards].map(inScope).find(isDeclared) ??
      [...module.wildcards, "java.lang"].map(inScope).find(this.#isLibraryType) ??
      head;
    const qualified = [qualifiedHead, ...tail].join(".");
    const cls = this.classNamed(qualified, module);
    return cls === undefined ? qualified.replace(/^jakarta\./, "javax.") : cls;
  }
}
