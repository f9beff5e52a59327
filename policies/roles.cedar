// Who may ask for what. Whatever no rule permits is denied.
// A permit only opens the door: the other files forbid a request whose evidence falls short.

@id("cartographer-maps")
@rule("The role cartographer may have the tree mapped.")
permit (
  principal in Role::"cartographer",
  action == Action::"record_code_map",
  resource
);

@id("hunters-store-findings")
@rule("The three hunting roles may store findings and track hypotheses.")
permit (
  principal,
  action in [Action::"store_finding", Action::"track_hypothesis"],
  resource
)
when
{
  principal in [Role::"static_hunter",
   Role::"taint_tracer",
   Role::"pattern_scout"]
};

@id("static-hunter-imports-scans")
@rule("The role static_hunter may import a scanner's output.")
permit (
  principal in Role::"static_hunter",
  action in
    [Action::"import_scan", Action::"read_scan", Action::"finish_import"],
  resource
);

@id("taint-tracer-records-chains")
@rule("The role taint_tracer may record taint chains.")
permit (
  principal in Role::"taint_tracer",
  action == Action::"record_taint_chain",
  resource
);

@id("chain-builder-links-findings")
@rule("The role chain_builder may link findings into attack chains.")
permit (
  principal in Role::"chain_builder",
  action == Action::"record_attack_chain",
  resource
);

@id("advocate-argues")
@rule("The role devils_advocate may confirm, doubt or rebut a finding.")
permit (
  principal in Role::"devils_advocate",
  action == Action::"advocate_finding",
  resource
);

@id("poc-forge-reproduces")
@rule("The role poc_forge may have the gate run a reproducer, and record whether a finding was reproduced.")
permit (
  principal in Role::"poc_forge",
  action in [Action::"run_reproducer", Action::"mark_poc_status"],
  resource
);

@id("patcher-proves-fixes")
@rule("The role patcher may have the gate try out a patch, and record that it fixes a finding.")
permit (
  principal in Role::"patcher",
  action in
    [Action::"run_fix_proof",
     Action::"compare_behaviour",
     Action::"mark_fixed"],
  resource
);

@id("verifier-emits-verdicts")
@rule("The role verifier may emit a finding's verdict.")
permit (
  principal in Role::"verifier",
  action == Action::"emit_verdict",
  resource
);

@id("reviewer-reviews")
@rule("The role reviewer may review a finding, and retire its regression cases.")
permit (
  principal in Role::"reviewer",
  action in [Action::"review_finding", Action::"retire_regression_case"],
  resource
);

@id("reflector-writes-knowledge")
@rule("The role reflector may write down what the engagement taught.")
permit (
  principal in Role::"reflector",
  action == Action::"write_knowledge_triple",
  resource
);

@id("reporter-hands-off")
@rule("The role reporter may issue the seed and put findings into it.")
permit (
  principal in Role::"reporter",
  action in [Action::"issue_seed", Action::"emit_to_seed"],
  resource
);

@id("principals-read")
@rule("Every principal may read the findings, the pinned code and the journal.")
permit (
  principal,
  action in Action::"read",
  resource
);

@id("operator-administers")
@rule("The role operator may change principals, tokens, policies and the threat model, conduct hunts, and close the engagement.")
permit (
  principal in Role::"operator",
  action in Action::"administer",
  resource
);
