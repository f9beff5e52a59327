import * as z from "zod";
import { isClosing, REVIEW_OUTCOMES, stampOf } from "../../engagement/judgements.js";
import { rankOf } from "../../engagement/severity.js";
import { standingOf } from "../../engagement/standing.js";
import { defineAction } from "../action.js";
import { InvalidRequest } from "../errors.js";
import { findingId, hasWords, prose, severity } from "../fields.js";
import { findingNamed } from "../steps/finding-facts.js";

const DAY_MS = 24 * 60 * 60 * 1000;

export const reviewFinding = defineAction({
  summary: "As a person: close a finding, confirm it, reopen it or change its severity, with a reason.",
  input: z.strictObject({
    finding: findingId,
    outcome: z.enum(REVIEW_OUTCOMES),
    reason: prose.default(""),
    expires: z
      .union(
        [z.iso.date(), z.iso.datetime({ offset: true })],
        "Expected a date such as 2030-12-31, or an RFC 3339 time",
      )
      .optional()
      .describe("When the review stops counting. A date means the start of that day, in UTC."),
    severity: severity.optional(),
  }),

  facts(state, { input, time }) {
    const finding = findingNamed(state, input.finding);
    if (input.outcome === "regraded" && !input.severity)
      throw new InvalidRequest("`regraded` needs the new `severity`.");
    return {
      finding,
      context: {
        outcome: input.outcome,
        closing: isClosing(input.outcome),
        has_reason: hasWords(input.reason),
        expires: input.expires !== undefined,
        expires_in_days: input.expires
          ? Math.max(0, Math.ceil((Date.parse(input.expires) - Date.parse(time)) / DAY_MS))
          : 0,
        new_severity_rank: rankOf(input.severity ?? standingOf(state, finding, time).severity),
      },
    };
  },

  apply(state, entry) {
    const { finding, outcome, reason, expires, severity } = entry.input;
    findingNamed(state, finding).reviews.push({ outcome, reason, expires, severity, ...stampOf(entry) });
  },

  explain({ decision, input, time }) {
    if (decision === "deny") return [];
    const expired = input.expires !== undefined && Date.parse(input.expires) <= Date.parse(time);
    const term = input.expires ? ` until ${input.expires}${expired ? ", which has passed" : ""}` : "";
    return [`${input.finding} is recorded as ${input.outcome}${term}.`];
  },
});
