import { groupBy } from "../maps.js";
import type { Manifest, PinnedFile } from "./manifest.js";

/** How two manifests differ, as far as their hashes tell. */
export class TreeChanges {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly edited: readonly string[];
  readonly #before: ReadonlyMap<string, string>;
  readonly #after: ReadonlyMap<string, string>;
  /** By hash: the paths that no longer have those bytes, and the paths that have them now. */
  readonly #left: ReadonlyMap<string, readonly PinnedFile[]>;
  readonly #arrived: ReadonlyMap<string, readonly PinnedFile[]>;

  constructor(before: Manifest, after: Manifest) {
    this.#before = new Map(before.files.map(({ path, sha256 }) => [path, sha256]));
    this.#after = new Map(after.files.map(({ path, sha256 }) => [path, sha256]));
    const left = before.files.filter(({ path }) => !this.isSame(path));
    const arrived = after.files.filter(({ path }) => !this.isSame(path));
    this.#left = groupBy(left, ({ sha256 }) => sha256);
    this.#arrived = groupBy(arrived, ({ sha256 }) => sha256);
    this.added = arrived.map(({ path }) => path).filter((path) => !this.#before.has(path));
    this.removed = left.map(({ path }) => path).filter((path) => !this.#after.has(path));
    this.edited = left.map(({ path }) => path).filter((path) => this.#after.has(path));
  }

  /** Also true of a path that neither tree has. */
  isSame(path: string): boolean {
    return this.#before.get(path) === this.#after.get(path);
  }

  /** Whether what is at `path` now came, byte for byte, from another path. */
  wasOverwrittenByMove(path: string): boolean {
    return this.#left.has(this.#after.get(path) ?? "");
  }

  /** The one path where the bytes that left `path` turned up, if it is clear that they came from there. */
  destinationOf(path: string): string | undefined {
    const sha256 = this.#before.get(path) ?? "";
    const pathsIn = (files: readonly PinnedFile[] = []): string[] => files.map((file) => file.path);
    const destination = closestName(path, pathsIn(this.#arrived.get(sha256)));
    return destination && closestName(destination, pathsIn(this.#left.get(sha256))) === path ? destination : undefined;
  }
}

/** The candidate that shares more trailing segments with `path` than any other does. */
export function closestName(path: string, candidates: readonly string[]): string | undefined {
  const byLikeness = groupBy(candidates, (candidate) => sharedSegments(path, candidate));
  const [best, ...tied] = byLikeness.get(Math.max(...byLikeness.keys())) ?? [];
  return tied.length === 0 ? best : undefined;
}

export function sharedSegments(a: string, b: string): number {
  const theirs = b.split("/").reverse();
  const ours = a.split("/").reverse();
  const firstDifference = ours.findIndex((segment, index) => segment !== theirs[index]);
  return firstDifference === -1 ? ours.length : firstDifference;
}
