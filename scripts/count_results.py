"""Sums up the JSON results of a lit run in one line."""

import json
import sys
from collections import Counter
from pathlib import Path

codes = Counter(
    test["code"] for test in json.loads(Path(sys.argv[1]).read_bytes())["tests"]
)
failed = sum(codes[code] for code in ("FAIL", "TIMEOUT", "UNRESOLVED", "XPASS"))
print(f"{codes['PASS']} passed, {failed} failed")
