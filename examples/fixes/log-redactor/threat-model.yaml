test_command: [python3, -m, unittest]
