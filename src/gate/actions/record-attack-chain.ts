import * as z from "zod";
import { stampOf } from "../../engagement/judgements.js";
import { defineAction } from "../action.js";
import { findingIds, line, prose } from "../fields.js";
import { linkFacts, unknownFindings } from "../steps/finding-facts.js";

export const recordAttackChain = defineAction({
  summary: "Link stored findings, in the order in which an attacker would use them, into one attack chain.",
  input: z.strictObject({ title: line, description: prose.optional(), findings: findingIds }),

  facts: (state, { input }) => ({
    yields: `A-${state.attackChains.length + 1}`,
    context: linkFacts(state, input.findings),
  }),

  apply(state, entry) {
    const { title, description, findings } = entry.input;
    state.attackChains.push({ id: entry.resource, title, description, findings, ...stampOf(entry) });
  },

  explain: ({ decision, resource, input }, state) =>
    decision === "allow" ? [`Recorded as ${resource}.`] : unknownFindings(state, input.findings),
});
