import type { Finding, Location } from "../../engagement/finding.js";
import type { AdvocateVerdict, PocStatus, Verdict } from "../../engagement/judgements.js";
import type { Principal } from "../../engagement/principals.js";
import type { Severity } from "../../engagement/severity.js";
import { standingOf } from "../../engagement/standing.js";
import type { State } from "../../engagement/state.js";
import type { PolicySet } from "../../policy/policy-set.js";
import { matcherOf } from "../../source/threat-model.js";
import { questionOf } from "../steps/judge.js";
import { isSelected, type Selection } from "./selection.js";

export interface FindingSummary {
  readonly id: string;
  readonly title: string;
  readonly severity: Severity;
  readonly cwes: readonly string[];
  readonly location: Location | null;
  readonly advocate: AdvocateVerdict | null;
  readonly poc: PocStatus | null;
  readonly verdict: Verdict;
  /** A policy would keep it out of a handoff made now. */
  readonly withheld: boolean;
}

export interface FindingFilter extends Selection {
  readonly severity?: readonly Severity[] | undefined;
  readonly verdict?: readonly Verdict[] | undefined;
  /** A file, a folder or a glob. */
  readonly path?: string | undefined;
  readonly cwe?: string | undefined;
  readonly withheld?: boolean | undefined;
}

/** The state, with the policies and the time to judge it by. */
export interface Moment {
  readonly state: State;
  readonly policies: PolicySet;
  readonly time: string;
}

const REPORTER: Principal = { name: "reporter", kind: "agent", roles: ["reporter"] };

/** The `forbid` rules that would withhold a finding. Only the policies know, so they are asked, off the record. */
export function withheldBy({ state, policies, time }: Moment, finding: Finding): string[] {
  const asked = {
    principal: REPORTER.name,
    via: "claimed",
    action: "emit_to_seed",
    input: {},
    observed: null,
    time,
  } as const;
  const question = questionOf(state, state.principals.get(REPORTER.name) ?? REPORTER, asked, { finding });
  return policies
    .decide(policies.project(question))
    .reasons.filter((id) => policies.rules.get(id)?.effect === "forbid");
}

export function summarize(state: State, finding: Finding, time: string, withheld: boolean): FindingSummary {
  const { id, title, cwes, location } = finding;
  const { severity, advocacy, poc, verdict } = standingOf(state, finding, time);
  return { id, title, severity, cwes, location, advocate: advocacy?.verdict ?? null, poc, verdict, withheld };
}

export function listFindings(moment: Moment, filter: FindingFilter = {}): FindingSummary[] {
  const { state, time } = moment;
  const inPath = filter.path === undefined ? undefined : matcherOf([filter.path]);
  return [...state.findings.values()]
    .filter(({ cwes }) => filter.cwe === undefined || cwes.includes(filter.cwe))
    .filter(({ location }) => !inPath || (location !== null && inPath(location.path)))
    .filter((finding) => isSelected(moment, finding, filter))
    .map((finding) => summarize(state, finding, time, withheldBy(moment, finding).length > 0))
    .filter(({ severity }) => filter.severity?.includes(severity) ?? true)
    .filter(({ verdict }) => filter.verdict?.includes(verdict) ?? true)
    .filter(({ withheld }) => withheld === (filter.withheld ?? withheld));
}
