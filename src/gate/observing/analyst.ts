import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { CodeMap, Outcome, TaintChain } from "../../analysis/results.js";
import type { Place } from "../../source/place.js";
import type { ThreatModel } from "../../source/threat-model.js";

export interface Claim {
  readonly location: Place;
  readonly cwes: readonly string[];
}

export interface Setup {
  readonly root: string;
  readonly model: ThreatModel;
}

export type Query = { readonly ask: "trace" | "map" } | { readonly ask: "prove"; readonly claim: Claim };

interface Waiting {
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

const IDLE_MS = 5 * 60_000;
const STACK_MB = 64;

/** The analyses of one pinned tree, on a thread of their own so that a slow proof stalls no other caller. */
export class Analyst {
  readonly #setup: Setup;
  /** The thread answers in the order in which it was asked. */
  readonly #waiting: Waiting[] = [];
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  #chains: Promise<TaintChain[]> | undefined;

  constructor(root: string, model: ThreatModel) {
    this.#setup = { root, model };
  }

  trace(): Promise<TaintChain[]> {
    this.#chains ??= this.#ask({ ask: "trace" });
    return this.#chains;
  }

  map(): Promise<CodeMap> {
    return this.#ask({ ask: "map" });
  }

  prove({ location, cwes }: Claim): Promise<Outcome> {
    return this.#ask({ ask: "prove", claim: { location, cwes } });
  }

  /** Ends the thread and whatever it was doing. A later question starts a new one. */
  async close(reason: unknown = new Error("The analysis was stopped.")): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    this.#chains = undefined;
    clearTimeout(this.#idle);
    for (const waiting of this.#waiting.splice(0)) waiting.reject(reason);
    await worker?.removeAllListeners("message").terminate();
  }

  #ask<T>(query: Query): Promise<T> {
    clearTimeout(this.#idle);
    this.#worker ??= this.#start();
    this.#worker.ref();
    this.#worker.postMessage(query);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  #start(): Worker {
    const script = createRequire(import.meta.url).resolve("#dist/gate/observing/analyst-thread.js");
    const worker = new Worker(script, {
      workerData: this.#setup,
      execArgv: [],
      resourceLimits: { stackSizeMb: STACK_MB },
    });
    worker.on("message", (reply: { answer: unknown } | { error: unknown }) => {
      const waiting = this.#waiting.shift();
      if ("error" in reply) waiting?.reject(reply.error);
      else waiting?.resolve(reply.answer);
      if (this.#waiting.length > 0) return;
      worker.unref();
      this.#idle = setTimeout(() => void this.close(), IDLE_MS).unref();
    });
    worker.on("error", (error) => {
      if (this.#worker === worker) void this.close(error);
    });
    return worker;
  }
}
