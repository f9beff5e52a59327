// Takes a hunt through its stages, journaling where it stands so that it can be resumed.
import { type Hunt, STAGES, type Stage, type StageResult } from "../../engagement/hunts.js";
import { FindgateError, messageOf } from "../../errors.js";
import { type Report, writeReport } from "../../report/report.js";
import { plural, truncate } from "../../text.js";
import { allowed, ran, type StageContext, skipped } from "./context.js";
import { cartographer, specifier, taintTracer } from "./mechanical-stages.js";
import { chainBuilder, devilsAdvocate, patternScout, pocForge, reflector } from "./model-stages.js";
import { patcher } from "./patcher.js";
import { staticHunter } from "./static-hunter.js";
import { verifier } from "./verifier.js";

const WORK: Record<Exclude<Stage, "report">, (context: StageContext) => Promise<StageResult>> = {
  cartographer,
  specifier,
  static_hunter: staticHunter,
  taint_tracer: taintTracer,
  pattern_scout: patternScout,
  chain_builder: chainBuilder,
  poc_forge: pocForge,
  devils_advocate: devilsAdvocate,
  verifier,
  patcher,
  reflector,
};

const MAX_SENTENCE = 2_000;
const MAX_GAPS = 1_000;

export type HuntContext = Omit<StageContext, "stage" | "caller" | "onProgress">;

/** Runs the stages that have not ended yet, the last of which signs the handoff. */
export async function conduct(context: HuntContext, fix: boolean): Promise<Report> {
  for (const stage of stagesLeft(context.hunt())) {
    const isUnwanted = stage === "patcher" && !fix;
    if (stage === "report" || (isUnwanted && context.hunt().running !== stage)) continue;
    const within = await start(context, stage);
    if (isUnwanted) await end(within, skipped("it was interrupted, and the hunt was resumed without --fix"));
    else await end(within, await WORK[stage](within).catch((error: unknown) => failure(error, within)));
  }

  const within = await start(context, "report");
  const report = await writeReport(context.gate, within);
  await end(within, ran(`${plural(report.findings, "finding")} handed over, ${report.withheld} withheld`));
  return report;
}

function stagesLeft({ stages }: Hunt): Stage[] {
  return STAGES.slice(STAGES.findLastIndex((stage) => stages.has(stage)) + 1);
}

async function start(context: HuntContext, stage: Stage): Promise<StageContext> {
  const { operator, hunt, signal, onEvent } = context;
  signal?.throwIfAborted();
  allowed(await operator.startStage({ stage }));
  const principal = { specifier: "operator", report: "reporter" }[stage as string] ?? stage;
  return {
    ...context,
    stage,
    caller: { principal, via: "claimed", hunt: hunt().id },
    onProgress: (message) => onEvent({ type: "progress", stage, message }),
  };
}

async function end({ stage, operator, hunt, onEvent }: StageContext, result: StageResult): Promise<void> {
  const bounded = (sentence: string): string => truncate(sentence, MAX_SENTENCE);
  const { outcome, summary, gaps, unreviewed } = result;
  const ending = { stage, outcome, summary: bounded(summary), gaps: gaps.slice(0, MAX_GAPS).map(bounded) };
  allowed(await operator.endStage({ ...ending, unreviewed: [...unreviewed] }));
  // As the journal has it, which is redacted.
  onEvent({ type: "stage_ended", stage, ...(hunt().stages.get(stage) ?? result) });
}

/** A stage that fails is a limit of the handoff. A cancellation, or a journal that fails, ends the hunt. */
function failure(error: unknown, { signal }: StageContext): StageResult {
  signal?.throwIfAborted();
  if (error instanceof FindgateError && error.kind !== "input") throw error;
  return {
    outcome: "failed",
    summary: messageOf(error).trim().replace(/\.$/, "") || "no reason",
    gaps: [],
    unreviewed: [],
  };
}
