// What findgate understands of a SARIF log, with the differences between tools taken out.

export type Severity = "info" | "low" | "medium" | "high" | "critical";

/** `partial`: the tool finished but reported errors, so what it left out proves nothing. */
export type ScanStatus = "complete" | "partial" | "failed";

export interface Scan {
  readonly runs: readonly ScanRun[];
  /** The worst status of any run. A log without runs has failed. */
  readonly status: ScanStatus;
  /** Why the scan is not complete, in sentences that name the tool. */
  readonly problems: readonly string[];
}

export interface ScanRun {
  /** The position in the log's `runs`. */
  readonly index: number;
  readonly tool: string;
  readonly toolVersion: string | undefined;
  /** What tells this analysis from others by the same tool: `automationDetails.id` up to its last slash. */
  readonly category: string | undefined;
  readonly status: ScanStatus;
  readonly problems: readonly string[];
  /** The commits that were scanned, where the log tells. */
  readonly commits: readonly string[];
  /** One for each item of the run's `results`, in order, however malformed. */
  readonly results: readonly ScanResult[];
}

export interface ScanResult {
  /** The position in the run's `results`. */
  readonly index: number;
  readonly rule: string | undefined;
  /** One line, never empty. */
  readonly title: string;
  /** Plain text, with arguments filled in and links flattened. Never empty. */
  readonly message: string;
  readonly helpUri: string | undefined;
  readonly severity: Severity;
  /** The key that gave the severity: `security-severity`, a vendor's key, `level`, `kind` or `default`. */
  readonly severityFrom: string;
  /** Like `CWE-89`, in ascending order. */
  readonly cwes: readonly string[];
  /** The first is the primary one. Locations that name a file come before those that do not. */
  readonly locations: readonly ScanLocation[];
  /** Each is one thread of a code flow, from source to sink. */
  readonly flows: readonly (readonly ScanLocation[])[];
  /** Sorted `[name, value]` pairs, GUIDs included. Tools repeat them across results, so they never prove sameness. */
  readonly fingerprints: readonly (readonly [string, string])[];
  /** The result reports no problem: its kind is `pass` or `notApplicable`, or its baseline state is `absent`. */
  readonly skipped: boolean;
  /** Set if a suppression is in force: there is one, and none is rejected or under review. It is "" or the reason given. */
  readonly suppressed: string | undefined;
  /** What was malformed, in sentences. Empty for a sound result. */
  readonly flaws: readonly string[];
  /** The result as it stands in the log. */
  readonly raw: unknown;
}

export interface ScanLocation {
  /** One object for each file of a run, so it can serve as a key. */
  readonly file: ScanFile | undefined;
  readonly region: Region | undefined;
  /** The lines around the region. Some tools give a snippet only here. */
  readonly context: Region | undefined;
  /** A function, package or other name, where the tool gives one. */
  readonly logical: string | undefined;
  readonly message: string | undefined;
}

export interface ScanFile {
  /** `other` is a URI that names no file, such as `https://…` or `pkg:npm/…`. */
  readonly kind: "relative" | "absolute" | "other";
  /** Joined to its bases and decoded, with forward slashes: `src/a b.js`, `/ci/a.js`, `C:/ci/a.js`; or the URI. */
  readonly path: string;
  /** The same without percent-decoding, for tools that do not encode. */
  readonly literalPath: string;
  /** The part of `path` that came from `originalUriBaseIds`, or the empty string. */
  readonly base: string;
  /** The file's SHA-256 when it was scanned, where the log tells. */
  readonly sha256: string | undefined;
}

/** Lines and columns count from 1, offsets from 0. A region may have offsets only: see `linesOf`. */
export interface Region {
  readonly startLine: number | undefined;
  /** Set whenever `startLine` is, and never before it. */
  readonly endLine: number | undefined;
  readonly startColumn: number | undefined;
  readonly endColumn: number | undefined;
  readonly charOffset: number | undefined;
  readonly charLength: number | undefined;
  readonly byteOffset: number | undefined;
  readonly byteLength: number | undefined;
  readonly snippet: string | undefined;
}
