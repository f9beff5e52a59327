import { createHash } from "node:crypto";
import { readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { MIB } from "../files.js";
import { hashFile, withRegularFile } from "./disk.js";
import { versionsInGit } from "./git.js";
import { MAX_SOURCE_BYTES } from "./limits.js";
import type { Manifest, PinnedFile } from "./manifest.js";
import { normalizePath, pathWithin } from "./place.js";
import { SourceFile } from "./source-file.js";

export interface Unreadable {
  readonly problem: "outside-tree" | "not-pinned" | "changed" | "missing" | "too-large";
}

const CACHE_BYTES = 64 * MIB;

interface Cached {
  readonly fullPath: string;
  /** What `stat` said before the file was read. */
  readonly stats: Stats | undefined;
  readonly result: SourceFile | Unreadable;
}

/** The audited code. Whatever happens on disk, `read` gives the pinned bytes or says why it cannot. */
export class PinnedTree {
  readonly root: string;
  readonly manifest: Manifest;
  readonly paths: readonly string[];
  readonly #files: ReadonlyMap<string, PinnedFile>;
  readonly #linksOut: readonly string[];
  readonly #cache = new Map<string, Cached>();
  #cachedBytes = 0;
  #checked: Set<PinnedFile> | undefined;
  #composed: ReadonlyMap<string, string> | undefined;

  constructor(root: string, manifest: Manifest) {
    this.root = resolve(root);
    this.manifest = manifest;
    this.paths = manifest.files.map(({ path }) => path);
    this.#files = new Map(manifest.files.map((file) => [file.path, file]));
    this.#linksOut = (manifest.omitted ?? []).filter(({ reason }) => reason === "outside-tree").map(({ path }) => path);
  }

  has(path: string): boolean {
    return this.find(path) !== undefined;
  }

  /** The manifest's entry for a path, which may use "./", backslashes, or the other Unicode form of its accents. */
  find(path: string): PinnedFile | undefined {
    const exact = this.#files.get(path);
    if (exact) return exact;
    const normal = normalizePath(path);
    if (normal === undefined) return undefined;
    this.#composed ??= new Map(this.paths.map((pinned) => [pinned.normalize(), pinned]));
    return this.#files.get(normal) ?? this.#files.get(this.#composed.get(normal.normalize()) ?? normal);
  }

  read(path: string): SourceFile | Unreadable {
    const pinned = this.find(path);
    if (!pinned) return { problem: this.#leavesTree(path) ? "outside-tree" : "not-pinned" };
    const cached = this.#cache.get(pinned.path);
    if (cached && this.#checked?.has(pinned)) return cached.result;
    this.#checked?.add(pinned);
    const fullPath = cached?.fullPath ?? join(this.root, pinned.path);
    const stats = statsOf(fullPath);
    if (cached && isUnchanged(cached.stats, stats)) return cached.result;
    const onDisk = this.#readFromDisk(pinned);
    const result = onDisk instanceof SourceFile ? onDisk : (this.#readFromGit(pinned, onDisk) ?? onDisk);
    this.#remember(pinned.path, { fullPath, stats, result });
    return result;
  }

  /** Runs `look`, which must be synchronous. However often it reads a file, the disk is asked about that file once. */
  atOnce<T>(look: () => T): T {
    this.#checked = new Set();
    try {
      return look();
    } finally {
      this.#checked = undefined;
    }
  }

  #leavesTree(path: string): boolean {
    const normal = normalizePath(path);
    return normal === undefined || this.#linksOut.some((link) => `${normal}/`.startsWith(`${link}/`));
  }

  #readFromDisk({ path, sha256 }: PinnedFile): SourceFile | Unreadable {
    try {
      const real = realpathSync.native(join(this.root, path));
      if (pathWithin(realpathSync.native(this.root), real) === undefined) return { problem: "outside-tree" };
      const bytes = withRegularFile(real, (file, size) => (size > MAX_SOURCE_BYTES ? undefined : readFileSync(file)));
      if (!bytes) return { problem: hashFile(real) === sha256 ? "too-large" : "changed" };
      return hashOf(bytes) === sha256 ? new SourceFile(path, sha256, bytes) : { problem: "changed" };
    } catch {
      return { problem: "missing" };
    }
  }

  #readFromGit({ path, sha256, link }: PinnedFile, { problem }: Unreadable): SourceFile | undefined {
    if (problem !== "changed" && problem !== "missing") return undefined;
    for (const stored of versionsInGit(this.root, link ?? path, this.manifest.commit)) {
      // Git keeps LF where it checks out CRLF.
      const checkedOut = Buffer.from(stored.toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1");
      const bytes = [stored, checkedOut].find((candidate) => hashOf(candidate) === sha256);
      if (bytes) return new SourceFile(path, sha256, bytes, "git");
    }
    return undefined;
  }

  #remember(path: string, entry: Cached): void {
    this.#forget(path);
    this.#cache.set(path, entry);
    this.#cachedBytes += sizeOf(entry);
    for (const oldest of this.#cache.keys()) {
      if (this.#cachedBytes <= CACHE_BYTES) break;
      this.#forget(oldest);
    }
  }

  #forget(path: string): void {
    this.#cachedBytes -= sizeOf(this.#cache.get(path));
    this.#cache.delete(path);
  }
}

function sizeOf(entry: Cached | undefined): number {
  return entry?.result instanceof SourceFile ? entry.result.bytes.length : 0;
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function isUnchanged(then: Stats | undefined, now: Stats | undefined): boolean {
  if (!then || !now) return then === now;
  return then.ino === now.ino && then.size === now.size && then.mtimeMs === now.mtimeMs && then.ctimeMs === now.ctimeMs;
}

function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}
