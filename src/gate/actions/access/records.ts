import * as z from "zod";
import type { Entry } from "../../../journal/entry.js";
import { defineAction } from "../../action.js";
import { findingId, line } from "../../fields.js";
import { findingNamed } from "../../steps/finding-facts.js";
import { numberOf } from "./findings.js";
import { pageFields, pageOf } from "./paging.js";
import { pathMatcher, pathPattern } from "./patterns.js";

export const listTaintChains = defineAction({
  summary: "List the recorded paths from untrusted input to a dangerous call. A finding can cite one by its id.",
  readOnly: true,
  input: z.strictObject({
    finding: findingId.optional().describe("Only those that end at this finding."),
    path: pathPattern.optional(),
    ...pageFields(20, 200),
  }),

  facts(state, { input }) {
    if (input.finding !== undefined) findingNamed(state, input.finding);
    return {};
  },

  async reply(_entry, { state }, input) {
    const { taintChains, specifierHash } = state;
    const inPath = pathMatcher(input.path);
    const chains =
      input.finding === undefined
        ? taintChains.under(specifierHash)
        : taintChains.endingAt(findingNamed(state, input.finding), specifierHash);
    const matching = chains.filter(({ hops }) => hops.some(({ path }) => inPath(path)));
    const [page, found] = pageOf(matching, input, numberOf);
    return { ...page, taint_chains: structuredClone(found.map(({ id, weakness, hops }) => ({ id, weakness, hops }))) };
  },
});

export const recallKnowledge = defineAction({
  summary: "Recall the knowledge triples of this engagement and of the others in its workspace, newest first.",
  readOnly: true,
  input: z.strictObject({
    query: line.optional().describe("Words that a triple must all hold."),
    other_engagements: z.boolean().default(true),
    ...pageFields(50, 500),
  }),

  facts: (_state, { input }) => ({ context: { other_engagements: input.other_engagements } }),

  async reply(_entry, { state, gate }, input) {
    const { recalled, recallOthers } = await import("../../views/recall.js");
    const others = input.other_engagements ? await recallOthers(gate) : undefined;
    const words = input.query?.toLowerCase().split(/\s+/) ?? [];
    const matching = [...state.triples.map((triple) => recalled(state.name, triple)), ...(others?.triples ?? [])]
      .filter(({ subject, predicate, object }) => {
        const text = `${subject} ${predicate} ${object}`.toLowerCase();
        return words.every((word) => text.includes(word));
      })
      .sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
    const [page, triples] = pageOf(matching, input);
    return { ...page, triples: structuredClone(triples), gaps: others?.gaps ?? [] };
  },
});

export const readJournal = defineAction({
  summary: "Read the journal's entries from a `seq` on, up to the entry of this very request.",
  readOnly: true,
  input: z.strictObject({ from: z.int().min(0).default(0), limit: z.int().min(0).max(1_000).default(20) }),
  facts: () => ({}),

  async reply({ seq, input: { from, limit } }, world) {
    const end = Math.min(from + limit, seq);
    const entries: Entry[] = [];
    for (let next = from; next < end; next += 1) entries.push(await world.gate.entry(next));
    return { entries, next: end < seq ? end : null };
  },
});
