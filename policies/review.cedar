// A review is a named person's word. It can close a finding without proof, so no agent gives one.

@id("only-people-review")
@rule("An agent never reviews a finding, whatever roles it has.")
@fix("Ask a person. An advocate can record `uncertain` with a recommendation for them.")
forbid (
  principal is Agent,
  action == Action::"review_finding",
  resource
);

@id("review-needs-reason")
@rule("A review must give its reason.")
@fix("Say why in `reason`.")
forbid (
  principal,
  action == Action::"review_finding",
  resource
)
unless { context.has_reason };
