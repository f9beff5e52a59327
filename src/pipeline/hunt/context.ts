import type { Hunt, Stage, StageResult } from "../../engagement/hunts.js";
import type { Caller } from "../../gate/action.js";
import type { Actor } from "../../gate/actor.js";
import type { Answer } from "../../gate/answer.js";
import type { Gate } from "../../gate/gate.js";
import type { Pinned } from "../../gate/observing/pinned.js";
import { PipelineError } from "../errors.js";
import type { ModelChain } from "../models/chain.js";
import type { StageOptions } from "../stage.js";
import type { HuntEvent } from "./api.js";

/** What a stage works with. It is also the options of the work that the stage hands on, such as tracing. */
export interface StageContext extends StageOptions {
  readonly stage: Stage;
  readonly gate: Gate;
  /** The threat model that the hunt is bound to, and its tree. */
  readonly pinned: Pinned;
  /** The stage's own principal, within the hunt. */
  readonly caller: Caller;
  /** Records model calls. It is not cancelled with the hunt, because a call that was made must be recorded. */
  readonly operator: Actor;
  readonly models: { readonly generator?: ModelChain; readonly advocate?: ModelChain };
  /** The folder of the handoff. */
  readonly out: string;
  /** Files in the audited folder that were not pinned. */
  readonly unpinned: readonly string[];
  /** The hunt as the journal has it now. */
  hunt(): Hunt;
  onProgress(message: string): void;
  onEvent(event: HuntEvent): void;
  onWarning(message: string): void;
}

/** The result of a stage that ran. It is partial if anything was left out. */
export function ran(summary: string, gaps: readonly string[] = [], unreviewed: readonly string[] = []): StageResult {
  return { outcome: gaps.length + unreviewed.length > 0 ? "partial" : "completed", summary, gaps, unreviewed };
}

export function skipped(why: string): StageResult {
  return { outcome: "skipped", summary: why, gaps: [], unreviewed: [] };
}

/** For requests that the work cannot go on without. */
export function allowed<Result>(answer: Answer<Result>): Answer<Result> & { readonly result: Result } {
  if (answer.decision === "allow") return answer as Answer<Result> & { readonly result: Result };
  throw new PipelineError("denied", `Entry ${answer.seq}: ${answer.message}`);
}
