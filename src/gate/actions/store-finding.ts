import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Finding, Location } from "../../engagement/finding.js";
import { stampOf } from "../../engagement/judgements.js";
import { findingFor, type ReportedResult, recordReport } from "../../engagement/merging.js";
import { isDoubted, type Placement, type ScannerResult } from "../../engagement/scanner-result.js";
import { rankOf } from "../../engagement/severity.js";
import type { State } from "../../engagement/state.js";
import { anchorOf } from "../../source/anchor.js";
import { defineAction } from "../action.js";
import { line, place, prose, severity } from "../fields.js";
import {
  type CitedResults,
  citationBasis,
  citations,
  observeCitations,
  readCitedResults,
  resolveCitations,
  type Sighting,
} from "../observing/citations.js";
import type { Pinned } from "../observing/pinned.js";
import { fileAt } from "../observing/quotes.js";
import type { Claim } from "../scans/read-results.js";
import { isInScope } from "../scans/scope.js";
import { isSecretFinding, REDACTED, withoutLiteralsOf } from "../secrets/redact.js";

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

type Input = z.output<typeof input>;

export interface Observed {
  /** With the path as the manifest spells it. */
  readonly location: Location | null;
  readonly location_problem?: string;
  readonly in_scope: boolean;
  readonly anchor?: string | undefined;
  readonly citations: readonly Sighting[];
  /** Present only if the request is, word for word, the result that it cites. */
  readonly scanner?: ScannerResult;
}

export const storeFinding = defineAction({
  summary: "Store a finding. It needs at least one citation, and the gate checks every one.",
  input,

  // Where the finding is that a secret stands in the code, the quote is that secret, whatever it looks like.
  record(request) {
    if (!isSecretFinding(request)) return request;
    const masked = request.citations.map((cited) => (cited.type === "code" ? { ...cited, quote: REDACTED } : cited));
    const hide = withoutLiteralsOf(request.citations.flatMap((cited) => (cited.type === "code" ? cited.quote : [])));
    const { title, description } = request;
    return { ...request, title: hide(title), description: description && hide(description), citations: masked };
  },

  basis: (state, request) => citationBasis(state, request.citations),

  async observe(request, world): Promise<Observed> {
    const pinned = await world.pinned();
    const results = await readCitedResults(request.citations, world);
    return pinned.tree.atOnce(() => {
      world.noteQuotes(pinned, request.citations);
      return lookUp(request, results, pinned);
    });
  },

  facts(state, { input, observed }) {
    const { envelope, problems } = resolveCitations(state, input.citations, observed.citations);
    const report = reportOf(input, observed);
    return {
      yields: (report && findingFor(state, report)?.id) ?? state.nextFindingId,
      candidate: {
        severity: input.severity,
        severity_rank: rankOf(input.severity),
        cwes: input.cwes,
        path: observed.location?.path ?? "",
        in_scope: observed.in_scope,
        origin: report ? "scanner" : "agent",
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
    const { input, observed, resource: id, seq } = entry;
    const report = reportOf(input, observed);
    const finding: Finding = state.findings.get(id) ?? {
      id,
      stored: stampOf(entry),
      origin: report ? "scanner" : "agent",
      title: input.title,
      description: input.description,
      severity: input.severity,
      cwes: input.cwes,
      location: observed.location,
      anchor: observed.anchor ?? null,
      lost: null,
      scanner: report
        ? {
            result: report.result,
            series: "",
            soleImporter: null,
            reportedAt: seq,
            fileChanged: false,
            absentFrom: null,
          }
        : null,
      inScope: observed.in_scope,
      citesOutside: !report && placementsOf(observed.citations).includes("outside"),
      snippetDiffers: placementsOf(observed.citations).some(isDoubted),
      evidence: resolveCitations(state, input.citations, observed.citations).envelope,
      advocacy: null,
      poc: null,
      fix: null,
      verification: null,
      reviews: [],
      history: [],
      notes: [],
    };
    state.findings.set(id, finding);
    if (report) recordReport(state, finding, report, seq);
  },

  explain({ decision, resource, seq, input, observed }, state) {
    if (decision === "allow") {
      return [isNew(state, resource, seq) ? `Stored as ${resource}.` : `Known already as ${resource}.`];
    }
    const { problems } = resolveCitations(state, input.citations, observed.citations);
    return observed.location_problem ? [`Location: ${observed.location_problem}.`, ...problems] : problems;
  },

  /** A scanner's result may be one that is known already. */
  async reply({ resource, seq, observed }, { state }) {
    return observed.scanner && { merged: !isNew(state, resource, seq) };
  },
});

function lookUp(request: Input, results: CitedResults, pinned: Pinned): Observed {
  const location = request.location ?? null;
  const sightings = observeCitations(request.citations, pinned, { location, results });

  const [only] = results;
  if (only && !("problem" in only) && results.length === 1 && isVerbatim(request, only.claim)) {
    const { scanner, anchor } = only;
    return { location, in_scope: isInScope(pinned, location), anchor, citations: sightings, scanner };
  }
  if (!location) return { location, in_scope: true, citations: sightings };

  const file = fileAt(pinned.tree, location);
  if ("problem" in file) {
    if (placementsOf(sightings).length > 0) return { location, in_scope: true, citations: sightings };
    return { location: null, location_problem: file.problem, in_scope: false, citations: sightings };
  }
  const spelt = { ...location, path: file.path };
  return {
    location: spelt,
    in_scope: pinned.inScope(file.path),
    anchor: anchorOf(file, location),
    citations: sightings,
  };
}

function isNew(state: State, id: string, seq: number): boolean {
  return state.findings.get(id)?.stored.seq === seq;
}

function isVerbatim({ title, severity, description, cwes, location }: Input, claim: Claim): boolean {
  return isDeepStrictEqual({ title, severity, description, cwes, location: location ?? null }, claim);
}

function placementsOf(sightings: readonly Sighting[]): Placement[] {
  return sightings.flatMap((sighting) => (sighting && "placement" in sighting ? sighting.placement : []));
}

function reportOf({ citations: [cited], severity }: Input, observed: Observed): ReportedResult | undefined {
  if (!observed.scanner || cited?.type !== "analyzer") return undefined;
  const { scanner: result, location, anchor, in_scope: inScope } = observed;
  return { ref: cited, result, severity, location, anchor, inScope };
}
