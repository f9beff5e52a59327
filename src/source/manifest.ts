import { lstatSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { errnoOf } from "../errors.js";
import { MIB } from "../files.js";
import { plural, printable } from "../text.js";
import { hashFile } from "./disk.js";
import { SourceError } from "./errors.js";
import { MAX_SOURCE_BYTES, MAX_TREE_BYTES } from "./limits.js";
import { pathWithin } from "./place.js";
import { withoutWorkspaceFiles } from "./workspace-files.js";

export interface PinnedFile {
  path: string;
  sha256: string;
  /** For a symbolic link: the pinned file that it leads to, whose hash it shares. */
  link?: string;
}

/** Something in the tree whose contents are not pinned, and so not audited. */
export interface Omission {
  path: string;
  reason: keyof typeof OMISSIONS;
  /** For a symbolic link that stays inside the tree: where it leads. */
  link?: string;
}

export interface Manifest {
  /** What git had checked out. The files are pinned as they were on disk, committed or not. */
  commit?: string;
  /** Sorted by path. */
  files: PinnedFile[];
  /** Sorted by path; absent when there is none. */
  omitted?: Omission[];
}

const OMISSIONS = {
  "outside-tree": "a link that leads out of the tree",
  link: "a link to something other than a pinned file",
  submodule: "a submodule that is not checked out; run `git submodule update --init`",
  missing: "tracked by git, but not on disk",
  unreadable: "not readable; check its permissions",
  name: "its name is not UTF-8; rename it",
  special: "not a regular file",
};

type Inspected = { path: string; size: number } | Omission;

/** Hashes the tree as it is on disk. Whatever cannot be pinned is named in the manifest, and in a warning. */
export async function pinTree(
  folder: string,
  options: { workspace: string },
): Promise<{ manifest: Manifest; warnings: string[] }> {
  const root = realRoot(folder);
  const { listTree } = await import("./listing.js");
  const listing = listTree(root);
  const inspected = withoutWorkspaceFiles(root, options.workspace, listing).map((path) => inspect(root, path));
  const regular = inspected.filter((entry) => "size" in entry);
  refuseIfTooLarge(folder, regular);

  const pinned = new Map<string, PinnedFile>();
  const omitted = listing.omitted;
  for (const [index, { path }] of regular.entries()) {
    // Synchronous reads are several times as fast on small files; pausing lets a server answer meanwhile.
    if (index % 256 === 255) await setImmediate();
    try {
      pinned.set(path, { path, sha256: hashFile(join(root, path)) });
    } catch {
      omitted.push({ path, reason: "unreadable" });
    }
  }
  for (const entry of inspected.filter((entry) => "reason" in entry)) {
    const target = entry.link === undefined ? undefined : pinned.get(entry.link);
    if (target) pinned.set(entry.path, { path: entry.path, sha256: target.sha256, link: target.path });
    else omitted.push(entry);
  }

  const manifest: Manifest = {
    ...(listing.commit === undefined ? {} : { commit: listing.commit }),
    files: [...pinned.values()].sort(byPath),
    ...(omitted.length === 0 ? {} : { omitted: omitted.sort(byPath) }),
  };
  const huge = regular.filter(({ size }) => size > MAX_SOURCE_BYTES);
  return { manifest, warnings: [...listing.warnings, ...warningsAbout(omitted, huge)] };
}

function realRoot(folder: string): string {
  try {
    if (statSync(folder).isDirectory()) return realpathSync.native(folder);
  } catch {
    // The same advice applies.
  }
  throw new SourceError("no-such-tree", `${folder} is not a readable folder. Name the folder of the code to audit.`);
}

function inspect(root: string, path: string): Inspected {
  const full = join(root, path);
  try {
    // Resolving the whole path also catches a tracked file whose folder has become a link.
    const real = pathWithin(root, realpathSync.native(full));
    if (real === undefined) return { path, reason: "outside-tree" };
    const stats = lstatSync(full);
    if (stats.isSymbolicLink()) return { path, reason: "link", link: real || "." };
    return stats.isFile() ? { path, size: stats.size } : { path, reason: "special" };
  } catch (error) {
    if (errnoOf(error) === "EACCES") return { path, reason: "unreadable" };
    if (path.includes("\ufffd")) return { path, reason: "name" };
    return { path, reason: isLink(full) ? "link" : "missing" };
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

function refuseIfTooLarge(folder: string, files: readonly { path: string; size: number }[]): void {
  if (files.reduce((sum, { size }) => sum + size, 0) <= MAX_TREE_BYTES) return;
  const largest = files.reduce((a, b) => (b.size > a.size ? b : a));
  throw new SourceError(
    "tree-too-large",
    `${folder} holds more than ${MAX_TREE_BYTES / 1024 / MIB} GiB; its largest file is ${printable(largest.path)}. Name a folder inside it, or add data files to .gitignore.`,
  );
}

function warningsAbout(omitted: readonly Omission[], huge: readonly { path: string }[]): string[] {
  const warnings = Object.entries(OMISSIONS).flatMap(([reason, explanation]) => {
    const some = omitted.filter((omission) => omission.reason === reason);
    return some.length === 0 ? [] : [`Not pinned (${explanation}): ${namesOf(some)}.`];
  });
  if (huge.length > 0) {
    warnings.push(`Pinned, but above ${MAX_SOURCE_BYTES / MIB} MiB and so never cited or analysed: ${namesOf(huge)}.`);
  }
  return warnings;
}

function namesOf(entries: readonly { path: string }[]): string {
  const shown = entries.slice(0, 5).map(({ path }) => printable(path));
  const rest = entries.length - shown.length;
  return shown.join(", ") + (rest > 0 ? ` and ${plural(rest, "other")}` : "");
}

function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}
