import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { MIB } from "../files.js";
import { SourceError } from "./errors.js";
import { MAX_SOURCE_BYTES } from "./limits.js";
import { pathWithin } from "./place.js";

const TIMEOUT_MS = 120_000;
const MAX_LISTING_BYTES = 256 * MIB;
const REVISIONS_SEARCHED = 32;

/**
 * The repository is the audited party's, and so is its configuration. Only plumbing that applies no filter, diff driver
 * or hook is run here. That leaves two ways to start a program, and both are shut: the file system monitor, and the
 * fetch that a partial clone makes for a missing object.
 */
function git(folder: string, args: readonly string[], maxBuffer = MAX_LISTING_BYTES): SpawnSyncReturns<Buffer> {
  // Inside a git hook, these would point at another repository.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_|CEILING_)/.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none", LC_ALL: "C" };
  const guards = ["--no-pager", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor="];
  return spawnSync("git", [...guards, "-C", folder, ...args], { env, maxBuffer, timeout: TIMEOUT_MS });
}

function outputOf(result: SpawnSyncReturns<Buffer>): string | undefined {
  return result.status === 0 ? result.stdout.toString().trim() : undefined;
}

function complaintOf(result: SpawnSyncReturns<Buffer>): string {
  return result.error?.message ?? result.stderr.toString().trim().split("\n")[0] ?? "";
}

/** Paths below a folder. A path that ends in "/" is a submodule, or another repository inside this one. */
export interface GitListing {
  readonly tracked: readonly string[];
  readonly untracked: readonly string[];
}

/** What git sees below `folder`; otherwise git's reason for not looking. */
export function listWithGit(folder: string): GitListing | { readonly refusal: string } {
  const inside = git(folder, ["rev-parse", "--is-inside-work-tree"]);
  if (outputOf(inside) !== "true") return { refusal: complaintOf(inside) || "its work tree is set to another folder" };
  const staged = records(folder, ["--cached", "--stage"]).map((record) => {
    const path = record.slice(record.indexOf("\t") + 1);
    return record.startsWith("160000 ") ? `${path}/` : path;
  });
  // A file in conflict is staged up to three times.
  return { tracked: [...new Set(staged)], untracked: records(folder, ["--others", "--exclude-standard"]) };
}

function records(folder: string, selection: readonly string[]): string[] {
  const result = git(folder, ["ls-files", "-z", ...selection]);
  if (result.status !== 0) {
    const message = `git cannot list the files of ${folder} (${complaintOf(result)}). Repair the repository, or clone it again.`;
    throw new SourceError("git-failed", message);
  }
  return result.stdout.toString().split("\0").slice(0, -1);
}

export function headCommit(folder: string): string | undefined {
  return outputOf(git(folder, ["rev-parse", "--quiet", "--verify", "HEAD^{commit}"]));
}

/** The versions of a file that git holds, likeliest first: at `commit`, in the index, then in recent history. */
export function* versionsInGit(root: string, path: string, commit: string | undefined): Generator<Buffer> {
  // Asking from the nearest folder reaches the submodule that holds the file, if one does.
  let folder = dirname(join(root, path));
  while (folder.length > root.length && !existsSync(folder)) folder = dirname(folder);
  const name = `./${pathWithin(folder, join(root, path))}`;

  function* versionsAt(revisions: readonly string[]): Generator<Buffer> {
    for (const revision of revisions) {
      const blob = git(folder, ["cat-file", "blob", `${revision}:${name}`], MAX_SOURCE_BYTES);
      if (blob.status === 0) yield blob.stdout;
    }
  }

  yield* versionsAt(commit !== undefined && /^[0-9a-f]+$/.test(commit) ? [commit, ":0"] : [":0"]);
  const history = outputOf(git(folder, ["rev-list", "--all", `--max-count=${REVISIONS_SEARCHED}`, "--", name]));
  if (history) yield* versionsAt(history.split("\n"));
}
