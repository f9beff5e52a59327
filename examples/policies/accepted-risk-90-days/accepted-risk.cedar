// Adds to the default policies. It keeps every invariant.

@id("accepted-risk-expires")
@rule("A risk is accepted for 90 days at most. Then the finding is back in the handoff.")
@fix("Give a date within 90 days in `expires`.")
forbid (
  principal,
  action == Action::"review_finding",
  resource
)
when { context.outcome == "accepted_risk" }
unless { context.expires && context.expires_in_days <= 90 };
