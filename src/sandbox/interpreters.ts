import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "./bubblewrap.js";
import { SandboxError } from "./errors.js";

export type Language = "node" | "python";

export interface Interpreter {
  readonly executable: string;
  readonly version: string;
  /** What a job must mount for it to start, with the packages installed beside it. */
  readonly mounts: readonly string[];
}

const DESCRIBE_PYTHON = "import sys; print(sys.executable); print('%d.%d.%d' % sys.version_info[:3])";
let python: Promise<Interpreter> | undefined;

/** The Node that runs findgate, or the `python3` on PATH. Nothing from the audited tree is asked. */
export async function findInterpreter(language: Language): Promise<Interpreter> {
  if (language === "node") {
    return { executable: process.execPath, version: process.versions.node, mounts: installationOf(process.execPath) };
  }
  python ??= findPython().catch((cause: unknown) => {
    python = undefined;
    const message = "Nothing was run, because there is no working python3 on PATH. Install Python 3.8 or later.";
    throw new SandboxError("fault", "no-interpreter", message, { cause });
  });
  return python;
}

/**
 * The parts of `PREFIX/bin/program`'s installation that it needs, also behind a link such as a virtual environment's.
 * Never the whole prefix, which may be the home folder.
 */
export function installationOf(executable: string): string[] {
  const parts = [executable, realpathSync(executable)].flatMap((path) => {
    const prefix = dirname(dirname(path));
    if (dirname(path) !== join(prefix, "bin")) return [path];
    const isPersonal = [homedir(), join(homedir(), ".local")].includes(prefix);
    return [isPersonal ? path : dirname(path), ...["lib", "lib64", "pyvenv.cfg"].map((part) => join(prefix, part))];
  });
  return [...new Set(parts)].filter((path) => existsSync(path));
}

/** What PATH names is often a version manager's shim, so Python is asked where it really is. */
async function findPython(): Promise<Interpreter> {
  const launcher = findProgram("python3") ?? "/usr/bin/python3";
  const { stdout } = await promisify(execFile)(launcher, ["-I", "-S", "-X", "utf8", "-c", DESCRIBE_PYTHON], {
    cwd: "/",
    timeout: 30_000,
  });
  const [executable = "", version = ""] = stdout.split("\n");
  return { executable, version, mounts: installationOf(executable) };
}
