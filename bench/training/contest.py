"""Checks, times and weighs one case's step in every contestant's process."""

import multiprocessing
import statistics
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any

import numpy as np

from ..cpu.cases import Array
from . import worker
from .cases import TK_FORMS, Case, Data
from .results import Outcome

# Mostly for the log-space minGRU, which loses digits to sums that reach the thousands.
TOLERANCE = 1e-3
# A gradient that should be zero, as of a bias under a softmax, is all rounding error.
# So no array counts as smaller than this share of the largest.
_LEAST_NORM = 1e-3


class Processes:
    """One for each contestant, since compiling for one changes how Dynamo traces."""

    def __init__(self) -> None:
        self._pools: dict[str, ProcessPoolExecutor] = {}

    def ask(self, contestant: str, function: Callable[..., Any], *given: object) -> Any:
        if contestant not in self._pools:
            context = multiprocessing.get_context("spawn")
            self._pools[contestant] = ProcessPoolExecutor(1, context)
        try:
            return self._pools[contestant].submit(function, *given).result()
        except BrokenExecutor:
            del self._pools[contestant]
            raise

    def close(self) -> None:
        for pool in self._pools.values():
            pool.shutdown()


def difference(actual: list[Array], expected: list[Array]) -> float:
    """The largest of any array, by the 2-norm and relative to the array expected."""
    if [x.shape for x in actual] != [x.shape for x in expected]:
        return np.inf
    if not expected:
        return 0
    errors = [np.linalg.norm(a - b) for a, b in zip(actual, expected, strict=True)]
    norms = np.array([np.linalg.norm(x) for x in expected])
    return float(np.max(errors / np.maximum(norms, _LEAST_NORM * norms.max())))


def check(outcome: Outcome, trace: worker.Trace, expected: worker.Trace) -> None:
    outcome["differences"] = {
        "gradients": difference(trace.gradients, expected.gradients),
        "results": difference(trace.results, expected.results),
    }
    for what, amount in outcome["differences"].items():
        if not amount <= TOLERANCE:
            outcome["error"] = f"the {what} differ by {amount:.1e}"


def hold(
    case: Case,
    contestants: list[str],
    data: Data,
    processes: Processes,
    rounds: int,
    seconds: float,
) -> dict[str, Outcome]:
    """In each round, a contestant is timed for `seconds`, and a step at least."""
    outcomes: dict[str, Outcome] = {name: {} for name in contestants}

    def ask(name: str, function: Callable[..., Any], *given: object) -> Any:
        """Gives None once the contestant has failed."""
        try:
            if "error" not in outcomes[name]:
                return processes.ask(name, function, *given)
        except Exception as error:
            outcomes[name]["error"] = f"{type(error).__name__}: {error}".strip()
        return None

    traces = {name: ask(name, worker.prepare, case, name, data) for name in contestants}
    expected = traces.get(case.rivals[0])
    for name, trace in traces.items():
        if name in TK_FORMS and trace and expected:
            check(outcomes[name], trace, expected)
        if trace and trace.gradients:
            outcomes[name]["losses"] = [float(loss) for loss in trace.results]

    turns: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(rounds):
        for name, times in turns.items():
            times.append(ask(name, worker.take_turn, seconds))
    for name, times in turns.items():
        peak = ask(name, worker.measure_memory, name)
        if "error" not in outcomes[name]:
            outcomes[name]["ms"] = statistics.median(times)
            outcomes[name]["peak_bytes"] = peak
    return outcomes
