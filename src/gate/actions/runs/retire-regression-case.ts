import * as z from "zod";
import { defineAction } from "../../action.js";
import { InvalidRequest } from "../../errors.js";
import { findingId, line, sha256 } from "../../fields.js";
import { findingNamed } from "../../steps/finding-facts.js";

export const retireRegressionCase = defineAction({
  summary: "As a person, release later patches from a regression case, because that behaviour is meant to change.",
  input: z.strictObject({ finding: findingId, case: sha256.describe("The case's `id`."), reason: line }),

  facts(state, { input }) {
    const finding = findingNamed(state, input.finding);
    if (!state.runs.of(finding.id).regressionCases.has(input.case)) {
      throw new InvalidRequest(`${finding.id} has no such regression case. \`findgate compare\` shows their ids.`);
    }
    return { finding };
  },

  apply(state, { input }) {
    state.runs.of(input.finding).regressionCases.delete(input.case);
  },

  explain: ({ decision, input }) => (decision === "allow" ? [`The case is retired: ${input.reason}`] : []),
});
