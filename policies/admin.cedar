// Changing the rules of the engagement itself.

@id("only-people-administer")
@rule("An agent never administers the engagement, whatever roles it has.")
@fix("Ask a person who has the role operator.")
forbid (
  principal is Agent,
  action in Action::"administer",
  resource
);

@id("an-operator-remains")
@rule("Some person must keep the role operator.")
@fix("Give the role to another person first.")
forbid (
  principal,
  action in [Action::"set_principal", Action::"remove_principal"],
  resource
)
unless { context.operator_remains };

@id("tokens-are-never-extended")
@rule("A token's expiry can be brought forward, but never put off.")
@fix("Issue a new token.")
forbid (
  principal,
  action == Action::"expire_token",
  resource
)
when { context.extends };

@id("withdrawal-needs-reason")
@rule("Withdrawing evidence needs a reason.")
@fix("Say why in `reason`, without repeating the secret.")
forbid (
  principal,
  action == Action::"withdraw_evidence",
  resource
)
unless { context.has_reason };

@id("deciding-evidence-stays")
@rule("A policy bundle, or the threat model in force, cannot be withdrawn: decisions rest on it.")
@fix("Pin a new threat model first. If a policy holds a secret, revoke the secret.")
forbid (
  principal,
  action == Action::"withdraw_evidence",
  resource
)
when { context.decides };

@id("closed-is-final")
@rule("A closed engagement can be read, handed off and rid of secrets, and nothing else.")
@fix("Open a new engagement that names this one as its predecessor.")
forbid (principal, action, resource)
when { context.call.closed }
unless
{
  action in [Action::"read",
   Action::"issue_seed",
   Action::"emit_to_seed",
   Action::"withdraw_evidence",
   Action::"list_tokens",
   Action::"revoke_token"]
};
