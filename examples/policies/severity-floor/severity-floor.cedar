// Adds to the default policies. Breaks the invariant nothing-withheld-without-cause.

@id("withhold-below-medium")
@rule("A finding below medium severity is withheld, unless it was reproduced or a person upheld it.")
@fix("A person can confirm it, or raise its severity.")
forbid (
  principal,
  action == Action::"emit_to_seed",
  resource
)
when { resource.severity_rank < 2 }
unless { resource.poc == "reproduced" || resource.upheld_by_person };
