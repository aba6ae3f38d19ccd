"""Lists each case that is far slower for each element than a neighbour, or slower
than NumPy and SciPy. All sizes are dynamic, so a few programs serve all cases.
"""

import argparse
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..cpu.cases import Array
from ..cpu.command import positive
from ..cpu.markdown import format_ms, format_ratio, table
from ..cpu.timing import sample, wait_until_idle
from .named import NAMED
from .series import Series, list_series
from .trials import MakeTrial, Trial

_CLIFF = 3
# A suspect is timed again this many times, so that a disturbance lists nothing.
_RETRIES = 2


@dataclass
class Timing:
    """The shortest times so far."""

    ms: float = math.inf
    rival_ms: float = math.inf
    elements: int = 1

    @property
    def ns_each(self) -> float:
        return self.ms * 1e6 / self.elements

    def take(self, make: MakeTrial, seconds: float, name: str) -> None:
        trial = make()
        results: list[Any] = []
        [first_ms] = sample(lambda: results.append(trial.rival()), 0, 1)
        _compare(trial, results[0], name)
        self.elements = trial.elements
        if trial.rival_spins:
            wait_until_idle()
        self.ms = min(self.ms, *sample(trial.tk, seconds, 3))
        self.rival_ms = min(self.rival_ms, first_ms)
        # One call is enough of a rival that is far behind.
        if self.rival_ms < 10 * self.ms:
            self.rival_ms = min(self.rival_ms, *sample(trial.rival, seconds / 2, 2))


def _compare(trial: Trial, expected: Array, name: str) -> None:
    """Only that both do the same work: the tests hold tk to its bounds."""
    actual = trial.tk()
    # NumPy rounds each step to 16 bits, and so drifts far off.
    if expected.itemsize == 2:
        return
    step = expected.size // 1000 | 1
    actual, expected = np.asarray(actual).flat[::step], expected.flat[::step]
    largest = abs(expected[np.isfinite(expected)]).max(initial=0)
    if not np.allclose(actual, expected, rtol=1e-2, atol=1e-3 * largest):
        raise SystemExit(f"{name}: tk and its rival disagree")


def _sweep(series: Series, options: argparse.Namespace) -> list[list[str]]:
    """A line of the table for each case that is to be listed."""
    names = [name for name in series.cases if re.search(options.cases, name)]
    timings = {name: Timing() for name in names}

    def compare_with_neighbours(name: str) -> float | None:
        others = [timings[n] for n in series.list_neighbours(name) if n in timings]
        return max((timings[name].ns_each / t.ns_each for t in others), default=None)

    def find_faults(name: str) -> list[str]:
        is_cliff = (compare_with_neighbours(name) or 0) > _CLIFF
        is_behind = timings[name].ms > timings[name].rival_ms
        return ["cliff"] * is_cliff + ["behind"] * is_behind

    suspects = names
    for _ in range(1 + _RETRIES):
        for name in suspects:
            timings[name].take(series.cases[name], options.seconds, name)
        suspects = [name for name in names if find_faults(name)]
    return [
        [
            name,
            format_ms(timings[name].ms),
            format_ms(timings[name].ns_each),
            format_ratio(compare_with_neighbours(name)),
            format_ratio(timings[name].ms, timings[name].rival_ms),
            ", ".join(find_faults(name)),
        ]
        for name in (names if options.all else suspects)
    ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.sweep", description=__doc__)
    add = parser.add_argument
    add("--cases", default="", help="only those whose names match this expression")
    add("--all", action="store_true", help="list the sound cases too")
    add("--seconds", type=positive, default=0.008, help="for each case (%(default)s)")
    options = parser.parse_args()
    everything = [*NAMED, *list_series()]
    count = sum(bool(re.search(options.cases, n)) for s in everything for n in s.cases)
    if not count:
        parser.error(f"no case matches '{options.cases}'")
    lines = [line for series in everything for line in _sweep(series, options)]
    print(table("case|ms|ns an element|/ neighbour|/ NumPy, SciPy|fault", lines))
    print(f"\n{sum(bool(line[-1]) for line in lines)} of {count} cases have a fault.")


if __name__ == "__main__":
    main()
