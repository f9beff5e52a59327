import * as z from "zod";
import { identityOf, modelNameOf } from "../../../engagement/hunts.js";
import { defineAction } from "../../action.js";
import { line } from "../../fields.js";

const chain = z.array(line).max(100).default([]);

export interface StartObservation {
  readonly warning?: string;
}

export const startHunt = defineAction({
  summary: "Start a hunt on the pinned tree. Asked within a hunt, it resumes that one.",
  input: z.strictObject({
    fix: z.boolean().default(false),
    generator: chain.describe("`PROVIDER:MODEL`, then its fallbacks."),
    advocate: chain,
    budget: z.strictObject({ tokens: z.int().positive(), steps: z.int().positive() }).optional(),
  }),

  async observe({ generator: [generator], advocate: [advocate] }): Promise<StartObservation> {
    const isSame = generator && advocate && identityOf(modelNameOf(generator)) === identityOf(modelNameOf(advocate));
    return isSame ? { warning: sameModelWarning(modelNameOf(advocate)) } : {};
  },

  facts(state, { hunt: id }) {
    const hunt = state.hunts.get(id);
    const resumable = hunt?.status !== "finished" && hunt?.specifierHash === state.specifierHash;
    return { yields: hunt?.id ?? state.hunts.nextId, context: { resumable } };
  },

  apply({ hunts, specifierHash }, { hunt: id, seq, observed }) {
    const resumed = hunts.get(id);
    if (resumed) resumed.status = "running";
    else hunts.start(specifierHash, seq);
    if (observed.warning) hunts.warnings.add(observed.warning);
  },

  explain: ({ decision, resource, observed }) =>
    decision === "allow" ? [`${resource} is running.`, ...(observed.warning ? [observed.warning] : [])] : [],
});

export const endHunt = defineAction({
  summary: "End the hunt that this call is part of. Unless its report stage has ended, it is cancelled and can resume.",
  input: z.strictObject({}),

  facts: ({ hunts }, { hunt }) => ({ yields: hunts.get(hunt)?.id }),

  apply(state, entry) {
    const hunt = state.hunts.get(entry.hunt);
    if (hunt) hunt.status = hunt.stages.has("report") ? "finished" : "cancelled";
  },
});

export function sameModelWarning(model: string): string {
  return `The advocate is the same model as the generator (${model}), and shares its blind spots.`;
}
