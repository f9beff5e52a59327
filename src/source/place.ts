import { isAbsolute, posix, relative, sep } from "node:path";

/** Some lines of a file in the tree. The path is relative to the tree's root, and lines count from 1. */
export interface Place {
  path: string;
  start_line: number;
  end_line?: number | undefined;
}

const ROOTED = /^(?:\/|[a-z]:\/)/i;

/** A path as the manifest spells it ("./a\\b" gives "a/b"), or undefined if it names nothing below the root. */
export function normalizePath(path: string): string | undefined {
  const slashed = path.replaceAll("\\", "/");
  if (ROOTED.test(slashed) || slashed.includes("\0")) return undefined;
  const normal = posix.normalize(slashed).replace(/\/$/, "");
  return normal === "." || normal === ".." || normal.startsWith("../") ? undefined : normal;
}

/** The tree path of a path on this machine: "" for the root itself, undefined outside it. Links are not resolved. */
export function pathWithin(root: string, path: string): string | undefined {
  const inner = relative(root, path);
  return inner === ".." || inner.startsWith(`..${sep}`) || isAbsolute(inner) ? undefined : inner.replaceAll(sep, "/");
}
