import { type Node, node, text } from "./loose.js";
import type { Severity } from "./scan.js";

export interface Grade {
  readonly severity: Severity;
  readonly from: string;
}

const VENDOR_KEYS = ["issue_severity", "problem.severity", "severity", "Severity", "securityRisk"];

const WORDS = new Map<string, Severity>([
  ["critical", "critical"],
  ["blocker", "critical"],
  ["very high", "critical"],
  ["high", "high"],
  ["important", "high"],
  ["error", "high"],
  ["medium", "medium"],
  ["moderate", "medium"],
  ["warning", "medium"],
  ["low", "low"],
  ["minor", "low"],
  ["note", "low"],
  ["recommendation", "low"],
  ["info", "info"],
  ["informational", "info"],
  ["negligible", "info"],
  ["none", "info"],
]);

/**
 * `security-severity`, else a vendor's key, else `level`; each from the result before its rule.
 * `overriddenLevel` is the level that the invocation configured for the rule.
 */
export function gradeResult(result: Node, rule: Node, overriddenLevel: unknown): Grade {
  const bags = [node(result.properties), node(rule.properties)];
  for (const bag of bags) {
    const severity = fromWord(bag["security-severity"]) ?? fromScore(bag["security-severity"]);
    if (severity) return { severity, from: "security-severity" };
  }
  for (const bag of bags) {
    for (const key of VENDOR_KEYS) {
      // Each vendor has a scale of its own, so only words count.
      const severity = fromWord(key === "problem.severity" ? (bag[key] ?? node(bag.problem).severity) : bag[key]);
      if (severity) return { severity, from: key };
    }
  }
  const ownLevel = fromWord(result.level);
  if (ownLevel) return { severity: ownLevel, from: "level" };
  if (result.kind === "informational") return { severity: "info", from: "kind" };
  const ruleLevel = fromWord(overriddenLevel) ?? fromWord(node(rule.defaultConfiguration).level);
  return ruleLevel ? { severity: ruleLevel, from: "level" } : { severity: "medium", from: "default" };
}

function fromWord(value: unknown): Severity | undefined {
  return typeof value === "string" ? WORDS.get(value.trim().toLowerCase()) : undefined;
}

/** Tools write a score of 0 for "not scored", so it gives way to the other keys. */
function fromScore(value: unknown): Severity | undefined {
  const score = Number(text(value)?.replace(",", "."));
  if (!(score > 0 && score <= 10)) return undefined;
  if (score >= 9) return "critical";
  if (score >= 7) return "high";
  return score >= 4 ? "medium" : "low";
}
