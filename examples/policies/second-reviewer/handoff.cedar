// Replaces the default handoff.cedar. It keeps every invariant.

@id("withhold-rebutted")
@rule("A finding with a standing rebuttal is withheld.")
@fix("A reproduction, or a person who reopens it, overturns the rebuttal.")
forbid (
  principal,
  action == Action::"emit_to_seed",
  resource
)
when { resource.rebuttal_stands };

@id("withhold-closed-by-review")
@rule("A finding that a person's standing review closed is withheld. A critical one takes two people.")
@fix("A person can reopen it.")
forbid (
  principal,
  action == Action::"emit_to_seed",
  resource
)
when { resource.closing_review != "none" }
unless { resource.severity == "critical" && resource.closing_reviewers < 2 };

@id("critical-stays-critical")
@rule("Nobody lowers a critical finding, or one person could regrade it and then close it alone.")
@fix("Leave out `severity`. Two people can close the finding.")
forbid (
  principal,
  action == Action::"review_finding",
  resource
)
when { resource.severity == "critical" && context.new_severity_rank < 4 };
