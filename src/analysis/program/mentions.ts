import type { PinnedTree } from "../../source/tree.js";

/** Templates and settings, from which a framework calls functions by their names. */
const CALLS_BY_NAME = /\.(x?html?|xml|ya?ml|toml|ini|cfg|properties|jinja2?|j2|njk|mako|vm|ftlh?|tag)$/i;

/** The words in files that hold no code of their own. They are read when a proof first needs all callers. */
export class Mentions {
  readonly #tree: PinnedTree;
  #paths: Map<string, string> | undefined;
  #unreadable: string | undefined;

  constructor(tree: PinnedTree) {
    this.#tree = tree;
  }

  /** A file in which the name stands, or may. */
  find(name: string): string | undefined {
    this.#paths ??= this.#index();
    return this.#paths.get(name) ?? this.#unreadable;
  }

  #index(): Map<string, string> {
    const paths = new Map<string, string>();
    for (const { path } of this.#tree.manifest.files.filter((file) => CALLS_BY_NAME.test(file.path))) {
      const file = this.#tree.read(path);
      if ("problem" in file) this.#unreadable ??= path;
      // Only after a dot, a colon or a quote can a word name a function; elsewhere it is prose.
      else for (const [word] of file.text.matchAll(/(?<=[.:"'#])[A-Za-z_]\w*/g)) paths.set(word, path);
    }
    return paths;
  }
}
