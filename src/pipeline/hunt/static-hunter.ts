import type { StageResult } from "../../engagement/hunts.js";
import { unrecorded } from "../../engagement/scans.js";
import { hiddenPaths } from "../../gate/evidence/workbench.js";
import { groupBy } from "../../maps.js";
import { TREE } from "../../sandbox/view.js";
import { plural } from "../../text.js";
import { importScans } from "../import.js";
import { filesFor } from "../scanners/copy.js";
import { runScanner } from "../scanners/run.js";
import type { Scanner } from "../scanners/scanner.js";
import { scannersOf } from "../scanners/table.js";
import { firstFew } from "../words.js";
import { ran, type StageContext, skipped } from "./context.js";
import { languageOf } from "./languages.js";

/** A scan that was imported by hand may have used other rules, so a hunt's does not mark its results absent. */
const CATEGORY = "hunt";
/** So many findings in one file are seldom about code that somebody wrote there. */
const CROWD = 100;

interface Scanned {
  /** Absent if the scanner did not run. */
  readonly summary?: string;
  readonly gaps: readonly string[];
  /** The scan failed or left files out. The handoff says so from the scan's own record. */
  readonly incomplete?: boolean;
}

/** Runs each scanner that the tree calls for, and imports what it wrote. */
export async function staticHunter(context: StageContext): Promise<StageResult> {
  const { tree, model, inScope } = context.pinned;
  const paths = tree.paths.filter(inScope);
  const chosen = scannersOf(model.scanners)
    .map((scanner) => ({ scanner, files: filesFor(scanner, tree, paths) }))
    .filter(({ files }) => files.length > 0);

  const scans: Scanned[] = [];
  for (const { scanner, files } of chosen) {
    scans.push(importedEarlier(context, scanner) ?? (await scanAndImport(context, scanner, files)));
  }

  warnOfCrowding(context);

  const covered = new Set(chosen.flatMap(({ files }) => files));
  const gaps = [...scans.flatMap((scan) => scan.gaps), ...languageGaps(paths.filter((path) => !covered.has(path)))];
  const summaries = scans.flatMap(({ summary }) => summary ?? []);
  if (summaries.length > 0) {
    const result = ran(summaries.join(", "), gaps);
    return scans.some(({ incomplete }) => incomplete) ? { ...result, outcome: "partial" } : result;
  }
  return { ...skipped(chosen.length > 0 ? "no scanner could run" : "no scanner is for these files"), gaps };
}

async function scanAndImport(context: StageContext, scanner: Scanner, files: readonly string[]): Promise<Scanned> {
  const { gate, caller, pinned, signal, onProgress, onEvent } = context;
  const { name } = scanner;
  onProgress(`Running ${name} on ${plural(files.length, "file")}…`);
  const startedAt = performance.now();
  const target = { tree: pinned.tree, hidden: hiddenPaths(gate.casebook.workspace), signal };
  const { status, problems, log } = await runScanner(scanner, files, target);
  onEvent({ type: "scanner_ended", scanner: name, status, milliseconds: Math.round(performance.now() - startedAt) });
  if (!log) return { gaps: problems };

  const { results, denials } = await importScans(
    gate.actor(caller, signal),
    [{ name, sarif: log, stripPrefixes: [TREE], category: CATEGORY }],
    (_name, done, total) => onProgress(`Importing from ${name}: ${done} of ${total}`),
  );
  const refused = denials.map((denial) => `Not all of ${name}'s scan was imported. ${denial}`);
  return { summary: describeScan(name, status, results), gaps: refused, incomplete: status !== "complete" };
}

/** A resumed hunt does not repeat a scan that it has imported whole. */
function importedEarlier({ gate, hunt }: StageContext, { name }: Scanner): Scanned | undefined {
  const { startedAt } = hunt();
  const scan = gate.casebook.state.scans.imports.findLast((each) => each.name === name && each.seq > startedAt);
  if (scan?.status !== "complete" || unrecorded(scan) > 0) return undefined;
  return { summary: describeScan(name, scan.status, scan.results), gaps: [] };
}

/** Bundled libraries can bury a project's own findings. Leaving them out is the operator's choice, so this only says so. */
function warnOfCrowding({ gate, onWarning }: StageContext): void {
  const { findings } = gate.casebook.state;
  const paths = [...findings.values()].flatMap(({ location, inScope }) => (inScope && location ? location.path : []));
  const crowded = [...groupBy(paths, (path) => path)]
    .filter(([, { length }]) => length >= CROWD)
    .sort(([, a], [, b]) => b.length - a.length);
  if (crowded.length === 0) return;
  const count = crowded.reduce((sum, [, { length }]) => sum + length, 0);
  onWarning(
    `${count} of ${findings.size} findings lie in ${firstFew(crowded.map(([path]) => path))}. ` +
      "If that is bundled or generated code, leave it out with `scope.exclude` in a threat model.",
  );
}

function describeScan(name: string, status: string, results: number): string {
  return `${name} ${plural(results, "result")}${status === "complete" ? "" : ` (${status})`}`;
}

function languageGaps(unscanned: readonly string[]): string[] {
  return [...groupBy(unscanned, languageOf)].flatMap(([language, files]) =>
    language ? `No scanner covers ${plural(files.length, `${language} file`)}. The threat model can add one.` : [],
  );
}
