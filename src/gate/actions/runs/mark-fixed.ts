import * as z from "zod";
import { FAULTS, faultsOf } from "../../../engagement/fix-chain.js";
import { stampOf } from "../../../engagement/judgements.js";
import { defineAction } from "../../action.js";
import { findingId, id } from "../../fields.js";
import { findingNamed } from "../../steps/finding-facts.js";

export const markFixed = defineAction({
  summary: "Record that a patch fixes a finding. It needs a run of run_fix_proof in which every link holds.",
  input: z.strictObject({ finding: findingId, run: id.describe("The fix proof's run, such as R-2.") }),

  facts(state, { input }) {
    const finding = findingNamed(state, input.finding);
    const faults = new Set(faultsOf(state, finding.id, input.run).map(([fault]) => fault));
    const run = state.runs.get(input.run);
    const witness = run?.kind === "fix_proof" ? run.witness : null;
    const context = {
      ...Object.fromEntries(FAULTS.map((fault) => [fault, faults.has(fault)])),
      cases_compared: witness?.cases.length ?? 0,
      project_tests_pass: witness?.project_tests?.after.status === 0,
    };
    return { finding, context };
  },

  apply(state, entry) {
    findingNamed(state, entry.input.finding).fix = { run: entry.input.run, tree: state.tree, ...stampOf(entry) };
  },

  explain({ decision, input, facts }, state) {
    if (decision === "allow") {
      return [`${input.finding} is fixed by the patch of ${input.run}. The pinned tree still has the fault.`];
    }
    // The record may have moved on since the entry was decided.
    return faultsOf(state, input.finding, input.run).flatMap(([fault, message]) =>
      facts?.context[fault] ? message : [],
    );
  },
});
