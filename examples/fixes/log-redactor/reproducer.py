from redactor import redact

logged = redact("replaced card 0000 1111 2222 3333 with 4444 5555 6666 7777")
print(logged)
print("findgate: reproduced" if "4444 5555" in logged else "findgate: refuted")
