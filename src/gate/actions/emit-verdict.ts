import * as z from "zod";
import { ATTEMPT_OUTCOMES, type Attempt, stampOf, VERDICTS, type Verdict } from "../../engagement/judgements.js";
import { standingOf } from "../../engagement/standing.js";
import type { State } from "../../engagement/state.js";
import { defineAction } from "../action.js";
import { findingId, line, prose } from "../fields.js";
import { findingNamed } from "../steps/finding-facts.js";

const input = z.strictObject({
  finding: findingId,
  verdict: z.enum(VERDICTS).optional().describe("Leave it out to take the one that the gate computes."),
  attempt: z
    .union([
      line,
      z.strictObject({
        strategy: line,
        outcome: z.enum(ATTEMPT_OUTCOMES),
        detail: prose.optional(),
        root_cause: prose.optional(),
        verifier: line.optional(),
        evidence: z.array(line).max(100).optional(),
        triggerable: z.boolean().nullable().optional(),
        confidence: z.number().min(0).max(1).optional(),
      }),
    ])
    .optional()
    .describe("What was tried and how it ended. Plain text is an attempt that failed."),
});

type Input = z.output<typeof input>;

function attemptOf({ attempt }: Input): Attempt | undefined {
  return typeof attempt === "string" ? { strategy: attempt, outcome: "failed" } : attempt;
}

function computeVerdict(state: State, input: Input, time: string): Verdict {
  return standingOf(state, findingNamed(state, input.finding), time, attemptOf(input)).verdict;
}

export const emitVerdict = defineAction({
  summary: "Emit a finding's verdict. The gate computes it from the record, and accepts no other.",
  input,

  facts(state, { input, time }) {
    const computed = computeVerdict(state, input, time);
    return {
      finding: findingNamed(state, input.finding),
      context: { claimed_verdict: input.verdict ?? computed, computed_verdict: computed },
    };
  },

  apply(state, entry) {
    const finding = findingNamed(state, entry.input.finding);
    const earlier = finding.verification?.tree === state.tree ? finding.verification.attempt : undefined;
    finding.verification = {
      verdict: computeVerdict(state, entry.input, entry.time),
      attempt: attemptOf(entry.input) ?? earlier,
      tree: state.tree,
      ...stampOf(entry),
    };
  },

  explain: ({ input, facts }) => [`The record of ${input.finding} gives ${facts?.context.computed_verdict}.`],
});
