import type { Location } from "./finding.js";

/**
 * How a result sits in the pinned tree.
 * - `confirmed`: its snippet, or the hash of its file, shows that the scanner saw the pinned lines.
 * - `assumed`: the lines exist, and nothing speaks against them.
 * - `guessed`: as `assumed`, but only the file's bare name ties it to the tree.
 * - `differs`: the scanner saw other code, or may have.
 * - `file`: it names a pinned file but no line. It is put on line 1.
 * - `outside`: its file is not in the tree.
 * - `none`: it names no file.
 */
export type Placement = "confirmed" | "assumed" | "guessed" | "differs" | "file" | "outside" | "none";

export function isOnPinnedLines(placement: Placement): boolean {
  return placement === "confirmed" || placement === "assumed";
}

/** It names pinned lines, but may not be about them. */
export function isDoubted(placement: Placement): boolean {
  return placement === "differs" || placement === "guessed";
}

/** Which of the tree's files it means, if any, is not known. */
export function isUnplaced(placement: Placement): boolean {
  return placement === "outside" || placement === "guessed";
}

/**
 * The ways in which a later result can be the same as this one, strictest first.
 * - `exact`: every byte, at the same place.
 * - `detail`: all but GUIDs, line numbers and the scanner's root folder, at the same place.
 * - `core`: as `detail`, less fingerprints, properties and flows, on the same pinned lines.
 * - `loose`: the rule and the message less its line numbers, on the same pinned lines, once their file has changed.
 * - `floating`: for a file outside the tree, the rule, message and snippet, on any line.
 */
export const LIKENESSES = ["exact", "detail", "core", "loose", "floating"] as const;
export type Likeness = (typeof LIKENESSES)[number];

/** A digest for each likeness. One that another result of the same log shares is left out, since it tells nothing. */
export type Identity = { readonly [Kind in Likeness]?: string };

/** Which result of which stored log. */
export interface ResultRef {
  readonly evidence: string;
  readonly run: number;
  readonly result: number;
}

/** What the gate read from one result of a scan. */
export interface ScannerResult {
  readonly tool: string;
  readonly rule?: string | undefined;
  /** The key of the log that gave the severity. */
  readonly severity_from: string;
  readonly help_uri?: string | undefined;
  readonly placement: Placement;
  /** How many further places the result names. */
  readonly other_places?: number | undefined;
  /** It is suppressed in the source or the scanner's settings, with this justification. That withholds nothing. */
  readonly suppressed?: string | undefined;
  /** What was malformed about it. */
  readonly flaws?: readonly string[] | undefined;
  /** Its first code flow, as far as it lies in the tree. */
  readonly flow?: readonly (Location & { readonly note?: string | undefined })[] | undefined;
  readonly identity: Identity;
}

/** What a scanner's finding keeps of the scans that reported it. */
export interface ScannerRecord {
  /** As last reported. */
  result: ScannerResult;
  /** The tool and category of the run that last reported it. Only such a run can find it absent. */
  series: string;
  /** Who imported the scans that reported it, as long as that is one principal, known in one way. */
  soleImporter: string | null;
  /** The entry that last reported it. */
  reportedAt: number;
  /** Its file has changed since then. */
  fileChanged: boolean;
  /** The import that no longer reported it. This closes nothing. */
  absentFrom: number | null;
}
