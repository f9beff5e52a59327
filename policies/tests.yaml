# What the default policies decide. Run with: findgate policy test
# Every rule has a case here whose decision flips if that rule is deleted.
# A fact that a case leaves out is false, 0, empty or "none".
cases:
  # ---- Finding things ----

  - name: a hunter stores a cited finding
    as: pattern_scout
    action: store_finding
    context: &cited { citations: 1, evidence_items: 1, location_resolves: true, specifier_is_pinned: true }
    expect: allow
  - name: the verifier does not store findings
    as: verifier
    action: store_finding
    context: *cited
    expect: deny
    reasons: [default-deny]
  - name: an advocate does not store, even as a hunter
    as: { kind: agent, roles: [pattern_scout, devils_advocate] }
    action: store_finding
    context: *cited
    expect: deny
  - name: a finding with no citation
    as: pattern_scout
    action: store_finding
    context: { <<: *cited, citations: 0 }
    expect: deny
  - name: a finding with one good citation and one invented
    as: pattern_scout
    action: store_finding
    context: { <<: *cited, citations: 2, unresolved_citations: 1 }
    expect: deny
  - name: a finding at a place that does not exist
    as: pattern_scout
    action: store_finding
    context: { <<: *cited, location_resolves: false }
    expect: deny
  - name: a finding with an empty envelope
    as: pattern_scout
    action: store_finding
    context: { <<: *cited, evidence_items: 0 }
    expect: deny
  - name: a finding from another threat model
    as: pattern_scout
    action: store_finding
    context: { <<: *cited, specifier_is_pinned: false }
    expect: deny
  - { name: the static hunter imports, as: static_hunter, action: import_scan, expect: allow }
  - { name: the cartographer maps, as: cartographer, action: record_code_map, expect: allow }
  - { name: a traced chain, as: taint_tracer, action: record_taint_chain, context: { traced: true }, expect: allow }
  - { name: a chain that was only claimed, as: taint_tracer, action: record_taint_chain, expect: deny }
  - { name: an attack chain, as: chain_builder, action: record_attack_chain, context: { findings: 2 }, expect: allow }
  - { name: a triple, as: reflector, action: write_knowledge_triple, context: { findings: 1 }, expect: allow }
  - name: a triple about a finding that does not exist
    as: reflector
    action: write_knowledge_triple
    context: { findings: 2, unknown_findings: 1 }
    expect: deny
  - { name: any principal reads, as: { kind: agent }, action: list_findings, expect: allow }

  # ---- Judging them ----

  - name: a proven rebuttal
    as: devils_advocate
    action: advocate_finding
    context: &proven { verdict: rebutted, proven_witnesses: 1 }
    expect: allow
  - name: a rebuttal whose witness is only located
    as: devils_advocate
    action: advocate_finding
    context: { verdict: rebutted, located_witnesses: 1 }
    expect: deny
  - name: doubt needs no proof
    as: devils_advocate
    action: advocate_finding
    context: { verdict: uncertain, located_witnesses: 1 }
    expect: allow
  - name: a rebuttal of what was reproduced
    as: devils_advocate
    action: advocate_finding
    resource: { poc: reproduced }
    context: *proven
    expect: deny
  - name: a rebuttal of what a person upheld
    as: devils_advocate
    action: advocate_finding
    resource: { upheld_by_person: true }
    context: *proven
    expect: deny
  - name: a rebuttal of a result about other code
    as: devils_advocate
    action: advocate_finding
    resource: { snippet_differs: true }
    context: *proven
    expect: deny

  - name: a reproduction that a run shows
    as: poc_forge
    action: mark_poc_status
    context: { status: reproduced, run_outcome: reproduced }
    expect: allow
  - name: a reproduction with no run
    as: poc_forge
    action: mark_poc_status
    context: { status: reproduced }
    expect: deny
  - name: a reproduction by citation with no taint chain
    as: poc_forge
    action: mark_poc_status
    context: { status: reproduced_by_citation }
    expect: deny
  - name: a refutation after another run fired
    as: poc_forge
    action: mark_poc_status
    context: { status: refuted, run_outcome: refuted, any_run_fired: true }
    expect: deny
  - name: taking a reproduction back
    as: poc_forge
    action: mark_poc_status
    resource: { poc: reproduced }
    context: { status: inconclusive }
    expect: deny

  - name: the computed verdict
    as: verifier
    action: emit_verdict
    context: { claimed_verdict: verified, computed_verdict: verified }
    expect: allow
  - name: another verdict
    as: verifier
    action: emit_verdict
    context: { claimed_verdict: false_positive, computed_verdict: verified }
    expect: deny

  - name: a person dismisses a finding
    as: operator
    action: review_finding
    context: &dismissal { outcome: dismissed, closing: true, has_reason: true }
    expect: allow
  - name: a dismissal with no reason
    as: operator
    action: review_finding
    context: { <<: *dismissal, has_reason: false }
    expect: deny
  - name: an agent does not review, even as a reviewer
    as: { kind: agent, roles: [reviewer] }
    action: review_finding
    context: *dismissal
    expect: deny

  # ---- Proving a fix ----

  - { name: a whole fix proof, as: patcher, action: mark_fixed, expect: allow }
  - &broken-link
    name: an incomplete proof
    as: patcher
    action: mark_fixed
    context: { proof_incomplete: true }
    expect: deny
  - { <<: *broken-link, name: another tree, context: { other_tree: true } }
  - { <<: *broken-link, name: another finding, context: { other_finding: true } }
  - { <<: *broken-link, name: never reproduced, context: { not_reproduced: true } }
  - { <<: *broken-link, name: its own reproducer, context: { own_reproducer: true } }
  - { <<: *broken-link, name: a malformed patch, context: { patch_malformed: true } }
  - { <<: *broken-link, name: a patch outside the tree, context: { patch_leaves_tree: true } }
  - { <<: *broken-link, name: a patch that misfits, context: { patch_does_not_apply: true } }
  - { <<: *broken-link, name: a patched test, context: { patch_touches_test: true } }
  - { <<: *broken-link, name: a syntax error, context: { patch_breaks_loading: true } }
  - { <<: *broken-link, name: a test that never failed, context: { test_passes_before: true } }
  - { <<: *broken-link, name: a crash, context: { test_fails_without_assertion: true } }
  - { <<: *broken-link, name: a test of other code, context: { test_misses_line: true } }
  - { <<: *broken-link, name: a test that still fails, context: { test_fails_after: true } }
  - { <<: *broken-link, name: a flaky test, context: { test_not_repeatable: true } }
  - { <<: *broken-link, name: a dud reproducer, context: { reproducer_silent_before: true } }
  - { <<: *broken-link, name: still reproduced, context: { reproducer_fires_after: true } }
  - { <<: *broken-link, name: a broken reproducer, context: { reproducer_breaks_after: true } }
  - { <<: *broken-link, name: other output, context: { declared_output_differs: true } }
  - { <<: *broken-link, name: broken project tests, context: { project_tests_worse: true } }
  - { <<: *broken-link, name: no count, context: { project_tests_not_comparable: true } }
  - { <<: *broken-link, name: changed behaviour, context: { behaviour_changed: true } }
  - { <<: *broken-link, name: a regression, context: { regression_case_fails: true } }
  - name: an agent does not retire a regression case
    as: { kind: agent, roles: [reviewer] }
    action: retire_regression_case
    expect: deny

  # ---- Handing off ----

  - { name: an open finding is handed off, as: reporter, action: emit_to_seed, expect: allow }
  - name: so is one whose reproducer was refuted
    as: reporter
    action: emit_to_seed
    resource: { severity: high, poc: refuted }
    expect: allow
  - name: a rebutted finding is withheld
    as: reporter
    action: emit_to_seed
    resource: { severity: high, rebuttal_stands: true }
    expect: deny
    reasons: [withhold-rebutted]
  - name: a dismissed finding is withheld
    as: reporter
    action: emit_to_seed
    resource: { severity: high, closing_review: dismissed, closing_reviewers: 1 }
    expect: deny
    reasons: [withhold-closed-by-review]

  # ---- Conducting a hunt ----

  - &next-stage
    name: a hunt goes on to its next stage
    as: operator
    action: start_stage
    context: { call: { stage: between }, previous: static_hunter, stage: taint_tracer }
    expect: allow
  - <<: *next-stage
    name: it skips none
    context: { call: { stage: between }, previous: static_hunter, stage: report }
    expect: deny
  - <<: *next-stage
    name: a stage belongs to a hunt
    context: { previous: static_hunter, stage: taint_tracer }
    expect: deny
  - name: a hunter acts out of turn
    as: pattern_scout
    action: store_finding
    context: { <<: *cited, call: { stage: verifier } }
    expect: deny
  - name: a hunt goes on after the tree was pinned anew
    as: pattern_scout
    action: store_finding
    context: { <<: *cited, call: { stage: lapsed } }
    expect: deny
  - name: such a hunt is resumed
    as: operator
    action: start_hunt
    context: { call: { stage: lapsed } }
    expect: deny
  - name: a hunt's verifier reads the whole threat model
    as: verifier
    action: read_threat_model
    context: { call: { stage: verifier } }
    expect: deny

  # ---- Administering ----

  - { name: the operator applies policies, as: operator, action: apply_policies, expect: allow }
  - name: an agent does not, even as an operator
    as: { kind: agent, roles: [operator] }
    action: apply_policies
    expect: deny
  - { name: removing the last operator, as: operator, action: remove_principal, expect: deny }
  - { name: extending a token, as: operator, action: expire_token, context: { extends: true }, expect: deny }
  - { name: a withdrawal, as: operator, action: withdraw_evidence, context: { has_reason: true }, expect: allow }
  - { name: one with no reason, as: operator, action: withdraw_evidence, expect: deny }
  - name: withdrawing what decisions rest on
    as: operator
    action: withdraw_evidence
    context: { has_reason: true, decides: true }
    expect: deny
  - name: a closed engagement takes no more findings
    as: pattern_scout
    action: store_finding
    context: { <<: *cited, call: { closed: true } }
    expect: deny
  - name: but is still handed off
    as: reporter
    action: emit_to_seed
    resource: { severity: high }
    context: { call: { closed: true } }
    expect: allow
