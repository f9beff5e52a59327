import * as z from "zod";
import { stampOf } from "../../engagement/judgements.js";
import { defineAction } from "../action.js";
import { findingIds, line } from "../fields.js";
import { linkFacts, unknownFindings } from "../steps/finding-facts.js";

export const writeKnowledgeTriple = defineAction({
  summary: "Write down something that stored findings taught, for later engagements to recall.",
  input: z.strictObject({
    subject: line,
    predicate: line,
    object: line,
    confidence: z.number().min(0).max(1),
    findings: findingIds.describe("The findings that it rests on."),
  }),

  facts: (state, { input }) => ({ yields: `K-${state.triples.length + 1}`, context: linkFacts(state, input.findings) }),

  apply(state, entry) {
    state.triples.push({ id: entry.resource, ...entry.input, ...stampOf(entry) });
  },

  explain: ({ decision, resource, input }, state) =>
    decision === "allow" ? [`Recorded as ${resource}.`] : unknownFindings(state, input.findings),
});
