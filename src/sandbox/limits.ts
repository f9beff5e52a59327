import { readdirSync, readFileSync, statfsSync } from "node:fs";
import { MIB } from "../files.js";

export interface Limits {
  /** Wall-clock time. */
  readonly seconds: number;
  /** For each process, and for all of them together. */
  readonly memoryBytes: number;
  /** Threads count too: Node starts about a dozen. */
  readonly processes: number;
  /** For each of `/tmp` and `/dev/shm`, the only places that can be written. */
  readonly diskBytes: number;
  /** Standard output and standard error together. The collected file may be as large again, and 4 MiB at least. */
  readonly outputBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  seconds: 30,
  memoryBytes: 1024 * MIB,
  processes: 128,
  diskBytes: 64 * MIB,
  outputBytes: MIB,
};

export const WRITABLE_FOLDERS = ["/tmp", "/dev/shm"];

/** An empty file takes no space in a tmpfs, but about this much of the kernel's memory. */
const BYTES_PER_FILE = 1024;

/** The limits that the kernel enforces for each process. `--as` would break Node, which reserves far more than it uses. */
export function prlimitArguments(limits: Limits): string[] {
  return [`--data=${limits.memoryBytes}`, `--nproc=${limits.processes}`, "--core=0"];
}

/**
 * Checks the totals that the kernel cannot limit without a control group. `init` is the sandbox's first process,
 * through which its own `/proc` and `/tmp` can be seen from outside.
 */
export function exceededTotal(init: number, limits: Limits): "memory" | "disk" | undefined {
  const root = `/proc/${init}/root`;
  const processes = unlessGone(() => readdirSync(`${root}/proc`), []).filter((name) => /^\d+$/.test(name));
  const memory = processes.reduce((sum, pid) => sum + unlessGone(() => residentBytes(`${root}/proc/${pid}`), 0), 0);
  if (memory > limits.memoryBytes) return "memory";
  const fileCounts = WRITABLE_FOLDERS.map((folder) => unlessGone(() => countFiles(root + folder), 0));
  return Math.max(...fileCounts) * BYTES_PER_FILE > limits.diskBytes ? "disk" : undefined;
}

/** The kernel ends every process of a PID namespace before its first one becomes a zombie. */
export function hasEnded(init: number): boolean {
  return unlessGone(() => /^State:\s+[ZX]/m.test(readFileSync(`/proc/${init}/status`, "latin1")), true);
}

function residentBytes(processFolder: string): number {
  const sizes = readFileSync(`${processFolder}/status`, "latin1").matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm);
  return [...sizes].reduce((sum, [, kibibytes]) => sum + Number(kibibytes) * 1024, 0);
}

function countFiles(folder: string): number {
  const { files, ffree } = statfsSync(folder);
  return files - ffree;
}

/** A process can end between any two reads. */
function unlessGone<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
