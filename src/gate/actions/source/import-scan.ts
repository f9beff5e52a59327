import * as z from "zod";
import { stampOf } from "../../../engagement/judgements.js";
import { absentFrom, markAbsent } from "../../../engagement/merging.js";
import type { ScanImport, ScanOptions, ScanSummary } from "../../../engagement/scans.js";
import type { State } from "../../../engagement/state.js";
import { FindgateError } from "../../../errors.js";
import { plural } from "../../../text.js";
import { defineAction } from "../../action.js";
import { InvalidRequest } from "../../errors.js";
import { line, sha256 } from "../../fields.js";
import type { Sarif } from "../../scans/parse-log.js";
import type { Claim, ScanAdvice } from "../../scans/read-results.js";
import { keyOf, scanOf, shelve } from "../../scans/shelf.js";

const MAX_PAGE = 2_000;

const importInput = z.strictObject({
  sarif: z
    .unknown()
    .refine((log) => typeof log === "string" || (typeof log === "object" && log !== null), "Expected a SARIF log")
    .describe("The SARIF 2.1.0 log, as an object or as text."),
  name: line.default("scan").describe("What to call it, such as its file name."),
  strip_prefixes: z
    .array(line)
    .max(20)
    .default([])
    .describe("Folders of the scanner's machine that stand for the tree."),
  category: line.optional().describe("Tells this scan from others by the same tool that look at other things."),
  incomplete: z
    .strictObject({ status: z.enum(["partial", "failed"]), reason: line })
    .optional()
    .describe("Say so if the scan did not cover everything. It then marks no finding absent."),
});

export interface ScanObservation extends ScanSummary {
  readonly advice: ScanAdvice;
}

function optionsOf({ strip_prefixes, category, incomplete }: ScanOptions): ScanOptions {
  return { strip_prefixes, category, incomplete };
}

export const importScan = defineAction({
  summary:
    "Keep a scanner's SARIF log as evidence. It stores no finding: take the requests that read_scan gives, submit each, then call finish_import.",
  input: importInput,
  permitFirst: true,

  record: ({ sarif: _, ...rest }) => rest,
  recorded: importInput.omit({ sarif: true }),

  async observe(request, world): Promise<ScanObservation> {
    const [pinned, { LoadedScan }] = await Promise.all([world.pinned(), import("../../scans/loaded-scan.js")]);
    const options = optionsOf(request);
    try {
      const log = { sarif: request.sarif as Sarif, name: request.name };
      const { scan, redacted } = await LoadedScan.load(log, pinned.tree, options, world.signal);
      const evidence = world.keepRedacted(redacted);
      await shelve(pinned, keyOf(evidence, options), Promise.resolve(scan));
      return { evidence, ...scan.summary, advice: scan.advice };
    } catch (error) {
      throw error instanceof FindgateError && error.kind === "input" ? new InvalidRequest(error.message) : error;
    }
  },

  facts: () => ({}),

  apply(state, entry) {
    const { input, observed } = entry;
    const terms = { name: input.name, options: optionsOf(input), specifier_hash: state.specifierHash };
    state.scans.add({ ...observed, ...stampOf(entry), ...terms, recorded: new Map() });
  },

  explain: ({ input, observed: { evidence, results, status } }) => [
    `Kept ${input.name} as evidence ${evidence}: a ${status} scan with ${plural(results, "result")}.`,
  ],

  reply: async ({ observed }): Promise<ScanObservation> => observed,
});

/** A `store_finding` request that is one result of a scan, word for word. */
export interface ResultRequest extends Claim {
  readonly action: "store_finding";
  readonly citations: readonly [{ type: "analyzer"; evidence: string; run: number; result: number }];
}

export const readScan = defineAction({
  summary: "The results of an imported scan, each as the store_finding request that records it. Submit them unchanged.",
  readOnly: true,
  input: z.strictObject({
    evidence: sha256,
    offset: z.int().min(0).default(0),
    limit: z.int().min(1).max(MAX_PAGE).default(50),
  }),

  facts(state, { input }) {
    scanNamed(state, input.evidence);
    return {};
  },

  async reply({ input: { evidence, offset, limit } }, world): Promise<{ total: number; requests: ResultRequest[] }> {
    const scan = await scanOf(evidence, world);
    const requests = Array.from(
      scan.results(offset, offset + limit),
      ({ claim, run, result }): ResultRequest => ({
        action: "store_finding",
        ...claim,
        citations: [{ type: "analyzer", evidence, run, result }],
      }),
    );
    return { total: scan.size, requests };
  },
});

export const finishImport = defineAction({
  summary:
    "End an import: earlier findings of the same tools that these scans no longer report are marked absent. That closes none.",
  input: z.strictObject({ scans: z.array(sha256).min(1).max(1_000).describe("Their evidence hashes.") }),

  facts(state, { input }) {
    for (const evidence of input.scans) scanNamed(state, evidence);
    return {};
  },

  apply(state, { input, seq }) {
    const scans = input.scans.map((evidence) => scanNamed(state, evidence));
    for (const finding of absentFrom(state, scans)) markAbsent(finding, seq);
  },

  async reply({ seq }, { state }): Promise<{ absent: string[] }> {
    return {
      absent: [...state.findings.values()].filter(({ scanner }) => scanner?.absentFrom === seq).map(({ id }) => id),
    };
  },
});

function scanNamed(state: State, evidence: string): ScanImport {
  const scan = state.withdrawn.has(evidence) ? undefined : state.scans.get(evidence);
  if (!scan) throw new InvalidRequest(`There is no imported scan with the hash ${evidence}. Call import_scan first.`);
  return scan;
}
