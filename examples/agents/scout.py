"""A pattern scout that works through `findgate serve`, with only Python's standard library.

    FINDGATE_TOKEN=$(findgate token issue pattern_scout) python3 scout.py http://127.0.0.1:7411
"""

import json
import os
import sys
import time
import urllib.error
import urllib.request

URL = sys.argv[1].rstrip("/") if len(sys.argv) > 1 else "http://127.0.0.1:7411"
TOKEN = os.environ.get("FINDGATE_TOKEN") or sys.exit("Set FINDGATE_TOKEN.")


def ask(action, **fields):
    """Returns the gate's answer. A denial is an answer too: look at its "decision"."""
    request = urllib.request.Request(
        f"{URL}/v1/actions/{action}",
        data=json.dumps(fields).encode(),
        headers={"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"},
    )
    for pause in (0, 1, 2, 4):
        time.sleep(pause)
        try:
            with urllib.request.urlopen(request, timeout=60) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            problem = error.read().decode()
            if error.code not in (429, 503):
                break
        except OSError as error:
            problem = f"Cannot reach {URL}: {error}"
    sys.exit(problem)


search = ask("search_source", query=["exec(*+", "os.system(*+"])
if search["decision"] == "deny":
    sys.exit(search["message"])

for match in search["result"]["matches"]:
    place = {"path": match["path"], "start_line": match["line"]}
    answer = ask(
        "store_finding",
        title="A shell command is built from pieces",
        severity="high",
        cwes=["CWE-78"],
        location=place,
        citations=[{"type": "code", **place, "quote": match["text"]}],
        # With a key, a retry or a second run stores nothing twice.
        idempotency_key=f"shell {match['path']}:{match['line']}",
    )
    print(answer["decision"], answer["message"])
