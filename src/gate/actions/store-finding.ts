import * as z from "zod";
import type { Location } from "../../engagement/finding.js";
import { stampOf } from "../../engagement/judgements.js";
import { rankOf } from "../../engagement/severity.js";
import { defineAction } from "../action.js";
import { citations, observeCitations, resolveCitations, type Sighting } from "../citations.js";
import { line, place, prose, severity } from "../fields.js";
import { fileAt } from "../quotes.js";
import { isSecretFinding, REDACTED } from "../secrets/redact.js";

const cwe = z.string().regex(/^CWE-[1-9]\d{0,5}$/, 'Expected a CWE such as "CWE-89"');

const input = z.strictObject({
  title: line,
  severity,
  description: prose.optional(),
  cwes: z.array(cwe).max(100).default([]),
  location: place.nullish().describe("Where the fault takes effect, such as the call that runs the query."),
  citations,
  specifier_hash: z
    .string()
    .max(200)
    .optional()
    .describe("The threat model it was found under; by default the pinned one."),
});

export interface Observed {
  /** With the path as the manifest spells it. */
  readonly location: Location | null;
  readonly location_problem?: string;
  readonly in_scope: boolean;
  readonly citations: readonly Sighting[];
}

export const storeFinding = defineAction({
  summary: "Store a finding. It needs at least one citation, and the gate checks every one.",
  input,

  // Where the finding is that a secret stands in the code, the quote is that secret, whatever it looks like.
  record(request) {
    if (!isSecretFinding(request)) return request;
    const masked = request.citations.map((cited) => (cited.type === "code" ? { ...cited, quote: REDACTED } : cited));
    return { ...request, citations: masked };
  },

  async observe({ location, citations }, world): Promise<Observed> {
    const pinned = await world.pinned();
    const sightings = observeCitations(citations, pinned);
    if (!location) return { location: null, in_scope: true, citations: sightings };

    const file = fileAt(pinned.tree, location);
    if ("problem" in file)
      return { location: null, location_problem: file.problem, in_scope: false, citations: sightings };
    return { location: { ...location, path: file.path }, in_scope: pinned.inScope(file.path), citations: sightings };
  },

  facts(state, { input, observed }) {
    const { envelope, problems } = resolveCitations(state, input.citations, observed.citations);
    return {
      yields: state.nextFindingId,
      candidate: {
        severity: input.severity,
        severity_rank: rankOf(input.severity),
        cwes: input.cwes,
        path: observed.location?.path ?? "",
        in_scope: observed.in_scope,
        origin: "agent",
      },
      context: {
        citations: input.citations.length,
        unresolved_citations: problems.length,
        evidence_items: envelope.length,
        location_resolves: observed.location_problem === undefined,
        specifier_is_pinned: (input.specifier_hash ?? state.specifierHash) === state.specifierHash,
      },
    };
  },

  apply(state, entry) {
    const { input, observed, resource: id } = entry;
    state.findings.set(id, {
      id,
      stored: stampOf(entry),
      origin: "agent",
      title: input.title,
      description: input.description,
      severity: input.severity,
      cwes: input.cwes,
      location: observed.location,
      inScope: observed.in_scope,
      snippetDiffers: false,
      evidence: resolveCitations(state, input.citations, observed.citations).envelope,
      advocacy: null,
      poc: null,
      fix: null,
      verification: null,
      reviews: [],
      history: [],
    });
  },

  explain({ decision, resource, input, observed }, state) {
    if (decision === "allow") return [`Stored as ${resource}.`];
    const { problems } = resolveCitations(state, input.citations, observed.citations);
    return observed.location_problem ? [`Location: ${observed.location_problem}.`, ...problems] : problems;
  },
});
