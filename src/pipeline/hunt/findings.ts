// Findings as the model stages choose and present them.
import { type Finding, formatLocation } from "../../engagement/finding.js";
import { rankOf } from "../../engagement/severity.js";
import { type Standing, standingOf } from "../../engagement/standing.js";
import { truncate } from "../../text.js";
import type { StageContext } from "./context.js";
import type { Task } from "./crew.js";

export const NO_MODEL = "no model is configured";

export function standingNow({ gate: { casebook } }: StageContext, finding: Finding): Standing {
  const { state } = casebook;
  return standingOf(state, state.findings.get(finding.id) ?? finding, state.timeAt(casebook.now()));
}

/** Those that are neither rebutted nor closed: the most severe first, and among equals those with a taint chain. */
export function openFindings(context: StageContext): Finding[] {
  const urgency = ({ severity, taintChains }: Standing): number => rankOf(severity) * 2 + Math.sign(taintChains.length);
  return [...context.gate.casebook.state.findings.values()]
    .map((finding) => ({ finding, standing: standingNow(context, finding) }))
    .filter(({ standing }) => !standing.rebutted && !standing.closingReview)
    .sort((a, b) => urgency(b.standing) - urgency(a.standing))
    .map(({ finding }) => finding);
}

/** A line for each finding. */
export function outline(context: StageContext, findings: readonly Finding[]): string {
  const lines = findings.map((finding) => {
    const { severity, verdict } = standingNow(context, finding);
    const place = finding.location ? formatLocation(finding.location) : "no location";
    return [finding.id, severity, verdict, place, ...finding.cwes, truncate(finding.title, 120)].join(" | ");
  });
  return lines.join("\n") || "None.";
}

/** Work on one finding, which is due for as long as its standing says so. */
export function findingTask(context: StageContext, finding: Finding, isDue: (standing: Standing) => boolean): Task {
  const { id } = finding;
  return {
    name: id,
    findings: [id],
    material: async (read) => [`The finding is ${id}.`, await read("show_finding", { finding: id })],
    isDue: () => isDue(standingNow(context, finding)),
  };
}
