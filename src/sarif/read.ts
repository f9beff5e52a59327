import { isRecord } from "../json.js";
import { truncate } from "../text.js";
import { CweReader } from "./cwe.js";
import { LocationReader } from "./locations.js";
import { integer, items, type Node, node, nodes, text } from "./loose.js";
import { describeRule, readMessage, titleOf } from "./message.js";
import type { SarifLog } from "./parse.js";
import { RuleBook } from "./rules.js";
import type { Scan, ScanLocation, ScanResult, ScanRun } from "./scan.js";
import { gradeResult } from "./severity.js";
import { readStatus } from "./status.js";

interface RunContext {
  readonly tool: string;
  readonly rules: RuleBook;
  readonly cwes: CweReader;
  readonly places: LocationReader;
  /** The levels that the invocation configured, by rule id. */
  readonly levels: ReadonlyMap<string | undefined, unknown>;
}

/** Normalises a log. It is pure and never throws, so replay reads a stored scan exactly as the import did. */
export function readScan(log: SarifLog): Scan {
  const runs = nodes(log.runs).map(readRun);
  if (runs.length === 0) return { runs, status: "failed", problems: ["The log holds no run, so nothing was scanned."] };
  const worst = (["failed", "partial"] as const).find((status) => runs.some((run) => run.status === status));
  return { runs, status: worst ?? "complete", problems: runs.flatMap((run) => run.problems) };
}

function readRun(run: Node, index: number): ScanRun {
  const driver = node(node(run.tool).driver);
  const tool = truncate(text(driver.name) ?? text(driver.fullName) ?? "unknown tool", 200);
  const rules = new RuleBook(run);
  const levels = new Map(
    nodes(run.invocations)
      .flatMap((invocation) => nodes(invocation.ruleConfigurationOverrides))
      .map(({ descriptor, configuration }) => [rules.resolve({ rule: descriptor }).id, node(configuration).level]),
  );
  levels.delete(undefined);
  const context = { tool, rules, levels, cwes: new CweReader(run), places: new LocationReader(run) };
  const automationId = text(node(run.automationDetails).id) ?? "";
  return {
    index,
    tool,
    toolVersion: text(driver.semanticVersion) ?? text(driver.version),
    category: text(automationId.slice(0, Math.max(0, automationId.lastIndexOf("/")))),
    ...readStatus(run, tool),
    commits: nodes(run.versionControlProvenance).flatMap(({ revisionId }) => text(revisionId) ?? []),
    results: items(run.results).map((raw, position) => readResult(raw, position, context)),
  };
}

function readResult(raw: unknown, index: number, context: RunContext): ScanResult {
  const result = node(raw);
  const rule = context.rules.resolve(result);
  const said = readMessage(isRecord(raw) ? result.message : raw, rule);
  const message = said ?? describeRule(rule) ?? rule.id ?? `Result ${index} of ${context.tool}, with no message`;
  const grade = gradeResult(result, rule.descriptor, context.levels.get(rule.id));
  const locations = context.places.locations(result, rule);
  return {
    index,
    rule: rule.id,
    title: titleOf(message, rule),
    message,
    helpUri: text(rule.descriptor.helpUri),
    severity: grade.severity,
    severityFrom: grade.from,
    cwes: context.cwes.read(result, rule.descriptor),
    locations,
    flows: context.places.flows(result, rule),
    fingerprints: readFingerprints(result),
    skipped: result.kind === "pass" || result.kind === "notApplicable" || result.baselineState === "absent",
    suppressed: readSuppression(items(result.suppressions).filter(isRecord)),
    flaws: isRecord(raw) ? findFlaws(result, said, locations) : ["The result is not a JSON object."],
    raw,
  };
}

function readSuppression(suppressions: readonly Node[]): string | undefined {
  // Drafts of 2.1.0 called the status `state`, and some tools still do.
  const isAccepted = ({ status, state }: Node): boolean => (text(status) ?? text(state) ?? "accepted") === "accepted";
  if (suppressions.length === 0 || !suppressions.every(isAccepted)) return undefined;
  return suppressions.map(({ justification }) => text(justification)).find(Boolean) ?? "";
}

function readFingerprints(result: Node): [string, string][] {
  const { guid, correlationGuid } = result;
  return [{ guid, correlationGuid }, node(result.fingerprints), node(result.partialFingerprints)]
    .flatMap((bag) => Object.entries(bag))
    .flatMap(([name, value]): [string, string][] => {
      const written = isRecord(value) ? (text(value.value) ?? JSON.stringify(value)) : text(value);
      return written === undefined || written === "requires login" ? [] : [[name, written]];
    })
    .sort(([a], [b]) => Number(a > b) - Number(a < b));
}

function findFlaws(result: Node, message: string | undefined, locations: readonly ScanLocation[]): string[] {
  const flaws = message === undefined ? ["The result has no message."] : [];
  const written = items(result.locations);
  if (written.length > 0 && locations.length === 0) flaws.push("Its location names no file.");
  const { startLine } = node(node(node(written[0]).physicalLocation).region);
  if (startLine !== undefined && integer(startLine, 1) === undefined) {
    flaws.push("Its start line is not a number from 1 up.");
  }
  return flaws;
}
