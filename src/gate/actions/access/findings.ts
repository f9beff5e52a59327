import * as z from "zod";
import type { Finding } from "../../../engagement/finding.js";
import { ADVOCATE_VERDICTS, POC_STATUSES, VERDICTS } from "../../../engagement/judgements.js";
import { defineAction } from "../../action.js";
import { findingId, line, severity } from "../../fields.js";
import type { World } from "../../observing/world.js";
import { findingNamed } from "../../steps/finding-facts.js";
import { type FindingSummary, type Moment, summarize, withheldBy } from "../../views/listing.js";
import { isSelected } from "../../views/selection.js";
import { forEachPolitely, pageFields, pageOf } from "./paging.js";
import { pathMatcher, pathPattern } from "./patterns.js";

const filterFields = {
  severity: z.array(severity).max(10).optional(),
  verdict: z.array(z.enum(VERDICTS)).max(10).optional(),
  advocate: z.enum(["none", ...ADVOCATE_VERDICTS]).optional(),
  poc: z.enum(["none", ...POC_STATUSES]).optional(),
  withheld: z.boolean().optional(),
  cwe: line.optional().describe("Such as CWE-89."),
  path: pathPattern.optional(),
  tool: line.optional().describe("The scanner that reported it."),
  rule: line.optional().describe("The scanner's rule."),
  recommendation: line.optional().describe("How the advocate's recommendation begins."),
  waiting: z.boolean().optional().describe("It waits for a person."),
  title: line.optional().describe("Text that the title holds."),
};

export const listFindings = defineAction({
  summary: "List findings in the order of their ids, with totals by severity and verdict. Every filter must hold.",
  readOnly: true,
  input: z.strictObject({ ...filterFields, ...pageFields(50, 1_000) }),
  facts: () => ({}),

  async reply({ time }, world, input) {
    const moment = await momentOf(world, time);
    const { state } = moment;
    const isWithheld = (finding: Finding): boolean => withheldBy(moment, finding).length > 0;
    const passes = filterOf(input);
    const matching: FindingSummary[] = [];
    const totals = { by_severity: {} as Record<string, number>, by_verdict: {} as Record<string, number> };

    await forEachPolitely(state.findings.values(), (finding) => {
      if (!isSelected(moment, finding, input)) return;
      // Cedar is asked about every finding only if the filter needs that.
      const summary = summarize(state, finding, time, input.withheld !== undefined && isWithheld(finding));
      if (!passes(summary)) return;
      matching.push(summary);
      totals.by_severity[summary.severity] = (totals.by_severity[summary.severity] ?? 0) + 1;
      totals.by_verdict[summary.verdict] = (totals.by_verdict[summary.verdict] ?? 0) + 1;
    });

    const [page, summaries] = pageOf(matching, input, numberOf);
    const findings = summaries.map((summary) => ({
      ...summary,
      withheld: isWithheld(findingNamed(state, summary.id)),
    }));
    return { ...page, ...totals, findings: structuredClone(findings) };
  },
});

function filterOf(filter: z.output<z.ZodObject<typeof filterFields>>): (finding: FindingSummary) => boolean {
  const inPath = pathMatcher(filter.path);
  const title = filter.title?.toLowerCase();
  return (finding) =>
    (filter.severity?.includes(finding.severity) ?? true) &&
    (filter.verdict?.includes(finding.verdict) ?? true) &&
    (filter.advocate === undefined || filter.advocate === (finding.advocate ?? "none")) &&
    (filter.poc === undefined || filter.poc === (finding.poc ?? "none")) &&
    (filter.withheld === undefined || filter.withheld === finding.withheld) &&
    (filter.cwe === undefined || finding.cwes.includes(filter.cwe)) &&
    (filter.path === undefined || (finding.location !== null && inPath(finding.location.path))) &&
    (title === undefined || finding.title.toLowerCase().includes(title));
}

export const showFinding = defineAction({
  summary: "Show a finding with its code, evidence, taint chains, judgements and whole history, denials included.",
  readOnly: true,
  input: z.strictObject({ finding: findingId }),

  // The finding is not the entry's resource, so that reading it does not add to its history.
  facts(state, { input }) {
    findingNamed(state, input.finding);
    return {};
  },

  reply: async ({ time, input }, world) => world.detail(await momentOf(world, time), input.finding),
});

export async function momentOf(world: World, time: string): Promise<Moment> {
  return { policies: await world.gate.policies(), state: world.state, time };
}

/** 12 for F-12. */
export function numberOf({ id }: { readonly id: string }): number {
  return Number(id.slice(id.indexOf("-") + 1));
}
