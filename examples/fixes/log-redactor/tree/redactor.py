"""Masks card numbers in log lines: python3 redactor.py < app.log"""

import re
import sys

CARD_NUMBER = re.compile(r"\b(?:\d{4}[ -]?){3}(\d{4})\b")


def redact(line):
    return CARD_NUMBER.sub(r"****-\1", line, count=1)


if __name__ == "__main__":
    sys.stdout.writelines(map(redact, sys.stdin))
