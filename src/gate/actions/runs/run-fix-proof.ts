import * as z from "zod";
import { asLinks, faultsOf } from "../../../engagement/fix-chain.js";
import { claimOf, howItEnded } from "../../../engagement/run-outcome.js";
import type { FixProof, FixWitness } from "../../../engagement/runs.js";
import { sha256Hex } from "../../../journal/hash.js";
import { plural } from "../../../text.js";
import { defineAction } from "../../action.js";
import {
  cases,
  declaredOutputs,
  listCases,
  MAX_SCRIPT_LENGTH,
  patch,
  script,
  timeoutSeconds,
} from "../../evidence/inputs.js";
import { findingId } from "../../fields.js";
import {
  addCandidateRun,
  examOf,
  headerOf,
  locationOf,
  outputOf,
  recordedCandidate,
  recordedScript,
  recordScript,
  runFacts,
  runIdOf,
} from "./common.js";

export const runFixProof = defineAction({
  summary:
    "Have the gate apply a patch to a copy of the pinned tree and run a Node or Python test on both sides. The test " +
    "must fail an assertion before the patch, having executed the finding's line, and pass after it. The finding's " +
    "reproducers must stop firing, and the project's tests must not get worse. Then name the run in mark_fixed.",
  input: z.strictObject({
    finding: findingId,
    patch,
    test: script,
    declared: declaredOutputs.optional(),
    cases: cases.optional(),
    reproducers: z
      .array(z.string().max(MAX_SCRIPT_LENGTH))
      .max(10)
      .optional()
      .describe("Only if a proof asks for it: the original text of a reproducer from which a secret was redacted."),
    timeout_seconds: timeoutSeconds,
  }),
  record: ({ finding, patch, test, cases, timeout_seconds }) => ({
    finding,
    patch: sha256Hex(patch),
    test: recordScript(test),
    cases: cases?.cases.length ?? 0,
    timeout_seconds,
  }),
  recorded: recordedCandidate.extend({ test: recordedScript }),
  permitFirst: true,
  basis: examOf,

  async observe(
    { finding, patch, test, declared, cases, reproducers = [], timeout_seconds },
    world,
  ): Promise<FixProof> {
    const location = locationOf(world.state, { finding });
    const { observeFixProof } = await import("../../evidence/prove-fix.js");
    const request = { finding, location, patch, test, declared, cases: listCases(cases), reproducers };
    return observeFixProof(world, request, timeout_seconds);
  },

  facts: runFacts,

  apply(state, entry) {
    addCandidateRun(state, { ...entry.observed, ...headerOf(state, entry), kind: "fix_proof" });
  },

  explain(entry, state) {
    const { witness, obstacle } = entry.observed;
    return [`Run ${runIdOf(state, entry)}.`, ...(witness ? describeWitness(witness) : [obstacle?.message ?? ""])];
  },

  async reply(entry, world) {
    const { witness } = entry.observed;
    const run = runIdOf(world.state, entry);
    const projectTests = witness?.project_tests?.after;
    return {
      run,
      broken: asLinks(faultsOf(world.state, entry.input.finding, run)),
      checked: witness ? describeWitness(witness) : [],
      mismatches: witness?.cases.filter(({ result }) => result !== "match") ?? [],
      output: {
        before: await outputOf(world, witness?.test.before[0]),
        after: await outputOf(world, witness?.test.after[0]),
        failing_project_tests: projectTests?.status === 0 ? null : await outputOf(world, projectTests),
      },
    };
  },
});

/** What was run and how it ended, which is all that a proof claims. */
function describeWitness({ test, reproducers, declared, project_tests, cases }: FixWitness): string[] {
  const endings = (side: "before" | "after"): string =>
    `${[...new Set(test[side].map(howItEnded))].join(" or ")} ${side} the patch (${plural(test[side].length, "run")})`;
  return [
    `The test ${endings("before")}, and ${endings("after")}.`,
    ...reproducers.map(
      ({ run, before, after }) =>
        `The reproducer ${run} stated ${before.stated ?? "nothing"} before the patch, and ${after.stated ?? "nothing"} after it.`,
    ),
    ...declared.map(({ side, matches }) => `The output ${side} the patch is ${matches ? "" : "not "}as declared.`),
    project_tests
      ? `The project's test command ${howItEnded(project_tests.before)} before the patch, and ${howItEnded(project_tests.after)} after it.`
      : "The threat model names no test command, so the project's tests were not run.",
    cases.length > 0
      ? `Behaviour is the same in ${claimOf(cases)}.`
      : "No cases were declared, so behaviour was not compared.",
  ];
}
