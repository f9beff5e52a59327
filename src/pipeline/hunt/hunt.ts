import { join, resolve } from "node:path";
import type { Hunt, Stage, StageResult } from "../../engagement/hunts.js";
import type { Gate } from "../../gate/gate.js";
import type { Report } from "../../report/report.js";
import { pathWithin } from "../../source/place.js";
import { type ModelConfig, type ModelOptions, resolveModels } from "../models/config.js";
import { conduct, type HuntContext } from "./conduct.js";
import { allowed, type HuntEvent } from "./context.js";
import { openTarget, type Target, type TargetOptions } from "./target.js";

export interface HuntOptions extends TargetOptions {
  /** The folder for the handoff. By default, handoff/NAME in the workspace. */
  readonly out?: string | undefined;
  readonly models?: ModelOptions | undefined;
  /** Have a model propose a patch for each reproduced finding. */
  readonly fix?: boolean | undefined;
  /** Start a new hunt even if one is unfinished. */
  readonly restart?: boolean | undefined;
  /** Cancels the hunt, which the next call then resumes. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: ((event: HuntEvent) => void) | undefined;
}

export interface HuntSummary {
  readonly engagement: string;
  readonly hunt: string;
  readonly resumed: boolean;
  readonly cancelled: boolean;
  /** Those that have ended, before a resumption too. */
  readonly stages: readonly ({ readonly stage: Stage } & StageResult)[];
  readonly models: readonly {
    readonly model: string;
    readonly calls: number;
    readonly failures: number;
    readonly input_tokens: number;
    readonly output_tokens: number;
  }[];
  readonly warnings: readonly string[];
  /** Null if the hunt was cancelled. */
  readonly report: Report | null;
}

/** Takes a tree to a signed handoff, opening the engagement if need be and resuming a hunt that is unfinished. */
export async function hunt(options: HuntOptions): Promise<HuntSummary> {
  const config = await resolveModels(options.models ?? {}, options.source);
  const target = await openTarget(options);
  try {
    return await huntTarget(target, config, options);
  } finally {
    await target.gate.close();
  }
}

async function huntTarget({ gate, unpinned }: Target, config: ModelConfig, options: HuntOptions): Promise<HuntSummary> {
  const { casebook } = gate;
  const { fix = false, signal, onEvent = () => {} } = options;
  const engagement = casebook.state.name;
  const out = options.out ?? join(casebook.workspace.root, "handoff", engagement);
  const warnings = new Set<string>();
  const onWarning = (message: string): void => {
    if (!warnings.has(message)) options.onWarning?.(message);
    warnings.add(message);
  };

  const { id, resumed } = await startOrResume(gate, config, options);
  onEvent({ type: "started", hunt: id, engagement, resumed });
  for (const warning of casebook.state.hunts.warnings) onWarning(warning);

  const current = (): Hunt => casebook.state.hunts.get(id) as Hunt;
  const operator = gate.actor({ principal: "operator", via: "claimed", hunt: id });
  const context: HuntContext = {
    gate,
    pinned: await casebook.pinned(current().specifierHash),
    operator,
    models: await connect(config),
    out,
    unpinned: unpinned.filter((path) => pathWithin(resolve(out), resolve(options.source, path)) === undefined),
    hunt: current,
    signal,
    onEvent,
    onWarning,
  };
  const report = await conduct(context, fix).catch(async (error: unknown) => {
    // Whatever the analysis thread is doing, nobody waits for it any more.
    await context.pinned.close();
    if (signal?.aborted) return null;
    await operator.endHunt().catch(() => {});
    throw error;
  });
  await operator.endHunt();
  return {
    engagement,
    hunt: id,
    resumed,
    cancelled: !report,
    ...progressOf(current()),
    warnings: [...warnings],
    report,
  };
}

async function startOrResume(
  gate: Gate,
  { generator, advocate, limits: { tokens, steps } }: ModelConfig,
  { fix, restart }: HuntOptions,
): Promise<{ id: string; resumed: boolean }> {
  const { hunts, specifierHash } = gate.casebook.state;
  const { latest } = hunts;
  const resumed = !restart && latest?.specifierHash === specifierHash && !latest.stages.has("report");
  const operator = gate.actor({ principal: "operator", via: "claimed", hunt: resumed ? latest.id : undefined });
  const answer = await operator.startHunt({
    fix,
    generator: generator.map(({ label }) => label),
    advocate: advocate.map(({ label }) => label),
    budget: advocate.length > 0 ? { tokens, steps } : undefined,
  });
  return { id: allowed(answer).resource, resumed };
}

/** The model clients are loaded only if a model was named. */
async function connect({ generator, advocate, limits }: ModelConfig): Promise<HuntContext["models"]> {
  if (generator.length + advocate.length === 0) return {};
  const { ModelChain } = await import("../models/chain.js");
  const chain = (endpoints: typeof generator) => (endpoints.length > 0 ? new ModelChain(endpoints, limits) : undefined);
  return { generator: chain(generator), advocate: chain(advocate) };
}

function progressOf({ stages, models }: Hunt): Pick<HuntSummary, "stages" | "models"> {
  return {
    stages: [...stages].map(([stage, result]) => ({ stage, ...result })),
    models: [...models].map(([model, { calls, failures, inputTokens, outputTokens }]) => ({
      model,
      calls,
      failures,
      input_tokens: inputTokens,
      output_tokens: outputTokens,
    })),
  };
}
