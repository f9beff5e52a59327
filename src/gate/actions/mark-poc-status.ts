import * as z from "zod";
import { POC_STATUSES, stampOf } from "../../engagement/judgements.js";
import { defineAction } from "../action.js";
import { findingId, id } from "../fields.js";
import { findingNamed } from "../finding-facts.js";

export const markPocStatus = defineAction({
  summary: "Record whether a finding was reproduced. `reproduced` and `refuted` need a run that the gate made.",
  input: z.strictObject({ finding: findingId, status: z.enum(POC_STATUSES), run: id.optional() }),

  facts: (state, { input }) => ({
    finding: findingNamed(state, input.finding),
    context: { status: input.status, run_outcome: "none" },
  }),

  apply(state, entry) {
    const { finding, status, run } = entry.input;
    findingNamed(state, finding).poc = { status, run, tree: state.tree, ...stampOf(entry) };
  },

  explain: ({ decision, input }) => (decision === "allow" ? [`${input.finding} is marked ${input.status}.`] : []),
});
