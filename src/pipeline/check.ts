// What a change would do to the engagement, worked out without the private key and without writing.
import { isClosed, waitingOf } from "../engagement/attention.js";
import type { Finding } from "../engagement/finding.js";
import { rankOf, type Severity } from "../engagement/severity.js";
import { standingOf } from "../engagement/standing.js";
import type { State } from "../engagement/state.js";
import type { Casebook } from "../gate/casebook.js";
import { Rehearsal } from "../gate/steps/rehearsal.js";
import { type Change, changeOf } from "./diff.js";
import { type ImportedScan, importScans, type ScanInput } from "./import.js";
import { repin } from "./repin.js";

export interface CheckOptions {
  readonly failOn: Severity;
  /** A scan that finished with errors does not fail the check. */
  readonly allowPartial?: boolean | undefined;
}

/** A new finding has no id yet. */
export interface Regression extends Omit<Change, "id"> {
  readonly id: string | null;
  readonly rule?: string | undefined;
  /** It is in scope, and at least as severe as `failOn`. */
  readonly fails: boolean;
}

export interface Check {
  readonly ok: boolean;
  readonly new: Regression[];
  readonly reopened: Regression[];
  /** How many results are findings that the journal has. */
  readonly known: number;
  /** Why the scans do not show that there is nothing else. Each fails the check. */
  readonly problems: string[];
  /** Tools that were imported before and are not among these scans. */
  readonly other_tools: string[];
  readonly scans: readonly ImportedScan[];
}

/** Rehearses a repin and an import. The casebook is good only for closing afterwards. */
export async function checkScans(
  casebook: Casebook,
  inputs: readonly ScanInput[],
  options: CheckOptions,
): Promise<Check> {
  const rehearsal = new Rehearsal(casebook);
  const { state } = rehearsal;
  const journaled = state.size;
  const earlierTools = toolsOf(state.scans.imports);

  const repinned = await repin(rehearsal, rehearsal.as(holderOf(state, "operator")));
  const { scans, merged, denials } = await importScans(rehearsal.as(holderOf(state, "static_hunter")), inputs);
  const problems = [
    ...(repinned?.decision === "deny" ? [`The tree could not be pinned. ${repinned.message}`] : []),
    ...denials,
    ...scans
      .filter(({ status }) => status === "failed" || (status === "partial" && !options.allowPartial))
      .map(({ name, status, problems }) => `${name} is a ${status} scan. ${problems.join(" ")}`),
    ...scans
      .filter(({ status, runs }) => status === "complete" && runs.some(({ conclusive }) => !conclusive))
      .map(({ name }) => `${name} is a scan of another commit than the one that is checked out. Scan again.`),
  ];

  const { time } = await rehearsal.moment();
  const found: Pick<Check, "new" | "reopened"> = { new: [], reopened: [] };
  for (const finding of state.findings.values()) {
    const standing = standingOf(state, finding, time);
    const isNew = finding.stored.seq >= journaled;
    const reason = isNew || isClosed(standing) ? undefined : whyReopened(state, finding, time, journaled);
    if (!isNew && reason === undefined) continue;
    found[isNew ? "new" : "reopened"].push({
      ...changeOf(finding, standing.severity, reason),
      id: isNew ? null : finding.id,
      rule: finding.scanner?.result.rule,
      fails: finding.inScope && rankOf(standing.severity) >= rankOf(options.failOn),
    });
  }

  const ok = problems.length === 0 && ![...found.new, ...found.reopened].some(({ fails }) => fails);
  const given = toolsOf(scans);
  return {
    ok,
    ...found,
    known: merged,
    problems,
    other_tools: earlierTools.filter((tool) => !given.includes(tool)),
    scans,
  };
}

/** A finding that reopened only because its code went away is no regression. */
function whyReopened(state: State, finding: Finding, time: string, journaled: number): string | undefined {
  const { scanner, lost, notes } = finding;
  const isReported = scanner !== null && scanner.reportedAt >= journaled;
  if (!isReported && (lost === "gone" || scanner?.absentFrom)) return undefined;
  const waiting = waitingOf(state, finding, time);
  if (waiting?.reason === "reopened") return waiting.message;
  return notes.find(({ kind, seq }) => kind === "reported_again" && seq >= journaled)?.text;
}

/** Whoever could do it for real. */
function holderOf({ principals }: State, role: string): string {
  const holders = [...principals.values()].filter(({ roles }) => roles.includes(role));
  return (holders.find(({ kind }) => kind === "person") ?? holders[0])?.name ?? role;
}

function toolsOf(scans: readonly Pick<ImportedScan, "runs">[]): string[] {
  return [...new Set(scans.flatMap(({ runs }) => runs.map(({ tool }) => tool)))];
}
