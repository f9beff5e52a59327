import type { Advocacy, Fix, Poc, Review, Stamp, Verification } from "./judgements.js";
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
  | { readonly type: "hypothesis" | "taint_chain"; readonly id: string };

/** What was recorded about a finding. What follows from it at a given time is its `Standing`. */
export interface Finding {
  readonly id: string;
  readonly stored: Stamp;
  readonly origin: "agent" | "scanner";
  readonly title: string;
  readonly description: string | undefined;
  /** As stored. A review can regrade it: see `Standing.severity`. */
  readonly severity: Severity;
  readonly cwes: readonly string[];
  location: Location | null;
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
