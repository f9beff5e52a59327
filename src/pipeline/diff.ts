// What happened to the findings between two points of the journal.
import { isClosed, waitingOf } from "../engagement/attention.js";
import type { Finding, Location } from "../engagement/finding.js";
import type { Severity } from "../engagement/severity.js";
import { standingOf } from "../engagement/standing.js";
import type { State } from "../engagement/state.js";
import { FindgateError } from "../errors.js";
import type { Gate } from "../gate/gate.js";
import { fold, openingState } from "../gate/steps/fold.js";
import type { Entry } from "../journal/entry.js";

export interface Change {
  readonly id: string;
  readonly title: string;
  readonly severity: Severity;
  readonly location: Location | null;
  readonly reason?: string | undefined;
}

export interface Diff {
  /** The two points, each as the last entry that it includes. */
  readonly from: number;
  readonly to: number;
  readonly new: Change[];
  readonly reopened: Change[];
  /** A later scan no longer reports them. */
  readonly absent: Change[];
  /** A fix proof passed. */
  readonly fixed: Change[];
  /** Rebutted, or closed by a person. */
  readonly closed: Change[];
}

/** An entry's `seq`, a date or time, a commit that was pinned, or "handoff" for the last one. */
export type Point = string | number;

/** By default from just before the latest repin, or from the start if there was none, until now. */
export async function diffOf(gate: Gate, from?: Point, to?: Point): Promise<Diff> {
  const now = await gate.current();
  const first = from === undefined ? Math.max(0, now.pinnedAt - 1) : await seqOf(gate, String(from));
  const last = to === undefined ? now.size - 1 : await seqOf(gate, String(to));
  if (first > last)
    throw badPoint(`The first point (entry ${first}) comes after the second (entry ${last}). Swap them.`);

  let past = openingState(await gate.casebook.entry(0));
  let closedBefore = new Set<string>();
  for await (const entry of gate.casebook.journal.entries(0)) {
    fold(past, entry);
    if (entry.seq === first) closedBefore = closedIn(past);
    if (entry.seq === (to === undefined ? first : last)) break;
  }
  if (to === undefined) past = now;
  const time = to === undefined ? now.timeAt(gate.casebook.now()) : past.time;
  return { from: first, to: last, ...changesSince(past, time, first, closedBefore) };
}

function closedIn(state: State): Set<string> {
  const closed = [...state.findings.values()].filter((finding) => isClosed(standingOf(state, finding, state.time)));
  return new Set(closed.map(({ id }) => id));
}

function changesSince(
  state: State,
  time: string,
  since: number,
  closedBefore: ReadonlySet<string>,
): Omit<Diff, "from" | "to"> {
  const changes: Omit<Diff, "from" | "to"> = { new: [], reopened: [], absent: [], fixed: [], closed: [] };
  for (const finding of state.findings.values()) {
    const standing = standingOf(state, finding, time);
    const change = (reason?: string): Change => changeOf(finding, standing.severity, reason);
    const wasClosed = closedBefore.has(finding.id);
    const closedMeanwhile = finding.notes.some(({ kind, seq }) => kind === "reopened" && seq > since);

    if (finding.stored.seq > since) changes.new.push(change());
    if ((finding.scanner?.absentFrom ?? since) > since) changes.absent.push(change());
    if ((finding.fix?.seq ?? since) > since) changes.fixed.push(change());
    if (isClosed(standing)) {
      if (!wasClosed) changes.closed.push(change(standing.closingReview?.outcome ?? "rebutted"));
    } else if (wasClosed || closedMeanwhile) {
      const overturned = standing.upheld ? "A person reopened or confirmed it." : "Its rebuttal was overturned.";
      changes.reopened.push(change(waitingOf(state, finding, time)?.message ?? overturned));
    }
  }
  return changes;
}

export function changeOf({ id, title, location }: Finding, severity: Severity, reason?: string): Change {
  return { id, title, severity, location, reason };
}

async function seqOf(gate: Gate, point: string): Promise<number> {
  const { pins, size } = gate.casebook.state;
  const pin = point.length >= 7 ? pins.findLastIndex(({ commit }) => commit?.startsWith(point)) : -1;
  if (pin !== -1) return (pins[pin + 1]?.seq ?? size) - 1;
  if (/^\d+$/.test(point) && Number(point) < size) return Number(point);
  if (point === "handoff") {
    const seq = await lastEntry(gate, ({ action, decision }) => action === "issue_seed" && decision === "allow");
    if (seq === undefined) throw badPoint("There has been no handoff yet. Name another point.");
    return seq;
  }
  if (/^\d{4}-\d\d-\d\d(?:T.*)?$/.test(point) && !Number.isNaN(Date.parse(point))) {
    return (await lastEntry(gate, ({ time }) => Date.parse(time) <= Date.parse(point))) ?? 0;
  }
  throw badPoint(
    `${JSON.stringify(point)} is no point of this journal. Give an entry from 0 to ${size - 1}, a date such as 2030-12-31, a pinned commit, or "handoff".`,
  );
}

async function lastEntry(gate: Gate, matches: (entry: Entry) => boolean): Promise<number | undefined> {
  let seq: number | undefined;
  for await (const entry of gate.casebook.journal.entries(0)) if (matches(entry)) seq = entry.seq;
  return seq;
}

function badPoint(message: string): FindgateError {
  return new FindgateError("input", "unknown-point", message);
}
