import type { Advocacy, Fix, Poc, Review, Stamp, Verification } from "./judgements.js";
import type { ResultRef, ScannerRecord } from "./scanner-result.js";
import type { Severity } from "./severity.js";

/** Lines of a file, counted from 1. The path is relative to the tree. */
export interface Location {
  readonly path: string;
  readonly start_line: number;
  readonly end_line?: number | undefined;
}

/** A quote that the gate found, recorded so that it resolves again without its text. */
export interface CodeSpan extends Location {
  /** Of the whole file. */
  readonly sha256: string;
  /** The offset of the first byte, and of the one after the last. */
  readonly bytes: readonly [number, number];
}

/** One item of a finding's evidence envelope: a citation that resolved. */
export type Evidence =
  | ({ readonly type: "code"; readonly quote: string } & CodeSpan)
  | ({ readonly type: "analyzer" } & ResultRef)
  | { readonly type: "hypothesis" | "taint_chain"; readonly id: string };

/** What an entry did to a finding in passing, such as a repin that moved it. */
export interface Note {
  readonly seq: number;
  readonly kind: "moved" | "changed" | "lost" | "reopened" | "proved_again" | "absent" | "reported_again";
  readonly text: string;
}

/** What was recorded about a finding. What follows from it at a given time is its `Standing`. */
export interface Finding {
  readonly id: string;
  readonly stored: Stamp;
  readonly origin: "agent" | "scanner";
  readonly title: string;
  readonly description: string | undefined;
  /** As stored, or as a later scan raised it. A review can regrade it: see `Standing.severity`. */
  severity: Severity;
  readonly cwes: readonly string[];
  location: Location | null;
  /** Finds its lines again in a later revision. Null if it does not stand on pinned lines. */
  anchor: string | null;
  /** A repin could not tell where its code went, so `location` is where it was in an earlier revision. */
  lost: "gone" | "ambiguous" | null;
  /** Set if, and only if, its origin is a scanner. */
  readonly scanner: ScannerRecord | null;
  inScope: boolean;
  /** An agent took its location from a scanner's result that lies outside the tree. */
  readonly citesOutside: boolean;
  /** A scanner saw other code at the location than the pinned lines hold. */
  snippetDiffers: boolean;
  readonly evidence: Evidence[];
  advocacy: Advocacy | null;
  poc: Poc | null;
  fix: Fix | null;
  verification: Verification | null;
  readonly reviews: Review[];
  /** The `seq` of every entry about this finding, denied ones too. */
  readonly history: number[];
  readonly notes: Note[];
}

export function addNote(finding: Finding, note: Note): void {
  finding.notes.push(note);
  if (finding.history.at(-1) !== note.seq) finding.history.push(note.seq);
}

export function lastLineOf(location: Location): number {
  return location.end_line ?? location.start_line;
}

export function overlaps(a: Location, b: Location): boolean {
  return a.path === b.path && a.start_line <= lastLineOf(b) && b.start_line <= lastLineOf(a);
}

/** `src/app.js:12` or `src/app.js:12-14`. */
export function formatLocation(location: Location): string {
  const { path, start_line } = location;
  return lastLineOf(location) === start_line ? `${path}:${start_line}` : `${path}:${start_line}-${location.end_line}`;
}
