// A finding points at something real.

@id("finding-needs-citation")
@rule("A finding must cite something.")
@fix("Add to `citations` a quote of the pinned code, a result of an imported scan, a taint chain or a tracked hypothesis.")
forbid (
  principal,
  action == Action::"store_finding",
  resource
)
when { context.citations == 0 };

@id("citations-must-resolve")
@rule("Every citation must resolve: the gate looks each one up.")
@fix("Correct or remove the citations that do not resolve.")
forbid (
  principal,
  action in [Action::"store_finding", Action::"track_hypothesis"],
  resource
)
when { context.unresolved_citations > 0 };

@id("location-must-resolve")
@rule("A finding's location must be lines of a pinned file, unless a cited scanner result gives it.")
@fix("Give a path relative to the tree, and lines that the file has.")
forbid (
  principal,
  action == Action::"store_finding",
  resource
)
unless { context.location_resolves };
