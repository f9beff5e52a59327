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

export const MARKS = {
  no_location: "It has no location.",
  no_line: "The scanner names a file but no line.",
  outside_tree: "Its file is not in the pinned tree.",
  snippet_differs: "The scanner saw other code than the pinned lines hold, or may have.",
  several_locations: "The scanner names further places, which a proof at the first would not cover.",
  code_gone: "Its code is no longer in the pinned tree; the location is where it was.",
  code_ambiguous: "Its code cannot be told from look-alikes in the pinned tree; the location is where it was.",
  suppressed: "It is suppressed in the source, which withholds nothing.",
  malformed: "The scanner's result was malformed.",
  absent: "The latest scan no longer reports it, which closes nothing.",
};

/** Something that a reader should know about where a finding stands. No mark withholds it. */
export interface Mark {
  readonly code: keyof typeof MARKS;
  readonly message: string;
}

export function marksOf({ location, lost, scanner, snippetDiffers }: Finding): Mark[] {
  const result = scanner?.result;
  const holds: Record<Mark["code"], boolean> = {
    no_location: location === null,
    no_line: result?.placement === "file",
    outside_tree: result?.placement === "outside",
    snippet_differs: snippetDiffers,
    several_locations: result?.other_places !== undefined,
    code_gone: lost === "gone",
    code_ambiguous: lost === "ambiguous",
    suppressed: result?.suppressed !== undefined,
    malformed: result?.flaws !== undefined,
    absent: (scanner?.absentFrom ?? null) !== null,
  };
  return (Object.keys(MARKS) as Mark["code"][])
    .filter((code) => holds[code])
    .map((code) => ({ code, message: MARKS[code] }));
}

const HARMLESS_MARKS: readonly Mark["code"][] = ["suppressed", "malformed", "absent"];

/** Why a proof about the pinned lines at its location would not be a proof about this finding. */
export function whyUnprovable(finding: Finding): Mark | undefined {
  return marksOf(finding).find(({ code }) => !HARMLESS_MARKS.includes(code));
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
