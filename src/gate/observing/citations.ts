import * as z from "zod";
import { type CodeSpan, type Evidence, formatLocation, type Location, lastLineOf } from "../../engagement/finding.js";
import type { Placement } from "../../engagement/scanner-result.js";
import type { State } from "../../engagement/state.js";
import type { PinnedTree } from "../../source/tree.js";
import { id, quoteFields } from "../fields.js";
import type { ReadResult } from "../scans/read-results.js";
import { readingOf, resultOf } from "../scans/shelf.js";
import type { Pinned } from "./pinned.js";
import { locateQuote, type Unresolved } from "./quotes.js";
import type { World } from "./world.js";

const citation = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("code"), ...quoteFields }),
  z.strictObject({
    type: z.literal("analyzer"),
    evidence: id.describe("The hash of an imported scan."),
    run: z.int().min(0).describe("The position in the log's `runs`, from 0."),
    result: z.int().min(0).describe("The position in that run's `results`, from 0."),
  }),
  z.strictObject({ type: z.literal("hypothesis"), id }),
  z.strictObject({ type: z.literal("taint_chain"), id }),
]);

export const citations = z.array(citation).max(100).default([]);

export type Citation = z.output<typeof citation>;

/** What the gate saw of one citation. Null for one that the state alone settles. */
export type Sighting = CodeSpan | { readonly placement: Placement } | Unresolved | null;

/** The result that each citation names, if it names one. */
export type CitedResults = readonly (ReadResult | Unresolved | undefined)[];

export function readCitedResults(cited: readonly Citation[], world: World): Promise<CitedResults> {
  return Promise.all(cited.map((citation) => (citation.type === "analyzer" ? resultOf(citation, world) : undefined)));
}

/** What `readCitedResults` takes from the state. */
export function citationBasis(state: State, cited: readonly Citation[]): string {
  return cited.map((citation) => (citation.type === "analyzer" ? readingOf(state, citation.evidence) : "")).join("");
}

/** `finding` is what a cited result must have the location of. Without it, no such citation resolves. */
export function observeCitations(
  cited: readonly Citation[],
  { tree }: Pinned,
  finding?: { readonly location: Location | null; readonly results: CitedResults },
): Sighting[] {
  return cited.map((citation, index) => {
    if (citation.type === "code") return locateQuote(tree, citation);
    if (citation.type !== "analyzer") return null;
    const result = finding?.results[index];
    if (!result) return { problem: "only a finding can cite a scanner's result" };
    if ("problem" in result) return result;
    const { location } = result.claim;
    if (isAt(finding.location, location, tree)) return { placement: result.scanner.placement };
    return {
      problem: `that result ${location ? `is at ${formatLocation(location)}` : "has no location"}, unlike the finding`,
    };
  });
}

function isAt(claimed: Location | null, reported: Location | null, tree: PinnedTree): boolean {
  if (!claimed || !reported) return claimed === reported;
  return (
    (claimed.path === reported.path || tree.find(claimed.path)?.path === reported.path) &&
    claimed.start_line === reported.start_line &&
    (claimed.end_line ?? lastLineOf(reported)) === lastLineOf(reported)
  );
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
  if (citation.type === "code" || citation.type === "analyzer") {
    if (sighting !== null && "problem" in sighting) return sighting;
    if (citation.type === "code" && sighting && "bytes" in sighting)
      return { type: "code", ...sighting, quote: citation.quote };
    if (citation.type === "analyzer" && sighting && state.scans.get(citation.evidence)) return citation;
    return { problem: "it was not looked up" };
  }
  const tracked = citation.type === "hypothesis" ? state.hypotheses : state.taintChains;
  if (tracked.get(citation.id)) return citation;
  return { problem: `the journal tracks no ${citation.type.replace("_", " ")} ${JSON.stringify(citation.id)}` };
}
