import type { Actor } from "../gate/actor.js";
import type { Answer } from "../gate/answer.js";
import type { FindingFilter, FindingSummary } from "../gate/views/listing.js";
import type { Selection } from "../gate/views/selection.js";
import { ClientError } from "./errors.js";

export const PAGE = 1_000;

/** Every page of `list_findings`. */
export async function listAll(actor: Actor, filter: FindingFilter & Selection): Promise<FindingSummary[]> {
  const input = { ...filter, severity: filter.severity?.slice(), verdict: filter.verdict?.slice(), limit: PAGE };
  const findings: FindingSummary[] = [];
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = resultOf(await actor.listFindings({ ...input, cursor }));
    findings.push(...page.findings);
    cursor = page.next_cursor;
  }
  return findings;
}

/** What a read gave. A denial is thrown, since there is no result to go on with. */
export function resultOf<Result>({ result, reasons, message }: Answer<Result>): Result {
  if (result !== undefined) return result;
  throw new ClientError("input", reasons.includes("invalid-request") ? "invalid-request" : "denied", message);
}
