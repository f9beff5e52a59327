import { groupBy } from "../maps.js";
import type { ScanFile, ScanRun } from "./scan.js";
import { onDrive, parseUri } from "./uri.js";

export interface PathMap {
  /** The pinned path that a file of the run stands for, or nothing if it lies outside the tree. */
  pathOf(file: ScanFile | undefined): string | undefined;
  /** The folder that was taken for the root, if nothing but this one file's bare name speaks for it. */
  guessedRootOf(file: ScanFile | undefined): string | undefined;
  /** The folders of another machine that were taken for the root of the tree. */
  readonly inferredRoots: readonly string[];
  /** A `--strip-prefix` that would bring files that lie outside into the tree. It is never applied unasked. */
  readonly suggestedPrefix: string | undefined;
}

/** One way to read a scanner's path: as a root, ending in a slash, followed by a pinned path. */
interface Reading {
  readonly root: string;
  readonly path: string;
}

// A file below one of these is somebody else's, however much its name looks like one of ours.
const DEPENDENCY_FOLDER = /(^|\/)(node_modules|site-packages|dist-packages|vendor|\.venv|usr\/(local\/)?include)\//;
const MAX_PATH_LENGTH = 4096;

/**
 * Maps the files of one run onto the pinned paths. It is pure, and reads no file.
 * A finding placed in the wrong file could be rebutted on the wrong code, so doubt leaves a file outside.
 */
export function mapPaths(run: ScanRun, paths: readonly string[], stripPrefixes: readonly string[] = []): PathMap {
  const pinned = new PinnedPaths(paths);
  const prefixes = stripPrefixes.map((prefix) => parseUri(prefix).path.replace(/\/?$/, "/"));
  const mapped = new Map<ScanFile, string>();
  const unplaced = new Map<ScanFile, Reading[]>();
  for (const file of filesOf(run)) {
    const matching = prefixes.filter((prefix) => startsWith(file.path, prefix));
    const spellings = matching.flatMap(({ length }) => [file.path.slice(length), file.literalPath.slice(length)]);
    if (file.kind === "relative") spellings.push(file.path, file.literalPath);
    const path = spellings.map((spelling) => pinned.find(spelling, onDrive(file.path))).find(Boolean);
    if (path !== undefined) mapped.set(file, path);
    else if (matching.length === 0 && file.kind !== "other") unplaced.set(file, readingsOf(file, pinned));
  }

  const roots = inferRoots([...unplaced].filter(([{ kind }]) => kind === "absolute").map(([, readings]) => readings));
  const inferred = new Map<ScanFile, Reading>();
  for (const [file, readings] of unplaced) {
    const [reading, rival] = readings.filter(({ root }) => roots.has(root));
    if (!reading || rival) continue;
    mapped.set(file, reading.path);
    inferred.set(file, reading);
    unplaced.delete(file);
  }
  const byRoot = groupBy(inferred.values(), ({ root }) => root);
  return {
    pathOf: (file) => file && mapped.get(file),
    guessedRootOf(file) {
      const reading = file && inferred.get(file);
      if (!reading || reading.path.includes("/") || reading.root === `${file.base}/`) return undefined;
      return byRoot.get(reading.root)?.every(({ path }) => path === reading.path) ? reading.root : undefined;
    },
    inferredRoots: [...byRoot.keys()].sort(),
    suggestedPrefix: commonestRoot([...unplaced.values()].flat()),
  };
}

function filesOf(run: ScanRun): Set<ScanFile> {
  const files = new Set<ScanFile>();
  for (const { locations, flows } of run.results) {
    for (const { file } of [locations, ...flows].flat()) {
      if (file && file.path.length <= MAX_PATH_LENGTH) files.add(file);
    }
  }
  return files;
}

function startsWith(path: string, prefix: string): boolean {
  const start = path.slice(0, prefix.length);
  return onDrive(path) ? start.toLowerCase() === prefix.toLowerCase() : start === prefix;
}

function readingsOf(file: ScanFile, pinned: PinnedPaths): Reading[] {
  const split = (spelling: string): Reading[] =>
    Array.from(spelling.matchAll(/\//g)).flatMap(({ index }) => {
      const root = spelling.slice(0, index + 1);
      const path = pinned.find(spelling.slice(index + 1), onDrive(spelling));
      return path === undefined || DEPENDENCY_FOLDER.test(root) ? [] : [{ root, path }];
    });
  const decoded = split(file.path);
  const readings = decoded.length > 0 ? decoded : split(file.literalPath);
  // A base that the tool declared is a root of its own, so a root further down comes second to it.
  const withinBase = readings.filter(({ root }) => `${file.base}/`.startsWith(root));
  return file.base !== "" && withinBase.length > 0 ? withinBase : readings;
}

/** The roots that some file can only be read with, less those that the rest of the run speaks against. */
function inferRoots(files: readonly (readonly Reading[])[]): Set<string> {
  const certain = files.filter((readings) => readings.length === 1).flat();
  const support = countRoots(certain);
  const best = support.get(commonestRoot(certain) ?? "");
  // That a bare file name matches is weak evidence: it counts only for a root that no other root outdoes.
  const credible = new Set(
    certain.filter(({ root, path }) => path.includes("/") || support.get(root) === best).map(({ root }) => root),
  );
  // A root inside another is a copy, such as a build folder, and not the tree.
  const isNested = (root: string): boolean =>
    Array.from(root.slice(0, -1).matchAll(/\//g)).some(
      ({ index }) => index > 0 && credible.has(root.slice(0, index + 1)),
    );
  return new Set([...credible].filter((root) => !isNested(root)));
}

function countRoots(readings: readonly Reading[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { root } of readings) counts.set(root, (counts.get(root) ?? 0) + 1);
  return counts;
}

function commonestRoot(readings: readonly Reading[]): string | undefined {
  return [...countRoots(readings)].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** Looks a path up as written, then in any Unicode normal form, then (from Windows) in any case. */
class PinnedPaths {
  readonly #exact: ReadonlySet<string>;
  readonly #folded = new Map<boolean, Map<string, string | undefined>>();

  constructor(paths: readonly string[]) {
    this.#exact = new Set(paths);
  }

  find(path: string, ignoreCase: boolean): string | undefined {
    if (this.#exact.has(path)) return path;
    const fold = (name: string): string => (ignoreCase ? name.toLowerCase() : name).normalize("NFC");
    let index = this.#folded.get(ignoreCase);
    if (!index) {
      index = new Map();
      // Two pinned paths that fold to the same name cancel each other.
      for (const pinned of this.#exact) index.set(fold(pinned), index.has(fold(pinned)) ? undefined : pinned);
      this.#folded.set(ignoreCase, index);
    }
    return index.get(fold(path));
  }
}
