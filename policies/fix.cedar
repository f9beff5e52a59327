// "Fixed" is a chain of evidence that the gate ran itself. Each rule here refuses one broken link,
// and its @id is the error code that the patch's author gets.

// ---- The proof: run to its end, on this tree, for this finding ----

@id("fix-proof-incomplete")
@rule("A fix needs a proof that the gate ran to its end.")
@fix("Remove what stopped the proof, run it with run_fix_proof, and name that run.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.proof_incomplete };

@id("fix-other-tree")
@rule("The proof must have run on the tree and threat model that are pinned now.")
@fix("Run the proof again.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.other_tree };

@id("fix-other-finding")
@rule("The proof must have run for this finding.")
@fix("Run the proof for this finding.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.other_finding };

// ---- Exploitability: a reproducer executed the finding's line and fired ----

@id("fix-not-reproduced")
@rule("The finding must have been reproduced on this tree first.")
@fix("Have poc_forge reproduce it (`findgate poc`), then run the proof again.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.not_reproduced };

@id("fix-own-reproducer")
@rule("The patch's author does not set the only exam: another principal must have reproduced the finding.")
@fix("Have another principal reproduce it, then run the proof again.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.own_reproducer };

// ---- The patch ----

@id("fix-patch-malformed")
@rule("The patch must be a unified diff of text files.")
@fix("Send the whole output of `git diff`.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.patch_malformed };

@id("fix-patch-leaves-tree")
@rule("The patch must stay inside the tree.")
@fix("Name only regular files, by paths relative to the tree.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.patch_leaves_tree };

@id("fix-patch-does-not-apply")
@rule("The patch must match the pinned files exactly, at the lines that it names.")
@fix("Make the patch against the pinned files.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.patch_does_not_apply };

@id("fix-patch-touches-test")
@rule("The patch may not touch its own test.")
@fix("Take the test out of the patch, and send it on its own.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.patch_touches_test };

@id("fix-patch-breaks-loading")
@rule("The code that a patch changes must still load.")
@fix("Look for a syntax error in the patched file, or for a deleted file that is still imported.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.patch_breaks_loading };

// ---- The regression test ----

@id("fix-test-passes-before")
@rule("The test must fail before the patch.")
@fix("Assert the behaviour that the pinned code lacks. The test runs as a program, so it must start its own cases.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.test_passes_before };

@id("fix-test-fails-without-assertion")
@rule("Before the patch the test must fail by its assertion, not by a crash or an import error.")
@fix("Use only what the pinned tree already has, and check the result with an assertion.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.test_fails_without_assertion };

@id("fix-test-misses-line")
@rule("Before the patch the test must execute the finding's line.")
@fix("Call the code at the finding before the assertion that fails.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.test_misses_line };

@id("fix-test-fails-after")
@rule("The test must pass after the patch.")
@fix("Correct the patch.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.test_fails_after };

@id("fix-test-not-repeatable")
@rule("The test must end the same way on each of its runs.")
@fix("Take chance and timing out of the test.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.test_not_repeatable };

// ---- The executed witness ----

@id("fix-reproducer-silent-before")
@rule("Each recorded reproducer must fire again before the patch.")
@fix("If a secret was redacted from it, send its original text too (`--reproducer`).")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.reproducer_silent_before };

@id("fix-reproducer-fires-after")
@rule("No recorded reproducer may fire after the patch.")
@fix("Correct the patch: it satisfies its own test, but the finding can still be triggered.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.reproducer_fires_after };

@id("fix-reproducer-breaks-after")
@rule("After the patch each recorded reproducer must finish and state its outcome: a crash shows nothing.")
@fix("Keep the interface that the reproducer calls, and the way in which that reports a refusal.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.reproducer_breaks_after };

@id("fix-declared-output-differs")
@rule("Outputs that were declared must be those that the gate computed.")
@fix("Declare what the test really prints, or nothing.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.declared_output_differs };

@id("fix-project-tests-worse")
@rule("The project's own tests must not get worse.")
@fix("Correct the patch. The tests run as they were pinned.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.project_tests_worse };

@id("fix-project-tests-not-comparable")
@rule("If the project's tests fail on both sides, the gate must be able to tell that they got no worse.")
@fix("Have the operator name a `test_command` that works offline in a read-only tree.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.project_tests_not_comparable };

@id("fix-behaviour-changed")
@rule("The patched code must behave like the original in every declared case.")
@fix("Correct the patch, so that it keeps the feature and removes only the fault.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.behaviour_changed };

@id("fix-regression-case-fails")
@rule("The patch must pass every case that an earlier candidate for this finding failed.")
@fix("Correct the patch and run the proof again. If that behaviour is meant to change, a reviewer can retire the case.")
forbid (
  principal,
  action == Action::"mark_fixed",
  resource
)
when { context.regression_case_fails };

// ---- Regression cases ----

@id("only-people-retire-cases")
@rule("An agent never retires a regression case, whatever roles it has.")
@fix("Ask a person with the role reviewer.")
forbid (
  principal is Agent,
  action == Action::"retire_regression_case",
  resource
);
