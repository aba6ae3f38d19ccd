"""Exports programs from PyTorch or JAX, and times tk beside the framework.

A file of programs has a dictionary PROGRAMS, whose keys are their names, and a
function get(name). That gives a torch.nn.Module or a JAX function, and its inputs.
"""

import argparse
import multiprocessing
import os
import re
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from ..cpu.runner import enter_environment
from .measure import HEADER, Result, measure_file

_OWN_PROGRAMS = [Path(__file__).with_name(f"{x}_programs.py") for x in ("torch", "jax")]


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench-front-ends", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=_OWN_PROGRAMS)
    parser.add_argument(
        "--filter", type=re.compile, default="", help="only names that this matches"
    )
    parser.add_argument(
        "--seconds", type=float, default=0.2, help="how long each side is timed"
    )
    arguments = parser.parse_args()
    for file in arguments.files:
        if not file.is_file():
            parser.error(f"there is no file '{file}'")
    return arguments


def _summarize(results: list[Result]) -> str:
    """A sort has no fast schedule, and other work is not tk's to make fast."""
    speedups = {
        result.name: result.framework_ms / result.tk_ms
        for result in results
        if result.ops and not result.sorts and not result.problem
    }
    if not speedups:
        return "No program has tk's ops and no sort."
    worst = min(speedups, key=speedups.__getitem__)
    return (
        f"With tk's ops and no sort, {len(speedups)} programs: "
        f"{statistics.geometric_mean(speedups.values()):.2f}x in geometric mean; "
        f"at worst {speedups[worst]:.2f}x, {worst}."
    )


def main() -> int:
    arguments = _parse_arguments()
    is_right = True
    with tempfile.TemporaryDirectory() as scratch:
        # XLA takes all processors, so the others must too.
        threads = len(os.sched_getaffinity(0))
        # tk's cache is for this run alone, so that its compile times are real.
        enter_environment(threads, Path(scratch), TK_CACHE_DIR=scratch)
        for file in arguments.files:
            print(f"\n{file.name}, on {threads} threads\n\n{HEADER}", flush=True)
            # The frameworks' LLVMs may clash.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
                results = apart.submit(
                    measure_file, file, arguments.filter, arguments.seconds
                ).result()
            print(f"\n{_summarize(results)}", flush=True)
            is_right &= not any(result.is_fault for result in results)
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
