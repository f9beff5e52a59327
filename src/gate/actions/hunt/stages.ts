import * as z from "zod";
import { STAGE_OUTCOMES, STAGES, type Stage } from "../../../engagement/hunts.js";
import type { State } from "../../../engagement/state.js";
import { defineAction, type Facts } from "../../action.js";
import { findingId, line } from "../../fields.js";

const stage = z.enum(STAGES);

function placeInOrder(state: State, id: string | undefined, stage: Stage): Facts {
  const hunt = state.hunts.get(id);
  const previous = [...(hunt?.stages.keys() ?? [])].at(-1) ?? "none";
  return { yields: hunt?.id, context: { stage, previous } };
}

export const startStage = defineAction({
  summary: "Start the next stage of the hunt that this call is part of, or take up the one that was interrupted.",
  input: z.strictObject({ stage }),

  facts: (state, { hunt, input }) => placeInOrder(state, hunt, input.stage),

  apply(state, entry) {
    const hunt = state.hunts.get(entry.hunt);
    if (hunt) hunt.running = entry.input.stage;
  },
});

export const endStage = defineAction({
  summary: "Record how a stage ended, and what it did not cover.",
  input: z.strictObject({
    stage,
    outcome: z.enum(STAGE_OUTCOMES),
    summary: line,
    gaps: z.array(line).max(1_000).default([]),
    unreviewed: z.array(findingId).max(1_000_000).default([]),
  }),

  facts: (state, { hunt, input }) => placeInOrder(state, hunt, input.stage),

  apply(state, entry) {
    const hunt = state.hunts.get(entry.hunt);
    if (!hunt) return;
    const { stage, ...result } = entry.input;
    hunt.stages.set(stage, result);
    hunt.running = null;
  },
});
