// Putting scanners' output through the gate. It needs only an actor, so it works the same against a remote gate.
import type { ScanOptions } from "../engagement/scans.js";
import type { ScanObservation } from "../gate/actions/source/import-scan.js";
import type { Actor } from "../gate/actor.js";
import type { Answer } from "../gate/answer.js";
import type { Sarif } from "../gate/scans/parse-log.js";

export interface ScanInput {
  /** What the journal calls it, such as its file name. */
  readonly name: string;
  /** The log as bytes, text or a parsed value; or a function that reads it when its turn comes. */
  readonly sarif: Sarif | (() => Promise<Sarif>);
  /** Folders of the scanner's machine that stand for the root of the tree. */
  readonly stripPrefixes?: readonly string[] | undefined;
  /** Tells this scan from others by the same tool that look at other things. */
  readonly category?: string | undefined;
  /** The scan did not cover everything, whatever the log says. */
  readonly incomplete?: ScanOptions["incomplete"];
}

/** `stored`, `merged`, `skipped` and `denied` add up to `results`. */
export interface ImportCounts {
  results: number;
  stored: number;
  merged: number;
  skipped: number;
  denied: number;
}

export interface ImportedScan extends ScanObservation, ImportCounts {
  readonly name: string;
  results: number;
  skipped: number;
}

export interface ImportSummary extends ImportCounts {
  readonly scans: readonly ImportedScan[];
  /** The findings that these scans newly leave out. They stay as open as they were. */
  readonly absent: readonly string[];
  /** What the gate said, once for each different denial. A log that it refused is in none of the counts. */
  readonly denials: readonly string[];
}

export type Importer = Pick<Actor, "importScan" | "readScan" | "finishImport" | "submit">;

/** Few enough that preparing them keeps no other caller waiting. */
const PAGE = 500;
const MAX_DENIALS = 20;

export async function importScans(
  actor: Importer,
  inputs: readonly ScanInput[],
  onProgress?: (name: string, done: number, total: number) => void,
): Promise<ImportSummary> {
  const scans: ImportedScan[] = [];
  const denials = new Set<string>();
  const resultOf = <Result>(answer: Answer<Result>): Result | undefined => {
    if (answer.decision === "deny" && denials.size < MAX_DENIALS) denials.add(answer.message);
    return answer.result;
  };

  async function store(name: string, kept: ScanObservation): Promise<ImportedScan> {
    const total = kept.results - kept.skipped;
    const scan = { name, ...kept, stored: 0, merged: 0, denied: total };
    for (let offset = 0; offset < total; offset += PAGE) {
      onProgress?.(name, offset, total);
      const page = resultOf(await actor.readScan({ evidence: kept.evidence, offset, limit: PAGE }));
      for (const answer of await Promise.all((page?.requests ?? []).map((request) => actor.submit(request)))) {
        const outcome = resultOf(answer) as { merged: boolean } | undefined;
        if (answer.decision === "deny") continue;
        scan.denied -= 1;
        scan[outcome?.merged ? "merged" : "stored"] += 1;
      }
    }
    return scan;
  }

  for (const input of inputs) {
    const kept = resultOf(await keep(actor, input));
    if (kept) scans.push(await store(input.name, kept));
  }
  // A log that was refused might have reported what the others leave out.
  const isWhole = scans.length > 0 && scans.length === inputs.length;
  const finished = isWhole
    ? resultOf(await actor.finishImport({ scans: scans.map(({ evidence }) => evidence) }))
    : undefined;
  return { ...totalOf(scans), scans, absent: finished?.absent ?? [], denials: [...denials] };
}

async function keep(actor: Importer, input: ScanInput): Promise<Answer<ScanObservation>> {
  const { name, sarif, stripPrefixes = [], category, incomplete } = input;
  const log: Sarif = typeof sarif === "function" ? await sarif() : sarif;
  return actor.importScan({ sarif: log, name, strip_prefixes: [...stripPrefixes], category, incomplete });
}

function totalOf(scans: readonly ImportCounts[]): ImportCounts {
  const sum = (key: keyof ImportCounts): number => scans.reduce((total, scan) => total + scan[key], 0);
  return {
    results: sum("results"),
    stored: sum("stored"),
    merged: sum("merged"),
    skipped: sum("skipped"),
    denied: sum("denied"),
  };
}
