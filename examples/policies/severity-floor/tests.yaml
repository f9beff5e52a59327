cases:
  - name: a low finding is withheld
    as: reporter
    action: emit_to_seed
    resource: { severity: low }
    expect: deny
    reasons: [withhold-below-medium]
  - name: a medium one is handed off
    as: reporter
    action: emit_to_seed
    resource: { severity: medium }
    expect: allow
  - name: so is a low one that was reproduced
    as: reporter
    action: emit_to_seed
    resource: { severity: low, poc: reproduced }
    expect: allow
  - name: and one that a person upheld
    as: reporter
    action: emit_to_seed
    resource: { severity: info, upheld_by_person: true }
    expect: allow
