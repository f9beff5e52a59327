// A finding in words, for a terminal.
import type { Proof } from "../analysis/results.js";
import { type Evidence, formatLocation, type Location, lastLineOf } from "../engagement/finding.js";
import { type Advocacy, LAPSES, type Review } from "../engagement/judgements.js";
import type { RecordedChain } from "../engagement/taint-chains.js";
import type { FindingDetail, HistoryEvent } from "../gate/views/detail.js";
import type { Excerpt } from "../gate/views/shown-source.js";
import { truncate } from "../text.js";
import { indented, section, table } from "./table.js";

const MAX_CODE_WIDTH = 200;

export function describeFinding(finding: FindingDetail): string[] {
  return [
    `${finding.id}  ${finding.title}`,
    ...table([
      ["  Severity", finding.severity],
      ["  Weakness", finding.cwes.join(", ") || "-"],
      [
        "  Location",
        `${finding.location ? formatLocation(finding.location) : "-"}${finding.in_scope ? "" : " (out of scope)"}`,
      ],
      ...(finding.scanner ? [["  Reported by", [finding.scanner.tool, finding.scanner.rule].join(" ")]] : []),
      ["  Verdict", finding.verdict],
      ["  Reproduction", finding.poc ?? "-"],
      ["  Handoff", finding.withheld ? `withheld by ${finding.withheld_by.join(", ")}` : "included"],
      ...(finding.waiting ? [["  Waiting", finding.waiting.message]] : []),
    ]),
    ...section(
      "Marks",
      finding.marks.map(({ message }) => message),
    ),
    ...section("Description", finding.description ? indented(finding.description, "") : []),
    ...section("Code", finding.code && finding.location ? describeCode(finding.code, finding.location) : []),
    ...section("Evidence", finding.evidence.map(describeEvidence)),
    ...section("Taint chains", finding.taint_chains.flatMap(describeChain)),
    ...section("Advocate", finding.advocacy ? describeAdvocacy(finding.advocacy) : []),
    ...section("Proof", finding.proof ? describeProof(finding.proof) : []),
    ...section("Reviews", finding.reviews.flatMap(describeReview)),
    ...section("History", finding.history.flatMap(describeEvent)),
  ];
}

function oneLine(code: string): string {
  return truncate(code.trim().replace(/\s+/g, " "), MAX_CODE_WIDTH);
}

function describeCode({ start_line, lines }: Excerpt, location: Location): string[] {
  const width = String(start_line + lines.length - 1).length;
  return lines.map((text, index) => {
    const line = start_line + index;
    const mark = line >= location.start_line && line <= lastLineOf(location) ? ">" : " ";
    return `${mark} ${String(line).padStart(width)} | ${truncate(text, MAX_CODE_WIDTH)}`;
  });
}

function describeEvidence(evidence: Evidence): string {
  if (evidence.type === "code") return `code at ${formatLocation(evidence)}: ${oneLine(evidence.quote)}`;
  if (evidence.type === "analyzer")
    return `result ${evidence.result} of run ${evidence.run} in scan ${evidence.evidence}`;
  return `${evidence.type.replace("_", " ")} ${evidence.id}`;
}

function describeChain({ id, weakness, hops }: RecordedChain): string[] {
  return [`${id} (${weakness})`, ...table(hops.map((hop) => [`  ${formatLocation(hop)}`, hop.note]))];
}

function describeAdvocacy({ verdict, principal, reason, recommendation, witnesses }: Advocacy): string[] {
  return [
    `${verdict}, by ${principal}`,
    ...indented(reason),
    ...(recommendation ? ["Recommends:", ...indented(recommendation)] : []),
    ...witnesses.map((each) => `${each.grade} ${each.type} at ${formatLocation(each)}: ${oneLine(each.quote)}`),
  ];
}

export function describeProof({ weaknesses, sinks, witnesses, assumptions, files, prover }: Proof): string[] {
  return [
    `Every value that can reach these sinks is harmless (${weaknesses.join(", ")}):`,
    ...sinks.map((sink) => `  ${formatLocation(sink)}  ${sink.note}`),
    "Because:",
    ...witnesses.flatMap((each) => [
      `  ${each.type} at ${formatLocation(each)}: ${each.why}`,
      `    ${oneLine(each.quote)}`,
    ]),
    "Assuming:",
    ...assumptions.map((assumption) => `  ${assumption}`),
    `By prover ${prover}, from ${files.map(({ path }) => path).join(", ")}.`,
  ];
}

function describeReview({ outcome, severity, principal, expires, lapsed, reason }: Review): string[] {
  const terms = `${severity ? ` as ${severity}` : ""}, by ${principal}${expires ? `, until ${expires}` : ""}`;
  return [`${outcome}${terms}${lapsed ? ` (no longer stands: ${LAPSES[lapsed]})` : ""}`, ...indented(reason)];
}

function describeEvent({ seq, time, principal, via, action, decision, reasons, message }: HistoryEvent): string[] {
  return [`#${seq}  ${time}  ${decision}  ${action} by ${principal} (${via})  [${reasons.join(", ")}]`, `  ${message}`];
}
