import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Hunt } from "../../engagement/hunts.js";
import { fileError } from "../../files.js";
import type { Gate } from "../../gate/gate.js";
import { pathWithin } from "../../source/place.js";
import { type ModelConfig, resolveModels } from "../models/config.js";
import type { HuntOptions, HuntSummary } from "./api.js";
import { conduct, type HuntContext } from "./conduct.js";
import { allowed } from "./context.js";
import { openTarget, type Target } from "./target.js";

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
  // Better now than after every stage has run.
  await mkdir(out, { recursive: true }).catch((cause: unknown) => {
    throw fileError("write", out, cause);
  });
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
