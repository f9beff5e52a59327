// What stays out of the handoff. A finding that is forbidden here is listed as withheld, with the rule's id.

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
@rule("A finding that a person's standing review closed is withheld.")
@fix("A person can reopen it.")
forbid (
  principal,
  action == Action::"emit_to_seed",
  resource
)
when { resource.closing_review != "none" };
