import * as z from "zod";
import { stampOf } from "../../engagement/judgements.js";
import { defineAction } from "../action.js";
import { prose } from "../fields.js";
import { citations, observeCitations, resolveCitations } from "../observing/citations.js";

export const trackHypothesis = defineAction({
  summary: "Track an idea that is worth following. A finding can then cite it by the id in `resource`.",
  input: z.strictObject({ statement: prose.trim().min(1), citations }),

  async observe({ citations }, world) {
    const pinned = await world.pinned();
    world.noteQuotes(pinned, citations);
    return { citations: observeCitations(citations, pinned) };
  },

  facts(state, { input, observed }) {
    const { problems } = resolveCitations(state, input.citations, observed.citations);
    return {
      yields: `H-${state.hypotheses.size + 1}`,
      context: { citations: input.citations.length, unresolved_citations: problems.length },
    };
  },

  apply(state, entry) {
    const { input, observed, resource: id } = entry;
    const { envelope } = resolveCitations(state, input.citations, observed.citations);
    state.hypotheses.set(id, { id, statement: input.statement, evidence: envelope, ...stampOf(entry) });
  },

  explain({ decision, resource, input, observed }, state) {
    if (decision === "allow") return [`Tracked as ${resource}.`];
    return resolveCitations(state, input.citations, observed.citations).problems;
  },
});
