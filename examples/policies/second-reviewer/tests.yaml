cases:
  - name: one person's dismissal leaves a critical finding in the handoff
    as: reporter
    action: emit_to_seed
    resource: { severity: critical, closing_review: dismissed, closing_reviewers: 1 }
    expect: allow
  - name: a second person's withholds it
    as: reporter
    action: emit_to_seed
    resource: { severity: critical, closing_review: dismissed, closing_reviewers: 2 }
    expect: deny
    reasons: [withhold-closed-by-review]
  - name: one person is enough below critical
    as: reporter
    action: emit_to_seed
    resource: { severity: high, closing_review: dismissed, closing_reviewers: 1 }
    expect: deny
  - name: regrading is no way around it
    as: operator
    action: review_finding
    resource: { severity: critical }
    context: { outcome: regraded, has_reason: true, new_severity_rank: 3 }
    expect: deny
    reasons: [critical-stays-critical]
