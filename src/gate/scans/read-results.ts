// From a redacted log to the findings that it asks for.
import { cwesOfRule } from "../../analysis/weakness.js";
import type { Location } from "../../engagement/finding.js";
import { type Identity, isOnPinnedLines, type ScannerResult } from "../../engagement/scanner-result.js";
import type { RunSummary, ScanOptions, ScanSummary } from "../../engagement/scans.js";
import type { Severity } from "../../engagement/severity.js";
import { groupBy } from "../../maps.js";
import type { SarifLog } from "../../sarif/parse.js";
import { mapPaths, type PathMap } from "../../sarif/paths.js";
import { readScan } from "../../sarif/read.js";
import type { Scan, ScanResult, ScanRun } from "../../sarif/scan.js";
import { type Anchor, anchorOf } from "../../source/anchor.js";
import { headCommit } from "../../source/git.js";
import type { PinnedTree } from "../../source/tree.js";
import { truncate } from "../../text.js";
import { identitiesOf, type Subject } from "./identity.js";
import { locationOf, otherPlaces, place } from "./placement.js";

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
  /** One of those for which a file's bare name is the only evidence, if results are in doubt for that. */
  readonly guessed_root?: string | undefined;
  /** A prefix to strip that would bring files into the tree. */
  readonly suggested_prefix?: string | undefined;
}

export interface ReadScan {
  readonly summary: Omit<ScanSummary, "evidence">;
  readonly advice: ScanAdvice;
}

const MAX_LISTED = 20;
const MAX_CWES = 100;
const MAX_NAME_LENGTH = 500;

/** A run, and how it stands to the pinned tree. */
interface Setting {
  readonly run: ScanRun;
  readonly paths: PathMap;
  readonly otherCommit: string | undefined;
  readonly otherRevision: boolean;
}

/** Gives `take` each result that reports a problem. They come file by file, so that each file is read once. */
export function readResults(
  log: SarifLog,
  tree: PinnedTree,
  options: ScanOptions,
  take: (result: ReadResult) => void,
): ReadScan {
  const scan = readScan(log);
  const settings = settingsOf(scan, tree, options);
  const reported = settings.flatMap((setting) =>
    setting.run.results.filter(({ skipped }) => !skipped).map((result) => ({ setting, result })),
  );
  const byFile = groupBy(reported, ({ setting, result }) => {
    const file = result.locations[0]?.file;
    return setting.paths.pathOf(file) ?? file?.path;
  });

  const counts = { matching: 0, differing: 0, outside: 0, unlocated: 0, suppressed: 0 };
  let editedFiles = 0;
  let guessedRoot: string | undefined;
  for (const inFile of byFile.values()) {
    const subjects = inFile.map(({ setting: { run, paths, otherRevision }, result }) => {
      return {
        run: run.index,
        tool: run.tool,
        result,
        cwes: cwesOfRule(run.tool, result.rule ?? "", result.cwes),
        paths,
        placed: place(result.locations[0], tree, paths, otherRevision),
      };
    });
    const identities = identitiesOf(subjects);
    if (subjects.some(({ placed }) => placed.edited)) editedFiles += 1;
    for (const [index, subject] of subjects.entries()) {
      counts[COUNTED_AS[subject.placed.placement]] += 1;
      if (subject.placed.placement === "guessed")
        guessedRoot ??= subject.paths.guessedRootOf(subject.result.locations[0]?.file);
      if (subject.result.suppressed !== undefined) counts.suppressed += 1;
      take(readResult(subject, identities[index] ?? {}));
    }
  }

  const results = scan.runs.reduce((sum, run) => sum + run.results.length, 0);
  const runs = settings.map((setting) => summaryOf(setting, options));
  return {
    summary: { ...statusOf(scan, options), runs, results, skipped: results - reported.length, ...counts },
    advice: {
      edited_files: editedFiles,
      inferred_roots: [...new Set(settings.flatMap(({ paths }) => paths.inferredRoots))].slice(0, MAX_LISTED),
      guessed_root: guessedRoot,
      suggested_prefix: settings.find(({ paths }) => paths.suggestedPrefix)?.paths.suggestedPrefix,
    },
  };
}

const COUNTED_AS = {
  confirmed: "matching",
  assumed: "matching",
  file: "matching",
  guessed: "differing",
  differs: "differing",
  outside: "outside",
  none: "unlocated",
} as const;

function settingsOf({ runs }: Scan, tree: PinnedTree, options: ScanOptions): Setting[] {
  const pinned = tree.manifest.commit;
  let head: string | undefined;
  return runs.map((run) => {
    const paths = mapPaths(run, tree.paths, [...options.strip_prefixes, tree.root]);
    const { commits } = run;
    const otherCommit =
      pinned === undefined || commits.some((commit) => abbreviates(commit, pinned)) ? undefined : commits[0];
    if (otherCommit === undefined) return { run, paths, otherCommit, otherRevision: false };
    // A commit that changes no pinned file, such as one of the journal, leaves the pinned commit behind. Of the
    // commit that is checked out, the files themselves tell whether they are the pinned ones.
    head ??= headCommit(tree.root) ?? "";
    return { run, paths, otherCommit, otherRevision: !abbreviates(otherCommit, head) };
  });
}

function summaryOf({ run, otherCommit, otherRevision }: Setting, options: ScanOptions): RunSummary {
  return {
    tool: shortName(run.tool),
    version: run.toolVersion && shortName(run.toolVersion),
    category: options.category ?? (run.category && shortName(run.category)),
    other_commit: otherCommit && shortName(otherCommit),
    conclusive: run.status === "complete" && !options.incomplete && !otherRevision,
  };
}

/** An importer can make a scan's status worse, never better. */
function statusOf({ status, problems }: Scan, { incomplete }: ScanOptions): Pick<Scan, "status" | "problems"> {
  const all = [...(incomplete ? [incomplete.reason] : []), ...problems].slice(0, MAX_LISTED);
  return { status: incomplete && status !== "failed" ? incomplete.status : status, problems: all };
}

function readResult(
  { run, tool, result, cwes, placed, paths }: Subject & { run: number },
  identity: Identity,
): ReadResult {
  const { placement, location, file } = placed;
  const elsewhere = otherPlaces(result, location, paths);
  const { title, severity, suppressed, flaws } = result;
  return {
    run,
    result: result.index,
    claim: { title, severity, description: describe(result, elsewhere), cwes: cwes.slice(0, MAX_CWES), location },
    scanner: {
      tool: shortName(tool),
      rule: result.rule && shortName(result.rule),
      severity_from: result.severityFrom,
      help_uri: result.helpUri && shortName(result.helpUri),
      placement,
      other_places: elsewhere.length || undefined,
      suppressed: suppressed && shortName(suppressed),
      flaws: flaws.length > 0 ? flaws : undefined,
      flow: flowOf(result, paths),
      identity,
    },
    anchor: file && location && isOnPinnedLines(placement) ? anchorOf(file, location) : undefined,
  };
}

function abbreviates(short: string, commit: string): boolean {
  return short.length >= 7 && commit.startsWith(short.toLowerCase());
}

function shortName(text: string): string {
  return truncate(text, MAX_NAME_LENGTH);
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
