import * as z from "zod";
import { POC_STATUSES, stampOf } from "../../engagement/judgements.js";
import { outcomeOf } from "../../engagement/run-outcome.js";
import type { ReproducerRun } from "../../engagement/runs.js";
import type { State } from "../../engagement/state.js";
import { defineAction } from "../action.js";
import { findingId, id } from "../fields.js";
import { findingNamed } from "../steps/finding-facts.js";

const input = z.strictObject({
  finding: findingId,
  status: z.enum(POC_STATUSES),
  run: id.optional().describe("What run_reproducer answered, such as R-1."),
});

/** The reproducers that were run for this finding on this tree. No other run counts. */
function runsFor(state: State, finding: string): ReproducerRun[] {
  return state.runs.of(finding).all.flatMap((run) => (run.kind === "reproducer" && run.tree === state.tree ? run : []));
}

function namedRun(state: State, { finding, run }: z.output<typeof input>): ReproducerRun | undefined {
  return runsFor(state, finding).find(({ id }) => id === run);
}

export const markPocStatus = defineAction({
  summary: "Record whether a finding was reproduced. `reproduced` and `refuted` need a run made by run_reproducer.",
  input,

  facts(state, { input }) {
    const run = namedRun(state, input);
    return {
      finding: findingNamed(state, input.finding),
      context: {
        status: input.status,
        run_outcome: run ? outcomeOf(run).outcome : "none",
        any_run_fired: runsFor(state, input.finding).some((each) => outcomeOf(each).outcome === "reproduced"),
      },
    };
  },

  apply(state, entry) {
    const { finding, status } = entry.input;
    const run = namedRun(state, entry.input);
    findingNamed(state, finding).poc = { status, run: run?.id, tree: state.tree, ...stampOf(entry) };
    if (run && status === "reproduced") state.runs.of(finding).reproducers.set(run.id, run);
  },

  explain({ decision, input, facts }) {
    if (decision === "allow") return [`${input.finding} is marked ${input.status}.`];
    if (input.run === undefined) return [];
    const outcome = facts?.context.run_outcome;
    return outcome === "none"
      ? [`${JSON.stringify(input.run)} is no run of a reproducer for ${input.finding} on the pinned tree.`]
      : [`The outcome of ${input.run} is ${outcome}.`];
  },
});
