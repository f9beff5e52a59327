import { isReviewed, WAITING_REASONS, type Waiting, waitingOf } from "../engagement/attention.js";
import { VERDICTS, type Verdict } from "../engagement/judgements.js";
import { type ScanStatus, seriesOf, unrecorded } from "../engagement/scans.js";
import { SEVERITIES, type Severity } from "../engagement/severity.js";
import { standingOf } from "../engagement/standing.js";
import type { Pin, State } from "../engagement/state.js";
import { listFindings, type Moment } from "../gate/views/listing.js";

/** Where an engagement stands. */
export interface Status {
  readonly engagement: string;
  readonly closed: boolean;
  readonly entries: number;
  readonly denials: number;
  readonly pinned: (Pin & { readonly seq: number }) | undefined;
  readonly findings: {
    readonly total: number;
    /** Those that a handoff would include, and those that it would withhold. */
    readonly open: number;
    readonly withheld: number;
    /** Open, and no advocate, reproducer or person has judged them. */
    readonly unreviewed: number;
    readonly open_by_severity: Readonly<Record<Severity, number>>;
    readonly by_verdict: Readonly<Record<Verdict, number>>;
  };
  readonly waiting: {
    readonly total: number;
    readonly by_reason: Readonly<Record<Waiting["reason"], number>>;
    readonly findings: readonly ({ readonly id: string } & Waiting)[];
  };
  /** The latest import from each tool. */
  readonly scans: readonly ScanLine[];
}

interface ScanLine {
  readonly name: string;
  readonly tools: readonly string[];
  readonly time: string;
  readonly status: ScanStatus;
  readonly results: number;
  readonly unrecorded: number;
  /** It was imported under an earlier pin. */
  readonly stale: boolean;
}

export function statusOf(moment: Moment): Status {
  const { state, time } = moment;
  const all = listFindings(moment);
  const open = all.filter(({ withheld }) => !withheld);
  const unreviewed = open.filter(({ id }) => {
    const finding = state.findings.get(id);
    return finding && !isReviewed(standingOf(state, finding, time));
  });
  const waiting = [...state.findings.values()].flatMap((finding) => {
    const why = waitingOf(state, finding, time);
    return why ? [{ id: finding.id, ...why }] : [];
  });
  return {
    engagement: state.name,
    closed: state.closedAt !== null,
    entries: state.size,
    denials: state.denials,
    pinned: state.pins.at(-1),
    findings: {
      total: all.length,
      open: open.length,
      withheld: all.length - open.length,
      unreviewed: unreviewed.length,
      open_by_severity: tally(SEVERITIES.toReversed(), open, ({ severity }) => severity),
      by_verdict: tally(VERDICTS, all, ({ verdict }) => verdict),
    },
    waiting: {
      total: waiting.length,
      by_reason: tally(WAITING_REASONS, waiting, ({ reason }) => reason),
      findings: waiting,
    },
    scans: latestScans(state),
  };
}

function tally<Key extends string, Item>(
  keys: readonly Key[],
  items: readonly Item[],
  keyOf: (item: Item) => Key,
): Record<Key, number> {
  const counts = keys.map((key) => [key, items.filter((item) => keyOf(item) === key).length]);
  return Object.fromEntries(counts);
}

function latestScans({ scans, specifierHash }: State): ScanLine[] {
  const bySeries = new Map(scans.imports.map((scan) => [scan.runs.map(seriesOf).join() || scan.name, scan]));
  return Array.from(bySeries.values(), (scan) => ({
    name: scan.name,
    tools: [...new Set(scan.runs.map(({ tool }) => tool))],
    time: scan.time,
    status: scan.status,
    results: scan.results,
    unrecorded: unrecorded(scan),
    stale: scan.specifier_hash !== specifierHash,
  }));
}
