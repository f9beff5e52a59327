test_command: [node, checks.js]
