cases:
  - name: 90 days are allowed
    as: operator
    action: review_finding
    context: &accepted { outcome: accepted_risk, closing: true, has_reason: true, expires: true, expires_in_days: 90 }
    expect: allow
  - name: 91 are not
    as: operator
    action: review_finding
    context: { <<: *accepted, expires_in_days: 91 }
    expect: deny
    reasons: [accepted-risk-expires]
  - name: nor is for ever
    as: operator
    action: review_finding
    context: { <<: *accepted, expires: false, expires_in_days: 0 }
    expect: deny
    reasons: [accepted-risk-expires]
  - name: a dismissal needs no date
    as: operator
    action: review_finding
    context: { outcome: dismissed, closing: true, has_reason: true }
    expect: allow
