// Decides an entry again, with the very function that the gate decides by.
import type * as z from "zod";
import type { State } from "../../engagement/state.js";
import type { Action, GateEntry } from "../../gate/action.js";
import { actionNamed } from "../../gate/actions/index.js";
import { OPENING } from "../../gate/init.js";
import { REDACTED } from "../../gate/secrets/spans.js";
import { ENGAGEMENT, judge, KEY_REUSED, type Ruling } from "../../gate/steps/judge.js";
import { malformedEntry } from "../../journal/entry.js";
import type { PolicySet } from "../../policy/policy-set.js";
import { isRecord } from "../../record.js";
import { type AuditErrorCode, forged } from "../errors.js";
import { describeDifference, firstDifference } from "./difference.js";

const COMPARED: readonly (readonly [keyof Ruling, AuditErrorCode])[] = [
  ["facts", "facts-differ"],
  ["decision", "decision-differs"],
  ["reasons", "reasons-differ"],
  ["resource", "resource-differs"],
];

/** A denial that cannot be derived again: the journal has only an excerpt of the request, or no observation. */
export function isInvalidRequest({
  action: name,
  decision,
  reasons,
  facts,
  problem,
  input,
  observed,
}: GateEntry): boolean {
  const isRefusal = decision === "deny" && facts === null && reasons.length === 1 && reasons[0] === "invalid-request";
  if (!isRefusal || typeof problem !== "string") return false;
  const action = actionNamed(name);
  // An excerpt still has the `action` that parsing takes out.
  const isExcerpt = !action || (isRecord(input) && input.action === name);
  return isExcerpt || problem === KEY_REUSED || (action.observe !== undefined && observed === null);
}

/** `state` is as the entries before this one left it. */
export function checkDecision(state: State, policies: PolicySet, entry: GateEntry): void {
  const action = entry.seq === 0 ? undefined : actionNamed(entry.action);
  if (entry.seq > 0 && !action) throw forged("decision-differs", entry, "was decided, but there is no such action");
  const ruling = judge(state, policies, action ?? OPENING, entry);
  for (const [key, code] of COMPARED) {
    const difference = firstDifference(entry[key], ruling[key]);
    if (difference) throw forged(code, entry, `does not replay: ${describeDifference(key, difference)}`);
  }
  if (action && entry.decision === "allow") checkAllowed(state, action, entry);
}

/** What the gate establishes before it asks Cedar, and so no fact shows. */
function checkAllowed(state: State, action: Action, entry: GateEntry): void {
  const { input, observed } = entry as GateEntry<unknown, { specifier_hash?: unknown } | null>;
  if (action.observe && observed?.specifier_hash !== state.specifierHash) {
    throw forged("observation-differs", entry, "was not observed under the threat model in force");
  }
  const issues = (action.recorded ?? action.input).safeParse(input, { reportInput: true }).error?.issues ?? [];
  const issue = issues.find((each) => !comesOfRedaction(each));
  if (!issue) return;
  const place = ["input", ...issue.path].join(".");
  throw malformedEntry(entry.seq, `it was allowed, but is no valid ${entry.action} (${place}: ${issue.message})`);
}

/** Redaction can make a text longer, or of another form, than any that a caller may send. */
function comesOfRedaction({ code, input }: z.core.$ZodIssue): boolean {
  if (code === "invalid_union") return JSON.stringify(input ?? null).includes(REDACTED);
  return code !== "invalid_value" && code !== "invalid_type" && typeof input === "string" && input.includes(REDACTED);
}

/** No policy decides a recovery, so it must be able to do nothing but name its evidence. */
export function checkRecovery(entry: GateEntry): void {
  const { seq, commit, resource, decision, reasons, facts, evidence, idempotency } = entry;
  const tail = (entry.observed as { evidence?: unknown } | null)?.evidence;
  const difference = firstDifference(
    { commit, resource, decision, reasons, facts, evidence, idempotency },
    { commit: seq, resource: ENGAGEMENT, decision: "allow", reasons: [], facts: null, evidence: [tail] },
  );
  if (difference) throw malformedEntry(seq, `it is no recovery: ${describeDifference("entry", difference)}`);
}
