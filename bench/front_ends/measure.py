"""Takes each program of a file through tk, checks it and times it."""

import re
import runpy
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tk_mlir
from numpy.typing import NDArray
from tk_mlir._tools import find_tool

from ..cpu.peers import Call
from ..cpu.timing import sample, sample_until_settled, take_turn, wait_until_idle
from .frameworks import adopt

HEADER = (
    "| program | framework, ms | tk, ms | speedup | compile, s | tk's ops |\n"
    "|---|--:|--:|--:|--:|---|"
)
_ROUNDS, _WARMING_RATIO = 5, 2
# Relative to an element plus the mean size of all, as the order of sums is free.
_TOLERANCE = 1e-4


@dataclass
class Result:
    name: str
    # Why there are no times, and whether that is tk's fault.
    problem: str = ""
    is_fault: bool = False
    ops: list[str] = field(default_factory=list)
    sorts: bool = False
    framework_ms: float = 0
    tk_ms: float = 0
    compile_seconds: float = 0

    def __str__(self) -> str:
        if self.problem:
            return f"| {self.name} | | | | | {self.problem} |"
        return (
            f"| {self.name} | {self.framework_ms:.3f} | {self.tk_ms:.3f} "
            f"| {self.framework_ms / self.tk_ms:.2f}x | {self.compile_seconds:.1f} "
            f"| {', '.join(self.ops)} |"
        )


def _find_ops(text: str) -> list[str]:
    imported = subprocess.run(
        [
            find_tool("tk-opt"),
            "--tk-import",
            "--mlir-elide-resource-strings-if-larger=0",
        ],
        input=text,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    return sorted(set(re.findall(r"= tk\.(\w+)", imported)))


def check(actual: Any, expected: list[NDArray[Any]]) -> None:
    """Raises AssertionError unless tk's results are the framework's."""
    results = actual if isinstance(actual, tuple) else (actual,)
    for result, wanted in zip(results, expected, strict=True):
        if wanted.dtype.kind in "biu":
            np.testing.assert_array_equal(result, wanted, strict=True)
            continue
        finite = np.abs(wanted[np.isfinite(wanted)])
        slack = _TOLERANCE * finite.mean() if finite.size else 0
        np.testing.assert_allclose(result, wanted, _TOLERANCE, slack)


def _race(calls: list[Call], seconds: float) -> list[float]:
    """They take short turns, so that a slow spell of the machine falls on all."""
    for call in calls:
        sample_until_settled(call)
        # New threads may share a processor for a while.
        sample(call, _WARMING_RATIO * seconds, 1)
    turns: list[list[float]] = [[] for _ in calls]
    for _ in range(_ROUNDS):
        for call, times in zip(calls, turns, strict=True):
            wait_until_idle()
            times += take_turn([call], seconds / _ROUNDS)
    return [statistics.median(times) for times in turns]


def _describe(error: Exception) -> str:
    return " ".join(str(error).split())[:150].replace("|", "/")


def _measure(name: str, function: Any, inputs: Any, seconds: float) -> Result:
    program = adopt(function, inputs)
    try:
        exported = program.export()
    except Exception as error:
        return Result(name, f"cannot be exported: {_describe(error)}")
    result = Result(name, sorts=bool(re.search(r"(tm_tensor|hlo)\.sort", exported)))
    try:
        start = time.perf_counter()
        text = program.convert(exported)
        main = tk_mlir.compile(text).main
        result.compile_seconds = time.perf_counter() - start
        check(main(*program.inputs), program.expected)
    except (tk_mlir.Error, AssertionError) as error:
        return Result(name, f"FAILS: {_describe(error)}", is_fault=True)
    result.ops = _find_ops(text)
    result.framework_ms, result.tk_ms = _race(
        [program.run, lambda: main(*program.inputs)], seconds
    )
    return result


def measure_file(file: Path, names: re.Pattern[str], seconds: float) -> list[Result]:
    """Prints a row for each program."""
    programs = runpy.run_path(str(file))
    results = []
    for name in filter(names.search, programs["PROGRAMS"]):
        try:
            function, inputs = programs["get"](name)
        except ImportError as error:
            results.append(Result(name, f"cannot be made: {error}"))
        else:
            results.append(_measure(name, function, inputs, seconds))
        print(results[-1], flush=True)
    return results
