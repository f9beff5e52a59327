import { writeMessage } from "./message.js";
import type { Severity } from "./scan.js";
import { encodePath } from "./uri.js";

export interface ExportedPlace {
  readonly path: string;
  readonly start_line?: number | undefined;
  readonly end_line?: number | undefined;
  readonly note?: string | undefined;
}

export interface ExportedResult {
  readonly id: string;
  readonly rule: string;
  readonly title: string;
  readonly description: string | undefined;
  readonly severity: Severity;
  readonly cwes: readonly string[];
  /** A place in the tree; or, as text, one outside it. */
  readonly location: ExportedPlace | string | undefined;
  readonly flows: readonly (readonly ExportedPlace[])[];
  /** Why the finding is withheld, if it is. */
  readonly suppression: string | undefined;
  readonly properties: Readonly<Record<string, unknown>>;
}

export interface ExportedRun {
  readonly toolVersion: string;
  readonly engagement: string;
  /** What a reader should know before trusting that the results are complete. */
  readonly notices: readonly string[];
  readonly properties: Readonly<Record<string, unknown>>;
  readonly results: Iterable<ExportedResult>;
}

interface Rule {
  readonly index: number;
  title: string;
  severity: Severity;
  cwes: readonly string[];
}

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const SCORES: Record<Severity, number> = { info: 0, low: 2, medium: 5.5, high: 8, critical: 9.5 };
const LEVELS: Record<Severity, string> = {
  info: "note",
  low: "note",
  medium: "warning",
  high: "error",
  critical: "error",
};
// GitHub refuses a rule with more than 20 tags, and shows 10.
const MAX_CWE_TAGS = 9;

/** A SARIF 2.1.0 log in pieces, one result a line. The rules follow the results, from which they are gathered. */
export function* writeSarif(run: ExportedRun): Generator<string> {
  yield `{"version":"2.1.0","$schema":"${SCHEMA}","runs":[{"results":[`;
  const rules = new Map<string, Rule>();
  let separator = "\n";
  for (const result of run.results) {
    yield separator + JSON.stringify(resultOf(result, noteRule(rules, result)));
    separator = ",\n";
  }
  const rest = {
    tool: { driver: { name: "findgate", version: run.toolVersion, rules: Array.from(rules, descriptorOf) } },
    automationDetails: { id: `findgate/${run.engagement}/` },
    invocations: [
      {
        executionSuccessful: true,
        toolExecutionNotifications: run.notices.map((notice) => ({ level: "warning", message: writeMessage(notice) })),
      },
    ],
    columnKind: "utf16CodeUnits",
    properties: run.properties,
  };
  yield `\n],${JSON.stringify(rest).slice("{".length)}]}\n`;
}

/** GitHub grades and names alerts by rule. So a rule takes its worst severity, and only what all its findings share. */
function noteRule(rules: Map<string, Rule>, { rule: id, title, severity, cwes }: ExportedResult): Rule {
  const rule = rules.get(id) ?? { index: rules.size, title, severity, cwes };
  if (SCORES[severity] > SCORES[rule.severity]) rule.severity = severity;
  if (title !== rule.title) rule.title = id;
  rule.cwes = rule.cwes.filter((cwe) => cwes.includes(cwe));
  rules.set(id, rule);
  return rule;
}

function descriptorOf([id, { title, severity, cwes }]: [string, Rule]): object {
  const cweTags = cwes
    .slice(0, MAX_CWE_TAGS)
    .map((cwe) => `external/cwe/cwe-${cwe.slice("CWE-".length).padStart(3, "0")}`);
  return {
    id,
    shortDescription: { text: title },
    fullDescription: { text: `Findings under the rule ${id}, as recorded in a findgate engagement.` },
    help: { text: "Run `findgate show` with the finding's id for its evidence and every decision about it." },
    defaultConfiguration: { level: LEVELS[severity] },
    properties: {
      tags: [...new Set(["security", ...cweTags])],
      "security-severity": severity === "info" ? undefined : SCORES[severity].toFixed(1),
    },
  };
}

function resultOf(result: ExportedResult, rule: Rule): object {
  const { id, title, description, severity, flows, suppression } = result;
  const body = description?.startsWith(title) ? description : [title, description].filter(Boolean).join("\n\n");
  return {
    ruleId: result.rule,
    ruleIndex: rule.index,
    level: LEVELS[severity],
    message: writeMessage(body),
    locations: [locationOf(result.location)],
    codeFlows: flows.length === 0 ? undefined : flows.map(codeFlowOf),
    partialFingerprints: { "findgateFinding/v1": id },
    // An empty list says "not suppressed", where an absent one says "not known".
    suppressions:
      suppression === undefined ? [] : [{ kind: "external", status: "accepted", justification: suppression }],
    properties: {
      id,
      severity,
      "security-severity": severity === "info" ? severity : SCORES[severity].toFixed(1),
      cwes: result.cwes,
      ...result.properties,
    },
  };
}

function codeFlowOf(steps: readonly ExportedPlace[]): object {
  return { threadFlows: [{ locations: steps.map((step) => ({ location: locationOf(step) })) }] };
}

function locationOf(place: ExportedResult["location"]): object {
  if (typeof place !== "object") {
    // GitHub refuses a whole log if one result lies nowhere in the repository, so such a result lies at its root.
    return {
      physicalLocation: { artifactLocation: { uri: ".", uriBaseId: "%SRCROOT%" } },
      logicalLocations: place === undefined ? undefined : [{ fullyQualifiedName: place }],
    };
  }
  const { path, start_line: startLine, end_line: endLine, note } = place;
  return {
    physicalLocation: {
      artifactLocation: { uri: encodePath(path), uriBaseId: "%SRCROOT%" },
      region: startLine === undefined ? undefined : { startLine, endLine },
    },
    message: note ? writeMessage(note) : undefined,
  };
}
