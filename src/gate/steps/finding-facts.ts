import type { Finding } from "../../engagement/finding.js";
import { rankOf } from "../../engagement/severity.js";
import { standingOf } from "../../engagement/standing.js";
import type { State } from "../../engagement/state.js";
import type { Attributes } from "../action.js";
import { InvalidRequest } from "../errors.js";

export function noSuchFinding(state: State, id: string): string {
  const known = state.findings.size === 0 ? "None is stored yet" : `They run from F-1 to F-${state.findings.size}`;
  return `There is no finding ${JSON.stringify(id)}. ${known}.`;
}

export function findingNamed(state: State, id: string): Finding {
  const finding = state.findings.get(id);
  if (!finding) throw new InvalidRequest(noSuchFinding(state, id));
  return finding;
}

/** A finding as Cedar sees it: the entity `Finding` of the schema. */
export function attributesOf(state: State, finding: Finding, time: string): Attributes {
  const standing = standingOf(state, finding, time);
  return {
    severity: standing.severity,
    severity_rank: rankOf(standing.severity),
    cwes: finding.cwes,
    path: finding.location?.path ?? "",
    in_scope: finding.inScope,
    origin: finding.origin,
    snippet_differs: finding.snippetDiffers,
    has_taint_chain: standing.taintChains.length > 0,
    advocate: standing.advocacy?.verdict ?? "none",
    rebuttal_stands: standing.rebutted,
    upheld_by_person: standing.upheld,
    closing_review: standing.closingReview?.outcome ?? "none",
    closing_reviewers: standing.closingReviewers,
    poc: standing.poc ?? "none",
    verdict: standing.verdict,
  };
}

/** The facts about a list of finding ids. */
export function linkFacts(state: State, ids: readonly string[]): Attributes {
  return { findings: ids.length, unknown_findings: unknownFindings(state, ids).length };
}

/** A sentence for each id that names no finding. */
export function unknownFindings(state: State, ids: readonly string[]): string[] {
  return ids.filter((id) => !state.findings.has(id)).map((id) => noSuchFinding(state, id));
}
