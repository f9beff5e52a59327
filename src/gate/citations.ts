import * as z from "zod";
import type { CodeSpan, Evidence } from "../engagement/finding.js";
import type { State } from "../engagement/state.js";
import { id, quoteFields } from "./fields.js";
import type { Pinned } from "./pinned.js";
import { locateQuote, type Unresolved } from "./quotes.js";

const citation = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("code"), ...quoteFields }),
  z.strictObject({ type: z.literal("hypothesis"), id }),
  z.strictObject({ type: z.literal("taint_chain"), id }),
]);

export const citations = z.array(citation).max(100).default([]);

export type Citation = z.output<typeof citation>;

/** What the gate saw of one citation. Null for one that the state alone settles. */
export type Sighting = CodeSpan | Unresolved | null;

export function observeCitations(cited: readonly Citation[], { tree }: Pinned): Sighting[] {
  return cited.map((citation) => (citation.type === "code" ? locateQuote(tree, citation) : null));
}

/** The evidence envelope, and a sentence for each citation that is not in it. */
export function resolveCitations(
  state: State,
  cited: readonly Citation[],
  sightings: readonly Sighting[],
): { envelope: Evidence[]; problems: string[] } {
  const envelope: Evidence[] = [];
  const problems: string[] = [];
  for (const [index, citation] of cited.entries()) {
    const resolved = resolve(state, citation, sightings[index] ?? null);
    if ("problem" in resolved) problems.push(`Citation ${index + 1}: ${resolved.problem}.`);
    else envelope.push(resolved);
  }
  return { envelope, problems };
}

function resolve(state: State, citation: Citation, sighting: Sighting): Evidence | Unresolved {
  if (citation.type === "code") {
    if (sighting === null) return { problem: "it was not looked up" };
    return "problem" in sighting ? sighting : { type: "code", ...sighting, quote: citation.quote };
  }
  const tracked = citation.type === "hypothesis" ? state.hypotheses : state.taintChains;
  if (tracked.get(citation.id)) return citation;
  return { problem: `the journal tracks no ${citation.type.replace("_", " ")} ${JSON.stringify(citation.id)}` };
}
