cases:
  - name: a refuted finding is withheld
    as: reporter
    action: emit_to_seed
    resource: { poc: refuted }
    expect: deny
    reasons: [withhold-refuted]
  - name: an inconclusive run withholds nothing
    as: reporter
    action: emit_to_seed
    resource: { poc: inconclusive }
    expect: allow
  - name: a person outranks the run
    as: reporter
    action: emit_to_seed
    resource: { poc: refuted, upheld_by_person: true }
    expect: allow
