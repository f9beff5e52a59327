import { accessSync, constants, readFileSync, writeFileSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { noSandbox } from "./errors.js";
import { type Limits, prlimitArguments, WRITABLE_FOLDERS } from "./limits.js";
import { mountArguments, parentArguments } from "./mounts.js";
import { seccompFilter } from "./seccomp.js";
import { TREE, type TreeView } from "./view.js";

export interface Job {
  /** The program and its arguments. No shell reads them. */
  readonly command: readonly string[];
  /** Seen read-only at `/tree`, the working folder. Without a view the working folder is `/tmp`. */
  readonly view?: TreeView | undefined;
  /** Host paths that stay out of sight even if a mount contains them: the workspace, its keys, the real tree. */
  readonly hidden: readonly string[];
  /** Host files and folders, seen read-only at the same paths. The system's programs and libraries always are. */
  readonly mounts?: readonly string[];
  /** Read-only files by absolute path, outside `/tree` and the mounts. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** Added to PATH, HOME, TMPDIR, LANG and TZ. Nothing is inherited. */
  readonly env?: Readonly<Record<string, string>>;
  readonly stdin?: string | Uint8Array | undefined;
  /** A file under `/tmp` to bring out when the command has ended. */
  readonly collect?: string;
  readonly limits?: Partial<Limits>;
  readonly signal?: AbortSignal | undefined;
}

export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  /** What bubblewrap reads from the descriptors that start at `FD.firstInput`. */
  readonly inputs: readonly (string | Uint8Array)[];
  /** Whether bubblewrap waits at `FD.mapped` for `mapUsers`. */
  readonly dropsRoot: boolean;
}

export const FD = { collected: 3, info: 4, mapped: 5, firstInput: 6 } as const;
export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

const NOBODY = 65534;
const ENVIRONMENT = { PATH: SYSTEM_PATH, HOME: "/tmp", TMPDIR: "/tmp", LANG: "C.UTF-8", TZ: "UTC" };
const SYSTEM_FILES = {
  "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
  "/etc/passwd": `nobody:x:${NOBODY}:${NOBODY}::/tmp:/bin/sh\n`,
};

// The first byte on the descriptor tells a sandbox that did not start from a command that failed.
const SUPERVISOR = `
  file=$1; shift
  printf . >&${FD.collected}
  "$@" ${FD.collected}>&- ${FD.mapped}>&-
  status=$?
  [ -f "$file" ] && /bin/cat "$file" >&${FD.collected}
  exit $status`;

/** The full path of a program on a search path. Relative entries are skipped: they could name the audited tree. */
export function findProgram(name: string, searchPath = process.env.PATH ?? ""): string | undefined {
  const folders = searchPath.split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

export function planLaunch(job: Job, limits: Limits): Launch {
  if (process.platform !== "linux") throw noSandbox("this is not Linux");
  const program = required("bwrap", process.env.PATH);
  const dropsRoot = isRoot();
  const files = Object.entries({ ...SYSTEM_FILES, ...job.files });
  const mounts = [...(job.mounts ?? []).map((path) => ({ source: path, target: path })), ...(job.view?.mounts ?? [])];
  const args = [
    ["--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
    ["--hostname", "sandbox", "--new-session", "--die-with-parent", "--cap-drop", "ALL"],
    ["--info-fd", FD.info, "--seccomp", FD.firstInput],
    dropsRoot
      ? ["--userns-block-fd", FD.mapped, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
      : ["--uid", NOBODY, "--gid", NOBODY],
    ["--proc", "/proc", "--dev", "/dev"],
    ...WRITABLE_FOLDERS.map((folder) => ["--perms", "1777", "--size", limits.diskBytes, "--tmpfs", folder]),
    ...files.map(([path], index) => [
      ...parentArguments(path),
      ...["--perms", "0444", "--file", FD.firstInput + 1 + index, path],
    ]),
    mountArguments(mounts, job.hidden),
    ["--remount-ro", "/", "--remount-ro", "/dev", "--chdir", job.view ? TREE : "/tmp", "--"],
    dropsRoot
      ? [required("setpriv"), `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", "--inh-caps=-all"]
      : [],
    [required("prlimit"), ...prlimitArguments(limits)],
    // Set this late, the job's variables cannot affect the programs that confine it.
    [required("env"), ...Object.entries({ ...ENVIRONMENT, ...job.env }).map(([name, value]) => `${name}=${value}`)],
    ["/bin/sh", "-c", SUPERVISOR, "sandbox", job.collect ?? "", ...job.command],
  ];
  const inputs = [seccompFilter(), ...files.map(([, contents]) => contents)];
  return { program, args: args.flat().map(String), inputs, dropsRoot };
}

/** Lets the sandbox mount as root and then run as nobody: the kernel does not hold root to a process limit. */
export function mapUsers(init: number): void {
  for (const map of ["uid_map", "gid_map"]) writeFileSync(`/proc/${init}/${map}`, `0 0 1\n${NOBODY} ${NOBODY} 1\n`);
}

/** The root of a container that maps only one ordinary user is that user, and has no nobody to become. */
function isRoot(): boolean {
  return process.getuid?.() === 0 && !/^\s*0\s+[1-9]\d*\s+1\s*$/.test(readFileSync("/proc/self/uid_map", "latin1"));
}

function required(name: string, searchPath = SYSTEM_PATH): string {
  const path = findProgram(name, searchPath);
  if (!path) throw noSandbox(`${name} is not installed`);
  return path;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
