import * as z from "zod";
import { outcomeOf } from "../../../engagement/run-outcome.js";
import type { Reproduction } from "../../../engagement/runs.js";
import { defineAction } from "../../action.js";
import { script, timeoutSeconds } from "../../evidence/inputs.js";
import { findingId } from "../../fields.js";
import {
  headerOf,
  locationOf,
  outputOf,
  recordedRun,
  recordedScript,
  recordScript,
  runFacts,
  runIdOf,
} from "./common.js";

export const runReproducer = defineAction({
  summary:
    "Have the gate run a Node or Python script in its sandbox, with no network, in a read-only copy of the pinned " +
    "tree. The script must execute the finding's line, exit 0, and end its output with the line " +
    "`findgate: reproduced` or `findgate: refuted`. Then name the run in mark_poc_status.",
  input: z.strictObject({ finding: findingId, script, timeout_seconds: timeoutSeconds }),
  record: (input) => ({ ...input, script: recordScript(input.script) }),
  recorded: recordedRun.extend({ script: recordedScript }),
  permitFirst: true,

  async observe(input, world): Promise<Reproduction> {
    const location = locationOf(world.state, input);
    const { observeReproducer } = await import("../../evidence/reproduce.js");
    return observeReproducer(world, location, input.script, input.timeout_seconds);
  },

  facts: runFacts,

  apply(state, entry) {
    state.runs.add({ ...entry.observed, ...headerOf(state, entry), kind: "reproducer" });
  },

  explain(entry, state) {
    const { outcome, why } = outcomeOf(entry.observed);
    return [`Run ${runIdOf(state, entry)}: ${outcome}.`, why];
  },

  reply: async (entry, world) => ({
    run: runIdOf(world.state, entry),
    ...outcomeOf(entry.observed),
    output: await outputOf(world, entry.observed.execution),
  }),
});
