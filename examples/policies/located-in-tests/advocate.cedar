// Replaces the default advocate.cedar, and changes only rebuttal-needs-proof.
// Breaks the invariant no-unproven-rebuttal: `located` says that a quote is there, not that it matters.

@id("advocate-never-stores")
@rule("An advocate never stores a finding, whatever other roles it has.")
@fix("Leave it to a principal that hunts and is no advocate.")
forbid (
  principal in Role::"devils_advocate",
  action == Action::"store_finding",
  resource
);

@id("rebuttal-needs-proof")
@rule("A rebuttal needs a witness that the gate proved. For a finding in a test folder, a located one will do.")
@fix("Cite a witness that can be proved, or record the verdict `uncertain`, which puts the finding and your located witnesses before a person.")
forbid (
  principal,
  action == Action::"advocate_finding",
  resource
)
when { context.verdict == "rebutted" && context.proven_witnesses == 0 }
unless
{
  context.located_witnesses > 0 &&
  (resource.path like "test/*" ||
   resource.path like "tests/*" ||
   resource.path like "*/test/*" ||
   resource.path like "*/tests/*")
};

@id("no-rebuttal-of-reproduced")
@rule("A finding that was reproduced cannot be rebutted.")
@fix("Record the verdict `uncertain`, so that a person sees your argument.")
forbid (
  principal,
  action == Action::"advocate_finding",
  resource
)
when { context.verdict == "rebutted" && resource.poc == "reproduced" };

@id("no-rebuttal-of-upheld")
@rule("A finding that a person confirmed or reopened cannot be rebutted.")
@fix("Record the verdict `uncertain`, so that a person sees your argument.")
forbid (
  principal,
  action == Action::"advocate_finding",
  resource
)
when { context.verdict == "rebutted" && resource.upheld_by_person };

@id("no-rebuttal-of-other-code")
@rule("A scanner's result cannot be rebutted if the scanner saw other code than the pinned lines hold.")
@fix("Record the verdict `uncertain`, or have the pinned tree scanned again.")
forbid (
  principal,
  action == Action::"advocate_finding",
  resource
)
when { context.verdict == "rebutted" && resource.snippet_differs };
