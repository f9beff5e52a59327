// Hunts: runs of the whole audit, stage by stage. Their order is for policies/hunt.cedar to say.

export const STAGES = [
  "cartographer",
  "specifier",
  "static_hunter",
  "taint_tracer",
  "pattern_scout",
  "chain_builder",
  "poc_forge",
  "devils_advocate",
  "verifier",
  "patcher",
  "reflector",
  "report",
] as const;
export type Stage = (typeof STAGES)[number];

export const STAGE_OUTCOMES = ["completed", "partial", "skipped", "failed"] as const;

/** How a stage ended. */
export interface StageResult {
  readonly outcome: (typeof STAGE_OUTCOMES)[number];
  /** What it did, or why it did not run. */
  readonly summary: string;
  /** What it could not cover, in sentences. */
  readonly gaps: readonly string[];
  /** The findings that it should have looked at, and did not. */
  readonly unreviewed: readonly string[];
}

export interface ModelUse {
  calls: number;
  failures: number;
  inputTokens: number;
  outputTokens: number;
}

export interface Hunt {
  readonly id: string;
  /** The threat model, and so the tree, that it is bound to. */
  readonly specifierHash: string;
  /** The `seq` of the entry that started it. */
  readonly startedAt: number;
  running: Stage | null;
  /** Those that have ended, in order. */
  readonly stages: Map<Stage, StageResult>;
  /** By `PROVIDER:MODEL`. */
  readonly models: Map<string, ModelUse>;
  /** What models have finished, as `stage task`, so that a resumed hunt does not pay for it again. */
  readonly finishedTasks: Set<string>;
  /** A cancelled hunt can be resumed. */
  status: "running" | "cancelled" | "finished";
}

export class Hunts {
  readonly #hunts = new Map<string, Hunt>();
  /** The models that have answered on either side, by `identityOf`, in any hunt: findings outlive their hunt. */
  readonly #answered = { generator: new Set<string>(), advocate: new Set<string>() };
  readonly warnings = new Set<string>();
  latest: Hunt | undefined;

  get nextId(): string {
    return `hunt-${this.#hunts.size + 1}`;
  }

  get(id: string | undefined): Hunt | undefined {
    return id === undefined ? undefined : this.#hunts.get(id);
  }

  start(specifierHash: string, startedAt: number): void {
    const progress = { stages: new Map(), models: new Map(), finishedTasks: new Set<string>() };
    this.latest = { id: this.nextId, specifierHash, startedAt, running: null, status: "running", ...progress };
    this.#hunts.set(this.latest.id, this.latest);
  }

  /** What policies see of a call's place in a hunt: see `Call` in the schema. */
  stageOf(id: string | undefined, specifierHash: string): Stage | "none" | "between" | "lapsed" {
    if (id === undefined) return "none";
    const hunt = this.#hunts.get(id);
    if (hunt?.status !== "running" || hunt.specifierHash !== specifierHash) return "lapsed";
    return hunt.running ?? "between";
  }

  noteAnswer(stage: Stage, model: string): void {
    this.#answered[stage === "devils_advocate" ? "advocate" : "generator"].add(identityOf(model));
  }

  /** Whether a model that answers in this stage has also answered on the other side of the argument. */
  hasArguedAgainst(stage: Stage, model: string): boolean {
    return this.#answered[stage === "devils_advocate" ? "generator" : "advocate"].has(identityOf(model));
  }
}

/** One name for a model however a provider spells it: `vendor/Large-4.5:free` and `large-4-5-20250101` agree. */
export function identityOf(model: string): string {
  return model
    .toLowerCase()
    .replace(/^.*\//, "")
    .replace(/[-:@](latest|free|nitro|floor|online|\d{8}|\d{4}-\d\d-\d\d)$/, "")
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** The model's own name in `PROVIDER:MODEL`. */
export function modelNameOf(label: string): string {
  return label.slice(label.indexOf(":") + 1);
}
