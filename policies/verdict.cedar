// A verdict follows from the record. Nobody chooses it.

@id("verdict-must-be-computed")
@rule("A verdict must be the one that the gate computes from the finding's record.")
@fix("Send the computed verdict or none, or first add the evidence that would change it.")
forbid (
  principal,
  action == Action::"emit_verdict",
  resource
)
when { context.claimed_verdict != context.computed_verdict };
