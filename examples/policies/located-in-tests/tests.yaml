cases:
  - name: a located witness rebuts a finding in a test folder
    as: devils_advocate
    action: advocate_finding
    resource: { path: packages/api/test/login.js }
    context: &located { verdict: rebutted, located_witnesses: 1 }
    expect: allow
  - name: but not in a folder that only ends in "test"
    as: devils_advocate
    action: advocate_finding
    resource: { path: src/latest/login.js }
    context: *located
    expect: deny
    reasons: [rebuttal-needs-proof]
  - name: an invented witness rebuts nothing
    as: devils_advocate
    action: advocate_finding
    resource: { path: test/login.js }
    context: { verdict: rebutted, unresolved_witnesses: 1 }
    expect: deny
  - name: a reproduced finding still cannot be rebutted
    as: devils_advocate
    action: advocate_finding
    resource: { path: test/login.js, poc: reproduced }
    context: *located
    expect: deny
