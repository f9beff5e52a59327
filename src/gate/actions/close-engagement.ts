import * as z from "zod";
import { defineAction } from "../action.js";
import { prose } from "../fields.js";

export const closeEngagement = defineAction({
  summary: "End the engagement. It can still be read, reported and verified.",
  input: z.strictObject({ reason: prose.optional() }),
  facts: () => ({}),

  apply(state, { seq }) {
    state.closedAt ??= seq;
  },

  explain: ({ decision }) => (decision === "allow" ? ["The engagement is closed."] : []),
});
