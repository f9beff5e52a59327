// Which finding a scanner's result is, and what a later scan changes about it.
import { addNote, type Finding, type Location } from "./finding.js";
import { LAPSES } from "./judgements.js";
import { isAt } from "./result-index.js";
import {
  isDoubted,
  isOnPinnedLines,
  isUnplaced,
  LIKENESSES,
  type Likeness,
  type ResultRef,
  type ScannerResult,
} from "./scanner-result.js";
import { type ScanImport, seriesOf, unrecorded } from "./scans.js";
import { rankOf, type Severity } from "./severity.js";
import type { State } from "./state.js";

/** One result of one scan, placed in the pinned tree. */
export interface ReportedResult {
  readonly ref: ResultRef;
  readonly result: ScannerResult;
  readonly severity: Severity;
  readonly location: Location | null;
  readonly anchor: string | undefined;
  readonly inScope: boolean;
}

/** The scanner's finding that a result repeats. Whenever two could be meant, it is none of them. */
export function findingFor(state: State, report: ReportedResult): Finding | undefined {
  // A result about other code than the pinned lines must not hide behind the triage of those lines.
  const onPinnedLines = isOnPinnedLines(report.result.placement) ? alike(state, report, true) : undefined;
  return onPinnedLines ?? alike(state, report, false) ?? recalled(state, report);
}

function alike(state: State, { result, location }: ReportedResult, onPinnedLines: boolean): Finding | undefined {
  const fits = ({ scanner }: Finding, kind: Likeness): boolean =>
    scanner !== null &&
    isOnPinnedLines(scanner.result.placement) === onPinnedLines &&
    (kind !== "loose" || scanner.fileChanged);

  for (const kind of LIKENESSES) {
    const digest = result.identity[kind];
    if (digest === undefined) continue;
    const [only, rival] = state.scans.index.find(state.findings, kind, digest, location).filter((it) => fits(it, kind));
    if (only && !rival) return only;
  }
  return undefined;
}

/** A log that is imported again adds nothing, wherever its findings have moved since. */
function recalled(state: State, { ref, result, location }: ReportedResult): Finding | undefined {
  const earlier = state.scans.recall(ref);
  const finding = earlier && state.findings.get(earlier.finding);
  if (!finding?.scanner) return undefined;
  if (isAt(finding, location)) return finding;
  const isOtherFile = result.placement !== "outside" && earlier?.path !== location?.path;
  if (isUnplaced(finding.scanner.result.placement)) {
    return !isOtherFile || isOwnFinding(finding, state.scans.get(ref.evidence)) ? finding : undefined;
  }
  // Unless the result is true of the tree as it is now, or is now taken to be about another of its files.
  return result.placement === "confirmed" || isOtherFile ? undefined : finding;
}

/** An importer may correct the root that it read a log with. If others rely on the finding, that could hide it from them. */
function isOwnFinding({ scanner }: Finding, scan: ScanImport | undefined): boolean {
  return scan !== undefined && scanner?.soleImporter === importerOf(scan);
}

function importerOf({ principal, via }: ScanImport): string {
  return `${via} ${principal}`;
}

/** Notes that a scan reported a finding, for the first time or again. Nothing here can close or lower it. */
export function recordReport(state: State, finding: Finding, report: ReportedResult, seq: number): void {
  const { scanner } = finding;
  const scan = state.scans.get(report.ref.evidence);
  const run = scan?.runs[report.ref.run];
  if (!scanner || !scan || !run) return;
  if (scanner.absentFrom !== null)
    finding.notes.push({ seq, kind: "reported_again", text: "A scan reports it again." });
  if (rankOf(report.severity) > rankOf(finding.severity)) raise(finding, report.severity, seq);

  if (isUpToDate(finding, report, scan)) {
    const isNews = state.scans.recall(report.ref) === undefined || report.result.placement === "confirmed";
    if (isNews) reopenIfRemediated(state, finding, seq);
    finding.location = report.location;
    finding.anchor = report.anchor ?? null;
    finding.inScope = report.inScope;
    finding.snippetDiffers = isDoubted(report.result.placement);
    scanner.result = report.result;
    scanner.fileChanged = false;
  }
  scanner.soleImporter = finding.stored.seq === seq || isOwnFinding(finding, scan) ? importerOf(scan) : null;
  scanner.series = seriesOf(run);
  scanner.absentFrom = null;
  scanner.reportedAt = seq;
  state.scans.record(report.ref, { finding: finding.id, path: report.location?.path });
  state.scans.index.add(finding);
}

/** A risk was accepted at the severity that it had. A false positive is false at any. */
function raise(finding: Finding, severity: Severity, seq: number): void {
  const review = finding.reviews.findLast(({ outcome }) => outcome !== "regraded");
  const text = `A scan raises its severity from ${finding.severity} to ${severity}.`;
  finding.severity = severity;
  if (review?.outcome === "accepted_risk" && !review.lapsed) {
    review.lapsed = "raised";
    finding.notes.push({ seq, kind: "reopened", text: `It was closed as accepted_risk. ${text}` });
  } else finding.notes.push({ seq, kind: "changed", text });
}

/** Whether a report should replace what is known of the finding's place. An old log that comes again should not. */
function isUpToDate(
  finding: Finding,
  { ref, result: { placement }, location }: ReportedResult,
  scan: ScanImport,
): boolean {
  const before = finding.scanner?.result.placement ?? placement;
  if (before === "outside" && (placement === "outside" || placement === "confirmed")) return true;
  if (isUnplaced(before) && isOnPinnedLines(placement) && isOwnFinding(finding, scan)) return true;
  if (!isAt(finding, location)) return false;
  if (isOnPinnedLines(before)) return isOnPinnedLines(placement);
  // Doubt about what the scanner saw ends with a repin, or when its own log is confirmed. Another log cannot end it.
  const isOwnLog = finding.evidence.some((cited) => cited.type === "analyzer" && cited.evidence === ref.evidence);
  return (
    !isOnPinnedLines(placement) || finding.scanner?.fileChanged === true || (isOwnLog && placement === "confirmed")
  );
}

function reopenIfRemediated(state: State, finding: Finding, seq: number): void {
  const review = finding.reviews.findLast(({ outcome }) => outcome !== "regraded");
  if (review?.outcome !== "remediated" || review.lapsed) return;
  if (state.pins.findLast((pin) => pin.seq < review.seq)?.tree === state.tree) return;
  review.lapsed = "still_reported";
  finding.notes.push({ seq, kind: "reopened", text: `It was closed as remediated, but ${LAPSES.still_reported}.` });
}

/**
 * The findings that these imports, taken together, no longer report. A series with a run that failed, was partial or
 * saw another tree, or whose results were not all recorded, says nothing.
 */
export function absentFrom(state: State, scans: readonly ScanImport[]): Finding[] {
  const isSound = (scan: ScanImport): boolean => unrecorded(scan) === 0 && scan.specifier_hash === state.specifierHash;
  const runs = scans.flatMap((scan) =>
    scan.runs.map((run) => ({ series: seriesOf(run), sound: run.conclusive && isSound(scan) })),
  );
  const conclusive = new Set(runs.map(({ series }) => series));
  for (const { series, sound } of runs) if (!sound) conclusive.delete(series);
  const began = scans.reduce((earliest, { seq }) => Math.min(earliest, seq), Number.POSITIVE_INFINITY);

  return [...state.findings.values()].filter(
    ({ scanner }) => scanner?.absentFrom === null && conclusive.has(scanner.series) && scanner.reportedAt < began,
  );
}

export function markAbsent(finding: Finding, seq: number): void {
  if (!finding.scanner) return;
  finding.scanner.absentFrom = seq;
  const text = `The latest scan by ${finding.scanner.result.tool} no longer reports it. That does not close it.`;
  addNote(finding, { seq, kind: "absent", text });
}
