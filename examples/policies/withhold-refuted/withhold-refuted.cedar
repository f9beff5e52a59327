// Adds to the default policies. Breaks the invariant nothing-withheld-without-cause:
// a refuted reproducer shows only that one input did not fire, and an agent chose that input.

@id("withhold-refuted")
@rule("A finding whose reproducer was refuted is withheld, unless a person upheld it.")
@fix("Run a reproducer that fires, or have a person confirm the finding.")
forbid (
  principal,
  action == Action::"emit_to_seed",
  resource
)
when { resource.poc == "refuted" }
unless { resource.upheld_by_person };
