import { type ChildProcess, spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../errors.js";
import { MIB } from "../files.js";
import { FD, type Job, type Launch, mapUsers, planLaunch } from "./bubblewrap.js";
import { onlyPipes } from "./descriptors.js";
import { noSandbox, SandboxError } from "./errors.js";
import { DEFAULT_LIMITS, exceededTotal, hasEnded, type Limits } from "./limits.js";

/** The limit at which the sandbox ended a command. At the others the kernel refuses, and the command sees an error. */
export type Stop = "time" | "memory" | "disk" | "output";

export interface Result {
  /** The exit status, 128 + N after signal N; null if the command was stopped. */
  readonly status: number | null;
  readonly stopped: Stop | null;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  /** The file that `collect` named; empty if there was none. */
  readonly collected: Buffer;
  readonly milliseconds: number;
}

const WATCH_INTERVAL_MS = 50;
const MIN_COLLECTED_BYTES = 4 * MIB;
const TEARDOWN_MS = 10_000;

/**
 * Runs a command with no network, a clean environment and only the files that the job names. When the promise
 * settles, none of its processes is left. Rejects with `no-sandbox` if it cannot be confined, and with the signal's
 * reason if it was cancelled.
 */
export async function runSandboxed(job: Job): Promise<Result> {
  job.signal?.throwIfAborted();
  const limits = { ...DEFAULT_LIMITS, ...job.limits };
  const sandbox = new Sandbox(planLaunch(job, limits), limits, job.stdin);
  const cancel = (): void => sandbox.kill();
  job.signal?.addEventListener("abort", cancel);
  try {
    return await sandbox.result();
  } finally {
    job.signal?.removeEventListener("abort", cancel);
    job.signal?.throwIfAborted();
  }
}

/** Why nothing can be run on this machine, with how to change that; undefined if the sandbox works. */
export async function sandboxProblem(): Promise<string | undefined> {
  try {
    await runSandboxed({ command: ["true"], hidden: [] });
    return undefined;
  } catch (error) {
    if (error instanceof SandboxError) return error.message;
    throw error;
  }
}

class Sandbox {
  readonly #bubblewrap: ChildProcess;
  readonly #limits: Limits;
  readonly #startedAt = performance.now();
  readonly #output: Record<"stdout" | "stderr" | "collected", Buffer[]> = { stdout: [], stderr: [], collected: [] };
  readonly #room: { printed: number; collected: number };
  /** The sandbox's first process. Killing it ends all the others; killing bubblewrap early would leave them. */
  #init: number | undefined;
  #confined = false;
  #killed = false;
  #stopped: Stop | null = null;
  #failure: string | undefined;

  constructor(launch: Launch, limits: Limits, stdin: Job["stdin"]) {
    this.#limits = limits;
    this.#room = { printed: limits.outputBytes, collected: Math.max(limits.outputBytes, MIN_COLLECTED_BYTES) };
    const stdio = onlyPipes(FD.firstInput + launch.inputs.length);
    // Detached, so that Ctrl-C reaches the caller alone, who then cancels in order.
    this.#bubblewrap = spawn(launch.program, launch.args, { stdio, env: {}, cwd: "/", detached: true });
    this.#bubblewrap.on("error", (error) => {
      this.#failure = messageOf(error);
    });
    // A command need not read its input.
    for (const pipe of this.#bubblewrap.stdio) pipe?.on("error", () => {});
    this.#pipe(0).end(stdin ?? "");
    for (const [index, input] of launch.inputs.entries()) this.#pipe(FD.firstInput + index).end(input);
    this.#pipe(1).on("data", (chunk: Buffer) => this.#keep("stdout", chunk));
    this.#pipe(2).on("data", (chunk: Buffer) => this.#keep("stderr", chunk));
    this.#pipe(FD.collected).on("data", (chunk: Buffer) => {
      this.#keep("collected", this.#confined ? chunk : chunk.subarray(1));
      this.#confined = true;
    });
    let info = "";
    this.#pipe(FD.info).on("data", (chunk: Buffer) => {
      info += chunk.toString();
      const pid = /"child-pid":\s*(\d+)\D/.exec(info)?.[1];
      if (pid && this.#init === undefined) this.#started(Number(pid), launch.dropsRoot);
    });
  }

  async result(): Promise<Result> {
    const watch = setInterval(() => this.#checkLimits(), WATCH_INTERVAL_MS);
    const status = await new Promise<number | null>((resolve) => this.#bubblewrap.on("close", resolve));
    clearInterval(watch);
    await this.#confirmEnded();
    const stderr = Buffer.concat(this.#output.stderr);
    if (this.#failure !== undefined || !(this.#confined || this.#killed)) {
      throw noSandbox(this.#failure ?? (stderr.toString().trim() || "bubblewrap ended without starting the command"));
    }
    return {
      status: this.#stopped ? null : status,
      stopped: this.#stopped,
      stdout: Buffer.concat(this.#output.stdout),
      stderr,
      collected: Buffer.concat(this.#output.collected),
      milliseconds: Math.round(performance.now() - this.#startedAt),
    };
  }

  kill(): void {
    this.#killed = true;
    if (this.#init === undefined || hasEnded(this.#init)) return;
    try {
      process.kill(this.#init, "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  }

  #pipe(descriptor: number): Duplex {
    return this.#bubblewrap.stdio.at(descriptor) as Duplex;
  }

  #started(init: number, dropsRoot: boolean): void {
    this.#init = init;
    try {
      if (dropsRoot) mapUsers(init);
    } catch (error) {
      this.#failure = `it cannot give up root (${messageOf(error)})`;
    }
    if (this.#killed || this.#failure !== undefined) this.kill();
    this.#pipe(FD.mapped).end();
  }

  #keep(stream: "stdout" | "stderr" | "collected", chunk: Buffer): void {
    const budget = stream === "collected" ? stream : "printed";
    const room = this.#room[budget];
    if (room > 0) this.#output[stream].push(chunk.subarray(0, room));
    this.#room[budget] -= chunk.length;
    if (chunk.length > room) this.#stop("output");
  }

  #checkLimits(): void {
    if (this.#bubblewrap.exitCode !== null) return;
    // Until the command has started, the first process still sees the host's /proc.
    const exceeded = this.#confined && this.#init !== undefined ? exceededTotal(this.#init, this.#limits) : undefined;
    if (exceeded) this.#stop(exceeded);
    else if (performance.now() - this.#startedAt > this.#limits.seconds * 1000) this.#stop("time");
  }

  #stop(reason: Stop): void {
    this.#stopped ??= reason;
    this.kill();
  }

  async #confirmEnded(): Promise<void> {
    const deadline = performance.now() + TEARDOWN_MS;
    while (this.#init !== undefined && !hasEnded(this.#init)) {
      if (performance.now() > deadline) {
        const message = `Process ${this.#init} of the sandbox does not end. Find what it waits for before running more.`;
        throw new SandboxError("fault", "process-left", message);
      }
      this.kill();
      await sleep(1);
    }
  }
}
