import { closeSync, existsSync, openSync, readSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { findProgram, SYSTEM_PATH } from "../../sandbox/bubblewrap.js";
import { installationOf } from "../../sandbox/interpreters.js";
import { isWithin } from "../../sandbox/mounts.js";
import type { Preparation, Scanner } from "./scanner.js";

/** A scanner as found on this machine, with what a sandbox needs to start it. */
export interface Installation extends Preparation {
  readonly program: string;
  readonly mounts: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

export interface Lookup {
  /** Nothing in this folder is run, although `npx` and activated environments put parts of it on PATH. */
  readonly auditedRoot?: string | undefined;
  /** Default: the PATH of this process. */
  readonly searchPath?: string | undefined;
}

/** Finds a scanner without running anything, or says what is missing. */
export function findInstallation(scanner: Scanner, lookup: Lookup): Installation | { readonly missing: string } {
  const root = lookup.auditedRoot && realpathSync(lookup.auditedRoot);
  const isTrusted = (path: string): boolean =>
    !root || [realpathSync(path), realpathSync(dirname(path))].every((real) => !isWithin(root, real));
  const candidates = (name: string): string[] => {
    const folders = isAbsolute(name) ? [dirname(name)] : (lookup.searchPath ?? process.env.PATH ?? "").split(delimiter);
    return folders.flatMap((folder) => findProgram(basename(name), folder) ?? []);
  };

  const [name = ""] = scanner.command;
  const found = candidates(name).find(isTrusted);
  if (!found) {
    const onlyInTree = candidates(name).length > 0;
    return { missing: `${name} is ${onlyInTree ? "installed only inside the audited tree" : "not installed"}` };
  }
  const unusable = scanner.reads?.find((path) => !existsSync(path) || !isTrusted(path));
  if (unusable) return { missing: `${unusable}, which ${name} reads, is missing or lies in the audited tree` };

  const program = realpathSync(found);
  const packages: string[] = [];
  const preparation = scanner.prepare?.((packageName) => {
    const entry = resolvePackage(program, packageName);
    if (!entry || !isTrusted(entry)) return undefined;
    packages.push(entry);
    return entry;
  }) ?? { args: [], files: {} };
  if ("lacks" in preparation) return { missing: `${name} is installed without ${preparation.lacks}` };

  const named = interpreterOf(program);
  const interpreter = named === "node" ? process.execPath : named && candidates(named).find(isTrusted);
  const executables = [program, ...(interpreter ? [interpreter] : [])];
  const prefix = dirname(dirname(program));
  const mounts = [
    ...executables.flatMap(installationOf),
    ...[program, ...packages].flatMap((path) => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? []),
    ...(scanner.resources ?? []).map((part) => join(prefix, part)).filter((path) => existsSync(path)),
    ...(scanner.reads ?? []),
  ];
  const env = {
    PATH: [...executables.map((path) => dirname(path)), SYSTEM_PATH].join(delimiter),
    // Python would otherwise look for modules in the working folder, which is the audited tree.
    PYTHONSAFEPATH: "1",
    ...(prefix === join(homedir(), ".local") && { PYTHONUSERBASE: prefix }),
    ...scanner.env,
  };
  return { ...preparation, program, mounts: [...new Set(mounts)], env };
}

function resolvePackage(program: string, name: string): string | undefined {
  try {
    return createRequire(program).resolve(name);
  } catch {
    return undefined;
  }
}

/** The program that a script's first line names. */
function interpreterOf(program: string): string | undefined {
  const start = Buffer.alloc(512);
  const file = openSync(program, "r");
  try {
    readSync(file, start);
  } finally {
    closeSync(file);
  }
  return /^#! *(?:\/usr\/bin\/env +(?:-S +)?)?(\S+)/.exec(start.toString())?.[1];
}
