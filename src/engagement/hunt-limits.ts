import type { Hunt, Stage, StageResult } from "./hunts.js";
import type { State } from "./state.js";

/** A `detail` is text that an entry recorded. */
export type HuntLimit =
  | { readonly code: "same-model"; readonly detail: string }
  | { readonly code: "hunt-unfinished"; readonly hunt: string; readonly after: Stage | undefined }
  | { readonly code: "hunt-outdated"; readonly hunt: string }
  | {
      readonly code: "stage-not-run" | "stage-incomplete" | "coverage-gap";
      readonly stage: Stage;
      readonly detail: string;
    }
  | { readonly code: "stage-incomplete"; readonly stage: Stage; readonly findings: readonly string[] };

/** What a reader of the handoff should know that the latest hunt did not do. */
export function huntLimits({ hunts, specifierHash }: State): HuntLimit[] {
  const { latest, warnings } = hunts;
  if (!latest) return [];
  return [
    ...[...warnings].map((detail): HuntLimit => ({ code: "same-model", detail })),
    ...progressLimits(latest, specifierHash),
    ...[...latest.stages].flatMap(([stage, result]) => stageLimits(stage, result)),
  ];
}

function progressLimits({ id: hunt, stages, running, specifierHash }: Hunt, pinned: string): HuntLimit[] {
  const limits: HuntLimit[] = [];
  if (running !== "report" && !stages.has("report")) {
    limits.push({ code: "hunt-unfinished", hunt, after: [...stages.keys()].at(-1) });
  }
  if (specifierHash !== pinned) limits.push({ code: "hunt-outdated", hunt });
  return limits;
}

function stageLimits(stage: Stage, { outcome, summary, gaps, unreviewed }: StageResult): HuntLimit[] {
  const limits = gaps.map((detail): HuntLimit => ({ code: "coverage-gap", stage, detail }));
  if (outcome === "skipped") limits.push({ code: "stage-not-run", stage, detail: summary });
  if (outcome === "failed") limits.push({ code: "stage-incomplete", stage, detail: summary });
  if (unreviewed.length > 0) limits.push({ code: "stage-incomplete", stage, findings: unreviewed });
  return limits;
}
