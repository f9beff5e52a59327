test_command: [node, resolve.js, nightly.sh]
