import * as z from "zod";
import { claimOf } from "../../../engagement/run-outcome.js";
import type { BehaviourComparison } from "../../../engagement/runs.js";
import { sha256Hex } from "../../../journal/hash.js";
import { defineAction } from "../../action.js";
import { InvalidRequest } from "../../errors.js";
import { cases, listCases, patch, timeoutSeconds } from "../../evidence/inputs.js";
import { findingId } from "../../fields.js";
import { addCandidateRun, examOf, headerOf, recordedCandidate, runFacts, runIdOf } from "./common.js";

export const compareBehaviour = defineAction({
  summary:
    "Have the gate run the pinned code and a patched copy on the same inputs, and compare output and exit status. " +
    "Each mismatch becomes a regression case that every later patch for this finding must pass, so declare only " +
    "inputs on which behaviour must not change.",
  input: z.strictObject({ finding: findingId, patch, cases: cases.optional(), timeout_seconds: timeoutSeconds }),
  record: (input) => ({ ...input, patch: sha256Hex(input.patch), cases: input.cases?.cases.length ?? 0 }),
  recorded: recordedCandidate,
  permitFirst: true,
  basis: examOf,

  async observe({ finding, patch, cases, timeout_seconds }, world): Promise<BehaviourComparison> {
    if (!cases && world.state.runs.of(finding).regressionCases.size === 0) {
      throw new InvalidRequest(
        `${finding} has no regression case yet, so there is nothing to compare. Declare \`cases\`.`,
      );
    }
    const { observeComparison } = await import("../../evidence/behaviour.js");
    return observeComparison(world, { finding, patch, cases: listCases(cases) }, timeout_seconds);
  },

  facts: runFacts,

  apply(state, entry) {
    addCandidateRun(state, { ...entry.observed, ...headerOf(state, entry), kind: "comparison" });
  },

  explain(entry, state) {
    const { obstacle, cases } = entry.observed;
    return [`Run ${runIdOf(state, entry)}.`, obstacle?.message ?? `Behaviour is the same in ${claimOf(cases)}.`];
  },

  async reply(entry, world) {
    const { obstacle, cases } = entry.observed;
    return {
      run: runIdOf(world.state, entry),
      ok: obstacle === null && cases.every(({ result }) => result === "match"),
      claim: claimOf(cases),
      obstacle,
      cases,
    };
  },
});
