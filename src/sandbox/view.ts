import { chmodSync, existsSync, mkdirSync, realpathSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isWithin, type Mount } from "./mounts.js";

/** Where a command sees the tree, and its working folder. */
export const TREE = "/tree";

const FILES_PER_TURN = 50;
const MAX_NAME_BYTES = 255;
const MAX_PATH_BYTES = 2048;

export interface ViewFile {
  /** Relative to the tree, with forward slashes. */
  readonly path: string;
  readonly bytes: Uint8Array;
}

/** A symbolic link, and the path in the tree that it leads to. */
export interface ViewLink {
  readonly path: string;
  readonly link: string;
}

/** New contents by path; `undefined` removes the file. */
export type Changes = ReadonlyMap<string, Uint8Array | undefined>;

/** A private copy of a tree's files. Whatever else lies in the real tree, a workspace for one, is not in it. */
export class TreeView {
  readonly #scratch: string;
  readonly #copy: string;
  readonly #folders = new Set<string>();
  readonly #links = new Set<string>();
  #dependencies: readonly Mount[] = [];

  private constructor(scratch: string) {
    this.#scratch = scratch;
    this.#copy = join(scratch, "tree");
  }

  /** With `dependenciesFrom`, the packages installed in that real tree are seen too. Call `remove` when done. */
  static async create(
    files: Iterable<ViewFile | ViewLink>,
    options: { dependenciesFrom?: string } = {},
  ): Promise<TreeView> {
    const view = new TreeView(await mkdtemp(join(tmpdir(), "findgate-view-")));
    try {
      view.#makeFolder(".");
      let copied = 0;
      for (const file of files) {
        if ("bytes" in file) view.#write(file.path, file.bytes);
        else view.#link(file);
        // Small files are written several times as fast synchronously, but other callers must get their turn.
        if (++copied % FILES_PER_TURN === 0) await nextTurn();
      }
      if (options.dependenciesFrom !== undefined) view.#addDependencies(realpathSync(options.dependenciesFrom));
      return view;
    } catch (error) {
      await view.remove();
      throw error;
    }
  }

  get mounts(): readonly Mount[] {
    return [{ source: this.#copy, target: TREE }, ...this.#dependencies];
  }

  /** Where the installed packages are seen. They are not pinned. */
  get dependencies(): string[] {
    return this.#dependencies.map(({ target }) => target);
  }

  async read(path: string): Promise<Uint8Array | undefined> {
    return readFile(this.#locate(path)).catch(() => undefined);
  }

  /** Whether a file can be written at `path`: no folder is there, and no file, link or dependency is in its way. */
  canHold(path: string): boolean {
    const parts = path.split("/");
    const above = parts.slice(1).map((_, index) => parts.slice(0, index + 1).join("/"));
    return (
      parts.every((part) => Buffer.byteLength(part) <= MAX_NAME_BYTES) &&
      Buffer.byteLength(path) <= MAX_PATH_BYTES &&
      !this.#folders.has(path) &&
      !this.#links.has(path) &&
      above.every(
        (folder) => this.#folders.has(folder) || !(this.#links.has(folder) || existsSync(this.#locate(folder))),
      ) &&
      !this.dependencies.some((folder) => isWithin(folder, join(TREE, path)))
    );
  }

  /** Changes the copy for as long as `use` runs. Calls may nest, but not overlap. */
  async changed<T>(changes: Changes, use: () => Promise<T>): Promise<T> {
    const originals = new Map<string, Uint8Array | undefined>();
    const knownFolders = this.#folders.size;
    try {
      for (const [path, bytes] of changes) {
        const original = await this.read(path);
        this.#write(path, bytes);
        originals.set(path, original);
      }
      return await use();
    } finally {
      for (const [path, bytes] of originals) this.#write(path, bytes);
      // Python imports an empty folder as a package.
      for (const folder of [...this.#folders].slice(knownFolders)) {
        await rm(this.#locate(folder), { recursive: true, force: true });
        this.#folders.delete(folder);
      }
    }
  }

  async remove(): Promise<void> {
    await rm(this.#scratch, { recursive: true, force: true });
  }

  #locate(path: string): string {
    const place = join(this.#copy, path);
    if (!isWithin(this.#copy, place)) throw new RangeError(`${path} is not a path inside the tree.`);
    return place;
  }

  #write(path: string, bytes: Uint8Array | undefined): void {
    const place = this.#locate(path);
    if (!bytes) {
      rmSync(place, { force: true });
      return;
    }
    this.#makeFolder(dirname(path));
    writeFileSync(place, bytes);
    // Modes are not pinned, so they follow from the bytes, whatever the umask.
    chmodSync(place, bytes[0] === 0x23 && bytes[1] === 0x21 ? 0o755 : 0o644);
  }

  #link({ path, link }: ViewLink): void {
    this.#makeFolder(dirname(path));
    symlinkSync(relative(dirname(this.#locate(path)), this.#locate(link)) || ".", this.#locate(path));
    this.#links.add(path);
  }

  #makeFolder(path: string): void {
    if (this.#folders.has(path)) return;
    if (path !== ".") this.#makeFolder(dirname(path));
    mkdirSync(this.#locate(path));
    chmodSync(this.#locate(path), 0o755);
    this.#folders.add(path);
  }

  #addDependencies(root: string): void {
    const candidates = [...this.#folders].map((folder) => join(folder, "node_modules"));
    const environments = [".venv", "venv"].filter((folder) => existsSync(join(root, folder, "pyvenv.cfg")));
    // A folder that holds pinned files stays as it was pinned.
    const installed = [...candidates, ...environments].filter(
      (path) => !this.#links.has(path) && !existsSync(this.#locate(path)) && isPackageFolder(root, path),
    );
    for (const path of installed) this.#makeFolder(path);
    const inTree = installed.map((path) => ({ source: join(root, path), target: join(TREE, path) }));
    this.#dependencies = [...inTree, ...hoistedPackages(root)];
  }
}

/** The audited tree chooses where its links lead, so one is followed out of the tree only to another node_modules. */
function isPackageFolder(root: string, path: string): boolean {
  const place = join(root, path);
  if (!existsSync(place) || !statSync(place).isDirectory()) return false;
  const real = realpathSync(place);
  return real === place || basename(real) === "node_modules";
}

/** A package of a monorepo finds its dependencies in a folder above it. */
function hoistedPackages(folder: string): Mount[] {
  const parent = dirname(folder);
  if (parent === folder) return [];
  return existsSync(join(parent, "package.json")) && isPackageFolder(parent, "node_modules")
    ? [{ source: join(parent, "node_modules"), target: "/node_modules" }]
    : hoistedPackages(parent);
}
