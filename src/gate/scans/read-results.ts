// From a redacted log to the findings that it asks for.
import { cwesOfRule } from "../../analysis/weakness.js";
import { formatLocation, type Location } from "../../engagement/finding.js";
import { isOnPinnedLines, type Placement, type ScannerResult } from "../../engagement/scanner-result.js";
import type { RunSummary, ScanOptions, ScanSummary } from "../../engagement/scans.js";
import type { Severity } from "../../engagement/severity.js";
import type { SarifLog } from "../../sarif/parse.js";
import { mapPaths, type PathMap } from "../../sarif/paths.js";
import { readScan } from "../../sarif/read.js";
import type { Scan, ScanResult, ScanRun } from "../../sarif/scan.js";
import { type Anchor, anchorOf } from "../../source/anchor.js";
import { headCommit } from "../../source/git.js";
import type { PinnedTree } from "../../source/tree.js";
import { truncate } from "../../text.js";
import { Identities } from "./identity.js";
import { locationOf, place } from "./placement.js";

/** The part of a `store_finding` request that says what was found. */
export interface Claim {
  readonly title: string;
  readonly severity: Severity;
  readonly description: string;
  readonly cwes: readonly string[];
  readonly location: Location | null;
}

/** One result that reports a problem. */
export interface ReadResult {
  readonly run: number;
  readonly result: number;
  readonly claim: Claim;
  readonly scanner: ScannerResult;
  readonly anchor?: Anchor | undefined;
}

/** What the person who imports a log should know, beside the counts. */
export interface ScanAdvice {
  /** How many of the files that it names have changed on disk since they were pinned. */
  readonly edited_files: number;
  /** The folders of another machine that were taken for the root of the tree. */
  readonly inferred_roots: readonly string[];
  /** A prefix to strip that would bring files into the tree. */
  readonly suggested_prefix?: string | undefined;
}

export interface ReadScan {
  readonly summary: Omit<ScanSummary, "evidence">;
  readonly advice: ScanAdvice;
  readonly results: ReadResult[];
}

const MAX_LISTED = 20;
const MAX_CWES = 100;
const MAX_NAME_LENGTH = 500;

export function readResults(log: SarifLog, tree: PinnedTree, options: ScanOptions): ReadScan {
  const scan = readScan(log);
  const reader = new ResultReader(tree, options);
  const runs = scan.runs.map((run) => reader.read(run));
  const { results } = reader;
  const total = scan.runs.reduce((sum, run) => sum + run.results.length, 0);
  const count = (...placements: Placement[]): number =>
    results.filter(({ scanner }) => placements.includes(scanner.placement)).length;
  return {
    summary: {
      ...statusOf(scan, options),
      runs,
      results: total,
      skipped: total - results.length,
      matching: count("confirmed", "assumed", "file"),
      differing: count("differs"),
      outside: count("outside"),
      unlocated: count("none"),
      suppressed: results.filter(({ scanner }) => scanner.suppressed !== undefined).length,
    },
    advice: reader.advice,
    results,
  };
}

/** An importer can make a scan's status worse, never better. */
function statusOf({ status, problems }: Scan, { incomplete }: ScanOptions): Pick<Scan, "status" | "problems"> {
  const all = [...(incomplete ? [incomplete.reason] : []), ...problems].slice(0, MAX_LISTED);
  return { status: incomplete && status !== "failed" ? incomplete.status : status, problems: all };
}

class ResultReader {
  readonly results: ReadResult[] = [];
  readonly #tree: PinnedTree;
  readonly #options: ScanOptions;
  readonly #identities = new Identities();
  readonly #editedFiles = new Set<string | undefined>();
  readonly #pathMaps: PathMap[] = [];
  #head: string | undefined;

  constructor(tree: PinnedTree, options: ScanOptions) {
    this.#tree = tree;
    this.#options = options;
  }

  get advice(): ScanAdvice {
    return {
      edited_files: this.#editedFiles.size,
      inferred_roots: [...new Set(this.#pathMaps.flatMap(({ inferredRoots }) => inferredRoots))].slice(0, MAX_LISTED),
      suggested_prefix: this.#pathMaps.find(({ suggestedPrefix }) => suggestedPrefix)?.suggestedPrefix,
    };
  }

  read(run: ScanRun): RunSummary {
    const paths = mapPaths(run, this.#tree.paths, [...this.#options.strip_prefixes, this.#tree.root]);
    this.#pathMaps.push(paths);
    const otherCommit = this.#otherCommitOf(run);
    // A commit that changes no pinned file, such as one to the journal, leaves the pinned commit behind.
    const otherRevision = otherCommit !== undefined && !this.#isCheckedOut(otherCommit);

    // File by file, so that each is read once however the log orders its results.
    const fileOf = ({ locations }: ScanResult): string => locations[0]?.file?.path ?? "";
    const reported = run.results.filter(({ skipped }) => !skipped);
    const byFile = reported.toSorted((a, b) => Number(fileOf(a) > fileOf(b)) - Number(fileOf(a) < fileOf(b)));
    const read = byFile.map((result) => this.#readResult(run, result, paths, otherRevision));
    for (const result of read.sort((a, b) => a.result - b.result)) this.results.push(result);

    return {
      tool: shortName(run.tool),
      version: run.toolVersion && shortName(run.toolVersion),
      category: this.#options.category ?? (run.category && shortName(run.category)),
      other_commit: otherCommit && shortName(otherCommit),
      conclusive: run.status === "complete" && !this.#options.incomplete && !otherRevision,
    };
  }

  #otherCommitOf({ revisions }: ScanRun): string | undefined {
    const pinned = this.#tree.manifest.commit;
    const commits = revisions.flatMap(({ commit }) => commit ?? []);
    return pinned === undefined || commits.some((commit) => abbreviates(commit, pinned)) ? undefined : commits[0];
  }

  #isCheckedOut(commit: string): boolean {
    this.#head ??= headCommit(this.#tree.root) ?? "";
    return abbreviates(commit, this.#head);
  }

  #readResult(run: ScanRun, result: ScanResult, paths: PathMap, otherRevision: boolean): ReadResult {
    const placed = place(result.locations[0], this.#tree, paths, otherRevision);
    const { placement, location, file } = placed;
    if (placed.edited) this.#editedFiles.add(location?.path);
    const elsewhere = otherPlaces(result, location, paths);
    const cwes = result.cwes.length > 0 ? result.cwes : cwesOfRule(run.tool, result.rule ?? "");
    const { title, severity, suppressed, suppressions, flaws } = result;
    return {
      run: run.index,
      result: result.index,
      claim: { title, severity, description: describe(result, elsewhere), cwes: cwes.slice(0, MAX_CWES), location },
      scanner: {
        tool: shortName(run.tool),
        rule: result.rule && shortName(result.rule),
        severity_from: result.severityFrom,
        help_uri: result.helpUri && shortName(result.helpUri),
        placement,
        other_places: elsewhere.length || undefined,
        suppressed: suppressed ? shortName(suppressions.find((s) => s.justification)?.justification ?? "") : undefined,
        flaws: flaws.length > 0 ? flaws : undefined,
        flow: flowOf(result, paths),
        identity: this.#identities.add(run.tool, result, placed, paths),
      },
      anchor: file && location && isOnPinnedLines(placement) ? anchorOf(file, location) : undefined,
    };
  }
}

function abbreviates(short: string, commit: string): boolean {
  return short.length >= 7 && commit.startsWith(short.toLowerCase());
}

function shortName(text: string): string {
  return truncate(text, MAX_NAME_LENGTH);
}

function otherPlaces({ locations }: ScanResult, primary: Location | null, paths: PathMap): string[] {
  const places = new Set(locations.slice(1).flatMap((at) => (at.file ? formatLocation(locationOf(at, paths)) : [])));
  if (primary) places.delete(formatLocation(primary));
  return [...places];
}

function describe({ message, locations }: ScanResult, elsewhere: readonly string[]): string {
  const subject = locations[0]?.file ? undefined : locations[0]?.logical;
  const more = elsewhere.length > MAX_LISTED ? ` and ${elsewhere.length - MAX_LISTED} more` : "";
  return [
    message,
    ...(subject ? [`In ${shortName(subject)}.`] : []),
    ...(elsewhere.length > 0 ? [`Also at ${elsewhere.slice(0, MAX_LISTED).map(shortName).join(", ")}${more}.`] : []),
  ].join("\n\n");
}

/** A long flow keeps its two ends. */
function flowOf({ flows: [steps = []] }: ScanResult, paths: PathMap): ScannerResult["flow"] {
  const inTree = steps.filter(({ file, region }) => paths.pathOf(file) && region?.startLine);
  const kept = inTree.filter((_, index) => index < MAX_LISTED / 2 || index >= inTree.length - MAX_LISTED / 2);
  const flow = kept.map((step) => ({ ...locationOf(step, paths), note: step.message && truncate(step.message, 200) }));
  return flow.length > 0 ? flow : undefined;
}
