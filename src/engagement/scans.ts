import type { Stamp } from "./judgements.js";
import { ResultIndex } from "./result-index.js";
import type { ResultRef } from "./scanner-result.js";

export type ScanStatus = "complete" | "partial" | "failed";

/** One run of a tool, as the gate read it. */
export interface RunSummary {
  readonly tool: string;
  readonly version?: string | undefined;
  readonly category?: string | undefined;
  /** The commit that was scanned, where the log names one that is not the pinned one. */
  readonly other_commit?: string | undefined;
  /** The run finished, and nothing says that it saw another tree: what it leaves out can be called absent. */
  readonly conclusive: boolean;
}

export interface ScanSummary {
  /** The hash of the redacted log. */
  readonly evidence: string;
  readonly status: ScanStatus;
  /** Why it is not complete. */
  readonly problems: readonly string[];
  readonly runs: readonly RunSummary[];
  readonly results: number;
  /** How many results report no problem. The four counts after it add up to the rest. */
  readonly skipped: number;
  readonly matching: number;
  readonly differing: number;
  readonly outside: number;
  readonly unlocated: number;
  readonly suppressed: number;
}

/** How an importer asks for a log to be read. */
export interface ScanOptions {
  readonly strip_prefixes: readonly string[];
  readonly category?: string | undefined;
  /** The importer knows that the scan was less than complete, whatever the log says. */
  readonly incomplete?: { readonly status: "partial" | "failed"; readonly reason: string } | undefined;
}

export interface ScanImport extends Stamp, ScanSummary {
  readonly name: string;
  readonly options: ScanOptions;
  readonly specifier_hash: string;
  /** What each result became in this import. */
  readonly recorded: Map<string, Recorded>;
}

export interface Recorded {
  readonly finding: string;
  /** The file that the result was taken to be about. */
  readonly path: string | undefined;
}

/** Runs of one series look at the same things, so a later one can find a result of an earlier one absent. */
export function seriesOf({ tool, category }: RunSummary): string {
  return JSON.stringify([tool, category ?? ""]);
}

/** Each with its version, where the log gives one. */
export function toolsOf({ runs }: Pick<ScanSummary, "runs">): string[] {
  return [...new Set(runs.map(({ tool, version }) => (version ? `${tool} ${version}` : tool)))];
}

/** How many results of an import are not in the record: they were denied, or the import was cut short. */
export function unrecorded(scan: ScanImport): number {
  return scan.results - scan.skipped - scan.recorded.size;
}

export class Scans {
  /** Every import, in order. */
  readonly imports: ScanImport[] = [];
  /** How many results were recorded, in all imports together. */
  sightings = 0;
  readonly index = new ResultIndex();
  readonly #byEvidence = new Map<string, ScanImport[]>();

  add(scan: ScanImport): void {
    this.imports.push(scan);
    this.#byEvidence.set(scan.evidence, [...(this.#byEvidence.get(scan.evidence) ?? []), scan]);
  }

  /** The latest import of a log. */
  get(evidence: string): ScanImport | undefined {
    return this.#byEvidence.get(evidence)?.at(-1);
  }

  /** The latest import of each log. */
  get latest(): ScanImport[] {
    return this.imports.filter((scan) => this.get(scan.evidence) === scan);
  }

  record(ref: ResultRef, recorded: Recorded): void {
    this.get(ref.evidence)?.recorded.set(keyOf(ref), recorded);
    this.sightings += 1;
  }

  /** What this very result last became. */
  recall(ref: ResultRef): Recorded | undefined {
    const key = keyOf(ref);
    return this.#byEvidence
      .get(ref.evidence)
      ?.findLast(({ recorded }) => recorded.has(key))
      ?.recorded.get(key);
  }
}

function keyOf({ run, result }: ResultRef): string {
  return `${run} ${result}`;
}
