// What is recorded rests on evidence that the gate gathered, under the threat model in force.

@id("finding-needs-evidence")
@rule("The evidence envelope that the gate builds from a finding's citations must not be empty.")
@fix("Give at least one citation that resolves.")
forbid (
  principal,
  action == Action::"store_finding",
  resource
)
when { context.evidence_items == 0 };

@id("finding-needs-pinned-specifier")
@rule("A finding must have been found under the threat model in force.")
@fix("Check the finding against the tree as it is pinned now, then send the current `specifier_hash` or none.")
forbid (
  principal,
  action == Action::"store_finding",
  resource
)
unless { context.specifier_is_pinned };

@id("taint-chain-must-be-traced")
@rule("A taint chain is recorded only if the gate's own tracer finds it.")
@fix("Name the weakness and sink of a chain that the tracer reports, or track your idea as a hypothesis.")
forbid (
  principal,
  action == Action::"record_taint_chain",
  resource
)
unless { context.traced };

@id("linked-findings-must-exist")
@rule("An attack chain or knowledge triple must rest on stored findings, and on nothing else.")
@fix("List in `findings` the ids of stored findings.")
forbid (
  principal,
  action in [Action::"record_attack_chain", Action::"write_knowledge_triple"],
  resource
)
when { context.findings == 0 || context.unknown_findings > 0 };
