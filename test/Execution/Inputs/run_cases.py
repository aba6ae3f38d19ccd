"""Runs the cases in a file's comments. usage: run_cases.py FILE TK-RUN...

// CASE: entry | input | input
// GIVES: first result | second result      or      // FAILS: message
"""

import subprocess
import sys
from itertools import pairwise
from pathlib import Path

path, *tk_run = sys.argv[1:]
lines = [line[3:] for line in Path(path).read_text().splitlines()]
cases = [pair for pair in pairwise(lines) if pair[0].startswith("CASE: ")]
assert cases

failures = 0
for case, outcome in cases:
    entry, *inputs = case.removeprefix("CASE: ").split(" | ")
    kind, expected = outcome.split(": ", 1)
    command = [*tk_run, path, f"--entry={entry}"]
    command += [f"--input={value}" for value in inputs]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if kind == "GIVES":
        ok = run.returncode == 0 and run.stdout.splitlines() == expected.split(" | ")
    else:
        ok = run.returncode == 1 and expected in run.stderr
    if not ok:
        failures += 1
        print(f"{case}\n{outcome}\nbut got:\n{run.stdout}{run.stderr[:2000]}")
sys.exit(failures > 0)
