import { plural } from "../text.js";
import type { Hunt, Stage, StageResult } from "./hunts.js";
import type { State } from "./state.js";

export interface HuntLimit {
  readonly code:
    | "same-model"
    | "hunt-unfinished"
    | "hunt-outdated"
    | "stage-not-run"
    | "stage-incomplete"
    | "coverage-gap";
  readonly message: string;
  readonly stage?: Stage;
  readonly findings?: readonly string[];
}

/** What a reader of the handoff should know that the latest hunt did not do. */
export function huntLimits({ hunts, specifierHash }: State): HuntLimit[] {
  const { latest, warnings } = hunts;
  if (!latest) return [];
  return [
    ...[...warnings].map((message): HuntLimit => ({ code: "same-model", message })),
    ...progressLimits(latest, specifierHash),
    ...[...latest.stages].flatMap(([stage, result]) => stageLimits(stage, result)),
  ];
}

function progressLimits({ id, stages, running, specifierHash }: Hunt, pinned: string): HuntLimit[] {
  const limits: HuntLimit[] = [];
  if (running !== "report" && !stages.has("report")) {
    const last = [...stages.keys()].at(-1);
    const message = `The run ${id} is unfinished: no stage ${last ? `after ${last} ` : ""}has run to its end.`;
    limits.push({ code: "hunt-unfinished", message });
  }
  if (specifierHash !== pinned) {
    limits.push({
      code: "hunt-outdated",
      message: `The run ${id} was made before the tree or the threat model changed.`,
    });
  }
  return limits;
}

function stageLimits(stage: Stage, { outcome, summary, gaps, unreviewed }: StageResult): HuntLimit[] {
  const limits = gaps.map((message): HuntLimit => ({ code: "coverage-gap", stage, message }));
  if (outcome === "skipped") {
    limits.push({ code: "stage-not-run", stage, message: `The stage ${stage} did not run: ${summary}.` });
  }
  if (outcome === "failed") {
    limits.push({ code: "stage-incomplete", stage, message: `The stage ${stage} failed: ${summary}.` });
  }
  if (unreviewed.length > 0) {
    const message = `The stage ${stage} left ${plural(unreviewed.length, "finding")} unreviewed.`;
    limits.push({ code: "stage-incomplete", stage, message, findings: unreviewed });
  }
  return limits;
}
