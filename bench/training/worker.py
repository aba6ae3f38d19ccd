"""What runs in a contestant's process, which holds one case's step at a time."""

import gc
import importlib
import statistics
from dataclasses import dataclass

import numpy as np

from ..cpu.cases import Array
from ..cpu.heap import peak_bytes
from ..cpu.timing import sample, wait_until_idle
from .cases import TK_FORMS, Case, Data, Step

_TRACED_STEPS = 6
# A turn's first calls wake the machine and fill the caches, and are not timed.
_WARMING_SHARE = 0.5
_step: Step | None = None


@dataclass(frozen=True)
class Trace:
    """The results of the first steps, and the gradients of the very first."""

    results: list[Array]
    gradients: list[Array]


def prepare(case: Case, contestant: str, data: Data) -> Trace:
    """Its steps also compile, and grow the heap."""
    global _step
    _step = None
    gc.collect()
    module = importlib.import_module(f".{case.module}", __package__)
    _step = step = module.make(case.name, contestant, data)
    trace = Trace([np.asarray(step.run())], [])
    if step.gradients:
        trace.gradients.extend(np.asarray(x).copy() for x in step.gradients())
        trace.results.extend(np.asarray(step.run()) for _ in range(1, _TRACED_STEPS))
    return trace


def take_turn(seconds: float) -> float:
    """The median time of a step, in ms."""
    assert _step
    sample(_step.run, _WARMING_SHARE * seconds, 1, _step.before)
    times = sample(_step.run, seconds, 1, _step.before)
    wait_until_idle()
    return statistics.median(times)


def measure_memory(contestant: str) -> int:
    """Of two steps, so that the blocks which tk keeps from the first count too."""
    assert _step
    step = _step
    if contestant in TK_FORMS:
        from ..cpu.peers.tk import drop_cached_memory

        drop_cached_memory()
    gc.collect()
    return peak_bytes(lambda: sample(step.run, 0, 2))
