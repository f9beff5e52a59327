import { FindgateError } from "../../errors.js";
import { MIB } from "../../files.js";
import type { Job } from "../../sandbox/bubblewrap.js";
import { SandboxError } from "../../sandbox/errors.js";
import { type Result, runSandboxed } from "../../sandbox/run.js";
import { TreeView, type ViewFile } from "../../sandbox/view.js";
import { MAX_SARIF_BYTES, parseSarif, type SarifLog } from "../../sarif/parse.js";
import { readScan } from "../../sarif/read.js";
import type { ScanStatus } from "../../sarif/scan.js";
import { SourceFile } from "../../source/source-file.js";
import { matcherOf } from "../../source/threat-model.js";
import type { PinnedTree } from "../../source/tree.js";
import { decodeText, plural, truncate } from "../../text.js";
import { copyFor, restore } from "./copy.js";
import { findInstallation, type Installation } from "./installation.js";
import { type Execution, withExecution } from "./invocation.js";
import type { Scanner } from "./scanner.js";

export interface ScanTarget {
  readonly tree: PinnedTree;
  /** Folders that a scanner must not see: the workspace. */
  readonly hidden: readonly string[];
  readonly searchPath?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface ScannerRun {
  readonly status: ScanStatus | "missing";
  /** What was not covered, in sentences. Empty only for a complete scan. */
  readonly problems: readonly string[];
  /** The scanner's log, with how it was run. A run that wrote none has one that says so. */
  readonly log?: SarifLog;
}

const OUTPUT = "/tmp/findgate.sarif";
const DEFAULT_SECONDS = 1800;
const LIMITS = { memoryBytes: 4096 * MIB, processes: 1024, diskBytes: 1024 * MIB, outputBytes: MAX_SARIF_BYTES };

/** Runs a scanner in the sandbox on a copy of the pinned `paths`. Whatever goes wrong with it is in the answer. */
export async function runScanner(scanner: Scanner, paths: readonly string[], target: ScanTarget): Promise<ScannerRun> {
  const { tree, searchPath, signal } = target;
  const notRun = (why: string): ScannerRun => ({
    status: "missing",
    problems: [`${scanner.name} did not scan ${plural(paths.length, "file")}: ${why}`],
  });
  const installation = findInstallation(scanner, { auditedRoot: tree.root, searchPath });
  if ("missing" in installation) {
    return notRun(`${installation.missing}.${scanner.install ? ` To install: ${scanner.install}` : ""}`);
  }
  try {
    const log = await scan(scanner, installation, paths, tree, { hidden: [...target.hidden, tree.root], signal });
    const { status, problems } = readScan(log);
    return { status, problems, log };
  } catch (error) {
    if (error instanceof SandboxError) return notRun(error.message);
    throw error;
  }
}

type Confinement = Pick<Job, "hidden" | "signal">;

/** What the scanner prints of its version, or why it does not start. */
export async function askVersion(
  scanner: Scanner,
  { program, mounts, env }: Installation,
  confinement: Confinement,
): Promise<{ version: string } | { problem: string }> {
  const command = [program, ...(scanner.version_args ?? ["--version"])];
  const result = await runSandboxed({ command, mounts, env, limits: { ...LIMITS, seconds: 120 }, ...confinement });
  const [firstLine = ""] = `${result.stdout}\n${result.stderr}`.trim().split("\n");
  return result.status === 0 ? { version: truncate(firstLine.trim(), 200) } : { problem: describeEnd(result) };
}

async function scan(
  scanner: Scanner,
  installation: Installation,
  paths: readonly string[],
  tree: PinnedTree,
  confinement: Confinement,
): Promise<SarifLog> {
  const { program, mounts, env, files, blindTo } = installation;
  const asked = await askVersion(scanner, installation, confinement);
  const args = [...installation.args, ...scanner.command.slice(1)].map((arg) => arg.replaceAll("{output}", OUTPUT));
  const unscanned: string[] = [];
  const isInvisible = matcherOf(blindTo?.files ?? []);
  function* copies(): Iterable<ViewFile> {
    for (const path of paths) {
      const file = tree.read(path);
      if (isInvisible(path)) unscanned.push(`${path} (install ${blindTo?.lacks})`);
      else if (file instanceof SourceFile) yield copyFor(scanner, file);
      else unscanned.push(`${path} (${file.problem})`);
    }
  }

  const view = await TreeView.create(copies());
  const limits = { ...LIMITS, seconds: scanner.timeout_seconds ?? DEFAULT_SECONDS };
  const job = { command: [program, ...args], view, mounts, env, files, collect: OUTPUT, limits, ...confinement };
  const result = await runSandboxed(job).finally(() => view.remove());

  const writesFile = scanner.command.some((arg) => arg.includes("{output}"));
  const read = (bytes: Uint8Array): string => restore(scanner, decodeText(bytes).text);
  const printed = read(Buffer.concat(writesFile ? [result.stdout, result.stderr] : [result.stderr]));
  const { log, unusable } = parseOutput(read(writesFile ? result.collected : result.stdout));
  const finished = result.status !== null && (scanner.exit_codes ?? [0]).includes(result.status);
  const execution: Execution = {
    scanner: scanner.name,
    version: "version" in asked ? asked.version : `unknown: ${asked.problem}`,
    command: [scanner.command[0] ?? "", ...args],
    exitCode: result.status,
    printed,
    failure: finished && log ? undefined : [describeEnd(result), unusable].filter(Boolean).join(" "),
    unscanned: [...new Set([...unscanned, ...unreadFiles(scanner, log, printed)])],
  };
  return withExecution(log, execution);
}

function parseOutput(text: string): { log?: SarifLog; unusable?: string } {
  if (text.trim() === "") return { unusable: "It wrote no SARIF." };
  try {
    const log = parseSarif(Buffer.from(text), "Its output");
    return log.runs?.length ? { log } : { unusable: "Its output holds no run." };
  } catch (error) {
    if (error instanceof FindgateError) return { unusable: error.message };
    throw error;
  }
}

function unreadFiles({ unread }: Scanner, log: SarifLog | undefined, printed: string): string[] {
  const named = unread?.printed ? [...printed.matchAll(unread.printed)].map(([, path = ""]) => path) : [];
  const results = log && unread?.rules ? readScan(log).runs.flatMap((run) => run.results) : [];
  const reported = results.filter(({ rule }) => unread?.rules?.includes(rule ?? ""));
  return [...named, ...reported.map(({ locations }) => locations[0]?.file?.path ?? "a file")].map(
    (path) => `${path.replace(/^(\/tree|\.)\//, "")} (not understood)`,
  );
}

function describeEnd({ status, stopped, stderr, stdout }: Result): string {
  if (stopped) return `It was stopped at the sandbox's ${stopped} limit.`;
  const lines = (stderr.length > 0 ? stderr : stdout).subarray(-2000).toString().trim().split("\n");
  const lastWords = status === 0 ? "" : truncate(lines.slice(-2).join(" ").trim(), 160);
  return `It exited with status ${status}${lastWords && ` (${lastWords})`}.`;
}
