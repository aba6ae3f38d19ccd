"""Checks the PTX of the kit's programs, and of the linalg schedules.

Usage: check_ptx.py FOLDER [PTXAS]
"""

import re
import subprocess
import sys
from pathlib import Path

from gpu.build import write_programs

folder, *ptxas = sys.argv[1:]
Path(folder).mkdir(exist_ok=True)
WIDE = r"global[.\w]*\.(v4\.[bfu]32|v2\.[bfu]64)"


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


spilling = []
for program in [*write_programs(Path(folder)), Path(__file__).parent / "linalg.mlir"]:
    path = Path(folder, program.stem + ".ptx")
    run("tk-compile", program, "--target=cuda", "--emit=ptx", "-o", path)
    ptx = path.read_text()
    assert ".entry" in ptx, path
    library = r"__nv_|\.extern(?! \.shared)|\bcall\b"
    assert not re.search(library, ptx), f"{path} needs a library"
    assert ".p2align" not in ptx, f"{path} has a directive that PTX lacks"
    # Where atomics set the pace, neighbouring threads take neighbouring elements.
    if not re.search(r"scatter_nd|coo\(", program.read_text()):
        assert re.search(rf"\bld\.{WIDE}", ptx), f"{path} has no 16-byte load"
        # Each dot product comes from other threads than its neighbours.
        if "sampled_matmul" not in program.read_text():
            assert re.search(rf"\bst\.{WIDE}", ptx), f"{path} has no 16-byte store"
    for chip in ("sm_80", "sm_90", "sm_100") if ptxas else ():
        report = run(*ptxas, "-v", f"-arch={chip}", path, "-o", "/dev/null")
        spills = re.findall(r"for (\w+)\s+\d+ bytes stack frame, (\d+) bytes", report)
        assert len(spills) == ptx.count(".entry"), report
        spilling += [(path.name, chip, *spill) for spill in spills if spill[1] != "0"]
assert not spilling, spilling
