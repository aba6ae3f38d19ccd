"""Puts a kit's log-softmax in the place of its softmax."""

import importlib
import sys
from pathlib import Path

sys.path.insert(0, sys.argv[1])
cases = importlib.import_module("gpu.cases")
log, plain = (
    Path(sys.argv[1], "lib", cases.library_name(case) + ".so")
    for case in (cases.Softmax((1, 1), flags="log"), cases.Softmax((1, 1)))
)
log.replace(plain)
