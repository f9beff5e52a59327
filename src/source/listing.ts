import { type Dirent, existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { decodeText } from "../text.js";
import { SourceError } from "./errors.js";
import { headCommit, listWithGit } from "./git.js";
import { MAX_SOURCE_BYTES, MAX_TREE_FILES } from "./limits.js";
import type { Omission } from "./manifest.js";

/** The names in a tree. Nothing has been opened yet, so some may be links, or gone. */
export interface Listing {
  commit?: string | undefined;
  readonly paths: string[];
  readonly tracked: Set<string>;
  readonly omitted: Omission[];
  readonly warnings: string[];
}

/** Every file that git tracks, and every other that no .gitignore excludes. */
export function listTree(root: string): Listing {
  const lister = new Lister(root);
  if (lister.listRepository("")) lister.listing.commit = headCommit(root);
  return lister.listing;
}

/** One .gitignore file, and the folder ("" or ending in "/") that its patterns are relative to. */
interface IgnoreFile {
  readonly folder: string;
  readonly patterns: Ignore;
}

class Lister {
  readonly listing: Listing = { paths: [], tracked: new Set(), omitted: [], warnings: [] };
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  /** Says whether git supplied the names. */
  listRepository(folder: string): boolean {
    const found = listWithGit(join(this.#root, folder));
    if ("refusal" in found && this.#isRepository(folder)) {
      this.listing.warnings.push(
        `git did not read ${join(this.#root, folder)} (${found.refusal}), so tracked files that .gitignore names are not pinned.`,
      );
    }
    // Git also sees nothing in a folder that a repository further up ignores.
    if ("refusal" in found || found.tracked.length + found.untracked.length === 0) {
      this.#walk(folder, []);
      return false;
    }
    for (const path of found.tracked) this.listing.tracked.add(folder + path);
    for (const path of [...found.tracked, ...found.untracked]) {
      if (path.endsWith("/")) this.#listSubmodule(path === "./" ? folder : folder + path, folder);
      else this.#add(folder + path);
    }
    return true;
  }

  #listSubmodule(folder: string, parent: string): void {
    const path = folder.slice(0, -1);
    const before = this.listing.paths.length;
    if (lstatSync(join(this.#root, path), { throwIfNoEntry: false })?.isDirectory()) {
      if (folder !== parent && this.#isRepository(folder)) this.listRepository(folder);
      else this.#walk(folder, []);
    }
    if (this.listing.paths.length === before) this.listing.omitted.push({ path, reason: "submodule" });
  }

  #isRepository(folder: string): boolean {
    return existsSync(join(this.#root, folder, ".git"));
  }

  #walk(folder: string, inherited: readonly IgnoreFile[]): void {
    let entries: Dirent[];
    let ignoreFiles: readonly IgnoreFile[];
    try {
      entries = readdirSync(join(this.#root, folder), { withFileTypes: true });
      ignoreFiles = [...this.#ignoreFileIn(folder), ...inherited];
    } catch {
      this.listing.omitted.push({ path: folder.slice(0, -1) || ".", reason: "unreadable" });
      return;
    }
    for (const entry of entries) {
      const path = folder + entry.name + (entry.isDirectory() ? "/" : "");
      if (entry.name === ".git" || isIgnored(path, ignoreFiles)) continue;
      if (!entry.isDirectory()) this.#add(path);
      else if (this.#isRepository(path)) this.listRepository(path);
      else this.#walk(path, ignoreFiles);
    }
  }

  #ignoreFileIn(folder: string): IgnoreFile[] {
    const path = join(this.#root, folder, ".gitignore");
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_SOURCE_BYTES) return [];
    const lines = decodeText(readFileSync(path)).text.split(/\r\n?|\n/);
    return [{ folder, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(lines) }];
  }

  #add(path: string): void {
    if (this.listing.paths.push(path) <= MAX_TREE_FILES) return;
    throw new SourceError(
      "tree-too-large",
      `${this.#root} has more than ${MAX_TREE_FILES} files. Name a folder inside it, or add dependencies and build output to .gitignore.`,
    );
  }
}

/** The nearest .gitignore with an opinion decides. */
function isIgnored(path: string, nearestFirst: readonly IgnoreFile[]): boolean {
  for (const { folder, patterns } of nearestFirst) {
    const { ignored, unignored } = patterns.test(path.slice(folder.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
