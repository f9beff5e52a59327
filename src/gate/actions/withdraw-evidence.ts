import * as z from "zod";
import { defineAction } from "../action.js";
import { InvalidRequest } from "../errors.js";
import { hasWords, prose, sha256 } from "../fields.js";

export const withdrawEvidence = defineAction({
  summary: "Remove an evidence file that a secret slipped into. Its hash stays on the record, as withdrawn.",
  input: z.strictObject({ evidence: sha256, reason: prose.default("") }),

  facts(state, { input: { evidence, reason } }) {
    if (!state.evidence.has(evidence)) throw new InvalidRequest(`No entry names the evidence ${evidence}.`);
    return {
      context: {
        has_reason: hasWords(reason),
        decides: state.bundles.has(evidence) || evidence === state.specifierHash,
      },
    };
  },

  apply(state, { input, seq }) {
    if (!state.withdrawn.has(input.evidence)) state.withdrawn.set(input.evidence, seq);
  },

  // The entry comes first, so a crash can leave the file behind but never an unexplained gap. Asking again removes it.
  async reply({ input }, world) {
    await world.gate.removeEvidence(input.evidence);
  },

  explain: ({ decision, input }) => (decision === "allow" ? [`The evidence ${input.evidence} is withdrawn.`] : []),
});
