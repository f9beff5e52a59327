import type { State } from "../../engagement/state.js";
import { FindgateError } from "../../errors.js";
import { checkInvariants } from "../../gate/policy/invariants.js";
import { findUnsupplied, suppliedFacts } from "../../gate/policy/supplied.js";
import type { Entry } from "../../journal/entry.js";
import { decodeBundle } from "../../policy/bundle.js";
import { PolicySet } from "../../policy/policy-set.js";
import { AuditError, forged } from "../errors.js";
import type { EvidenceCheck } from "./evidence.js";

/** The policies that `entry` has just put in force. It must own up to every invariant that they break. */
export async function loadPolicies(entry: Entry, state: State, evidence: EvidenceCheck): Promise<PolicySet> {
  const policies = load(entry, await evidence.require(state.policies, entry.seq));
  const supplied = await suppliedFacts();
  const [unknown] = findUnsupplied(policies, supplied);
  if (unknown) {
    const message = `Entry ${entry.seq} pins policies that this findgate has no facts for (${unknown.message}). Upgrade findgate.`;
    throw new AuditError("newer-journal", message, { seq: entry.seq });
  }
  const admitted = state.policyHistory.at(-1)?.broken_invariants.map(({ id }) => id) ?? [];
  const hidden = checkInvariants(policies, supplied).find(
    ({ id, status }) => status === "broken" && !admitted.includes(id),
  );
  if (hidden)
    throw forged("observation-differs", entry, `does not say that its policies break the invariant ${hidden.id}`);
  return policies;
}

function load(entry: Entry, stored: Uint8Array): PolicySet {
  try {
    return PolicySet.load(decodeBundle(stored));
  } catch (error) {
    if (!(error instanceof FindgateError)) throw error;
    throw forged("evidence-unusable", entry, `pins policies that do not load (${error.message})`);
  }
}
