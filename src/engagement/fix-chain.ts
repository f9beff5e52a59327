// The links of a fix proof: pinned target, finding, trace, exploitability, patch, test, executed witness.
import { howItEnded, outcomeOf, succeeded, whyLineMissed, whyUnfinished } from "./run-outcome.js";
import type { CaseResult, Execution, FixProofRun, FixWitness, ProjectTests, ReproducerRun, Sides } from "./runs.js";
import type { State } from "./state.js";

/** Each way in which the chain can break. It is a fact of `mark_fixed`, and names a rule in fix.cedar. */
export const FAULTS = [
  "proof_incomplete",
  "other_tree",
  "other_finding",
  "not_reproduced",
  "own_reproducer",
  "patch_malformed",
  "patch_leaves_tree",
  "patch_does_not_apply",
  "patch_touches_test",
  "patch_breaks_loading",
  "test_passes_before",
  "test_fails_without_assertion",
  "test_misses_line",
  "test_fails_after",
  "test_not_repeatable",
  "reproducer_silent_before",
  "reproducer_fires_after",
  "reproducer_breaks_after",
  "declared_output_differs",
  "project_tests_worse",
  "project_tests_not_comparable",
  "behaviour_changed",
  "regression_case_fails",
] as const;
export type Fault = (typeof FAULTS)[number];

export interface BrokenLink {
  /** The `@id` of the default rule that refuses it, such as `fix-test-fails-after`. */
  readonly code: string;
  readonly message: string;
}

export type Faults = readonly (readonly [Fault, string])[];

/** How often the test runs on each side of the patch. */
export const REPEATS = 3;

const PATCH_FAULTS: readonly Fault[] = ["patch_malformed", "patch_leaves_tree", "patch_does_not_apply"];

export function asLinks(faults: Faults): BrokenLink[] {
  return faults.map(([fault, message]) => ({ code: `fix-${fault.replaceAll("_", "-")}`, message }));
}

/** What keeps the run `id` from proving that `finding` is fixed, judged against the record as it is now. */
export function faultsOf(state: State, finding: string, id: string): Faults {
  const run = state.runs.get(id);
  if (run?.kind !== "fix_proof") return [["proof_incomplete", `${JSON.stringify(id)} is not the run of a fix proof.`]];
  if (run.finding !== finding) return [["other_finding", `${id} was run for ${run.finding}.`]];
  const isCurrent = run.specifier_hash === state.specifierHash;
  return [
    ...(isCurrent ? [] : [["other_tree", `${id} ran before the latest pinning.`] as const]),
    ...(run.witness ? [...recordFaults(state, run, run.witness), ...witnessFaults(run.witness)] : obstacleFaults(run)),
  ];
}

/** A proof that never ran is incomplete whatever stopped it, so that no policy's absence can let it pass. */
function obstacleFaults({ obstacle }: FixProofRun): Faults {
  const message = obstacle?.message ?? "Nothing was run.";
  const ofPatch = PATCH_FAULTS.find((fault) => fault.replaceAll("_", "-") === obstacle?.code);
  if (!ofPatch) return [["proof_incomplete", message]];
  return [
    [ofPatch, message],
    ["proof_incomplete", "Without the patch, nothing could be run."],
  ];
}

/** The joins between a proof and what was recorded about its finding, before it or since. */
function recordFaults(state: State, run: FixProofRun, witness: FixWitness): Faults {
  const { regressionCases } = state.runs.of(run.finding);
  const reproducers = state.runs.of(run.finding).reproducersOn(run.tree);
  const wasRun = ({ id }: { id: string }): boolean => witness.reproducers.some((tried) => tried.run === id);
  const untried = reproducers.filter((reproducer) => !wasRun(reproducer));
  const unseen = [...regressionCases.values()].filter(({ id }) => !witness.cases.some((result) => result.id === id));
  return [
    ...exploitabilityFaults(reproducers, run.principal),
    ...untried.map((reproducer) => ["proof_incomplete", whyUntried(reproducer)] as const),
    ...unseen.map(({ name }) => ["regression_case_fails", `The case "${name}" is newer than this proof.`] as const),
  ];
}

function whyUntried({ id, script }: ReproducerRun): string {
  const advice = " Its stored copy is redacted, so give its original as `reproducers`, or with --reproducer.";
  return `The reproducer ${id} was not part of this proof.${script.evidence === script.sha256 ? "" : advice}`;
}

export function exploitabilityFaults(reproducers: readonly { principal: string }[], author: string): Faults {
  if (reproducers.length === 0) return [["not_reproduced", "The finding was not reproduced on the pinned tree."]];
  return reproducers.every(({ principal }) => principal === author)
    ? [["own_reproducer", `Only ${author}, the patch's author, has reproduced the finding.`]]
    : [];
}

type CaseOutcome = Pick<CaseResult, "name" | "regression" | "result" | "detail">;

/** The faults that the runs of a proof show by themselves. */
export function witnessFaults(
  witness: Omit<FixWitness, "files" | "cases"> & { cases: readonly CaseOutcome[] },
): Faults {
  const faults: [Fault, string][] = [];
  if (witness.touches_own_test)
    faults.push(["patch_touches_test", "The patch changes the regression test, or test code that a script loads."]);
  for (const path of witness.no_longer_loaded)
    faults.push(["patch_breaks_loading", `A script loaded ${path} before the patch, and no longer does.`]);
  for (const { side, matches } of witness.declared) {
    if (!matches)
      faults.push(["declared_output_differs", `The test's output ${side} the patch is not the declared one.`]);
  }
  return [
    ...faults,
    ...testFaults(witness.test.before, witness.test.after),
    ...witness.reproducers.flatMap(reproducerFaults),
    ...(witness.project_tests ? projectTestFaults(witness.project_tests) : []),
    ...witness.cases.flatMap(caseFaults),
  ];
}

function testFaults(before: readonly Execution[], after: readonly Execution[]): Faults {
  const isSteady = (runs: readonly Execution[]): boolean =>
    new Set(runs.map((run) => `${howItEnded(run)} ${run.line === null}`)).size === 1;
  if (!isSteady(before) || !isSteady(after)) {
    const endings = `Before the patch it ${before.map(howItEnded).join(", ")}; after it, ${after.map(howItEnded).join(", ")}.`;
    return [["test_not_repeatable", `The test does not end the same way each time. ${endings}`]];
  }
  const faults = [
    ...before.slice(0, 1).flatMap(faultsBefore),
    ...after
      .slice(0, 1)
      .filter((run) => !succeeded(run))
      .map((run) => ["test_fails_after", `After the patch the test ${howItEnded(run)}.`] as const),
  ];
  return faults.length === 0 && Math.min(before.length, after.length) < REPEATS
    ? [["test_not_repeatable", `The test ran fewer than ${REPEATS} times on a side.`]]
    : faults;
}

function faultsBefore(run: Execution): Faults {
  if (succeeded(run)) return [["test_passes_before", "The test passes without the patch."]];
  if (run.stopped || run.failure !== "assertion") {
    return [["test_fails_without_assertion", `Before the patch the test ${howItEnded(run)}.`]];
  }
  const missed = whyLineMissed(run);
  return missed ? [["test_misses_line", `Before the patch the test failed, but ${missed}.`]] : [];
}

function reproducerFaults({ run, before, after }: FixWitness["reproducers"][number]): Faults {
  const { outcome, why } = outcomeOf({ obstacle: null, execution: before });
  if (outcome !== "reproduced")
    return [["reproducer_silent_before", `${run} no longer fires on the pinned tree. ${why}`]];
  // The finding's line need not run any more: a fix may well turn the input away before it.
  const unfinished = whyUnfinished(after);
  if (unfinished) return [["reproducer_breaks_after", `After the patch the reproducer ${run} ${unfinished}.`]];
  return after.stated === "refuted" ? [] : [["reproducer_fires_after", `The reproducer ${run} still fires.`]];
}

/** What a shell answers for a program that is missing or cannot be executed. */
const NOT_STARTED: readonly unknown[] = [126, 127];

function projectTestFaults({ before, after, failures, passes, same_output }: ProjectTests): Faults {
  if (after.status === 0) return [];
  if (before.status === 0)
    return [["project_tests_worse", `The project's test command passed, and now ${howItEnded(after)}.`]];
  if (failures.before && failures.after && !before.stopped && !after.stopped) {
    const worse = (what: string, { before, after }: Sides<number | null>): Faults => [
      ["project_tests_worse", `Of the project's tests ${before} ${what}, and now ${after ?? "none"} do.`],
    ];
    if (failures.after > failures.before) return worse("failed", failures);
    // A file that no longer loads counts as one failure, however many tests it had.
    return (passes.after ?? 0) < (passes.before ?? 0) ? worse("passed", passes) : [];
  }
  const ran = !before.stopped && !NOT_STARTED.includes(before.status) && before.failure !== "import";
  return ran && same_output
    ? []
    : [["project_tests_not_comparable", `The project's test command ${howItEnded(before)} even without the patch.`]];
}

function caseFaults({ name, regression, result, detail }: CaseOutcome): Faults {
  return result === "match"
    ? []
    : [[regression ? "regression_case_fails" : "behaviour_changed", `Case "${name}": ${detail}.`]];
}
