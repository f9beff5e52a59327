import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { SandboxError } from "./errors.js";

/** A host file or folder, seen read-only at `target`. */
export interface Mount {
  readonly source: string;
  readonly target: string;
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"];

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith("../");
}

/**
 * bubblewrap's arguments for the system's programs and for `mounts`. Wherever a mount contains the home folder or a
 * `hidden` path, that part is covered up. A mount inside a hidden folder shows itself and nothing around it.
 */
export function mountArguments(mounts: readonly Mount[], hidden: readonly string[]): string[] {
  const system = SYSTEM.filter((path) => existsSync(path));
  const links = system.filter((path) => lstatSync(path).isSymbolicLink());
  const folders = system.filter((path) => !links.includes(path));
  // Some system accounts have the root, or a folder of programs, as their home.
  const home = ["/", "/usr/bin", "/usr/sbin", ...SYSTEM].includes(homedir()) ? [] : [homedir()];
  const secrets = [...home, ...hidden].filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const isShown = ({ source, target }: Mount): boolean =>
    source === target &&
    system.some((folder) => isWithin(folder, source)) &&
    !secrets.some((secret) => isWithin(secret, source));
  const binds = [...folders.map((path) => ({ source: path, target: path })), ...mounts.filter((one) => !isShown(one))]
    .map(({ source, target }) => ({ source: realpathSync(source), target }))
    .sort((a, b) => a.target.length - b.target.length);

  const covered: string[] = [];
  const args = links.flatMap((path) => ["--symlink", readlinkSync(path), path]);
  for (const { source, target } of binds) {
    if (secrets.includes(source)) {
      const message = `${source} must stay out of the sandbox's sight. Install the program in a folder of its own.`;
      throw new SandboxError("input", "hidden-mount", message);
    }
    args.push(...parentArguments(target), "--ro-bind", source, target);
    for (const secret of outermost(secrets.filter((path) => isWithin(source, path)))) {
      const place = join(target, relative(source, secret));
      const isFolder = statSync(secret).isDirectory();
      args.push(...(isFolder ? ["--tmpfs", place] : ["--ro-bind", "/dev/null", place]));
      if (isFolder) covered.push(place);
    }
  }
  return [...args, ...covered.flatMap((place) => ["--remount-ro", place])];
}

/** Left to itself, bubblewrap makes the folders above a mount for their owner only. */
export function parentArguments(target: string): string[] {
  return ["--dir", join(target, "..")];
}

function outermost(paths: readonly string[]): string[] {
  return [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));
}
