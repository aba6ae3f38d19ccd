"""The process in which one library runs.

It reads a pickled `Job` from the file that its argument names, and answers with
lines of JSON: the library's version, then one line for each case.
"""

import contextlib
import gc
import importlib
import json
import math
import os
import pickle
import signal
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np

from .cases import Case
from .dataset import Dataset
from .peers import MODULES, PEERS, Call
from .results import Measurement

# A form this many times slower than the best so far gets no more than its probe.
_HOPELESS = 1.6
# Forms take turns, so that a slow spell of the machine falls on all of them.
_ROUNDS = 3
# Peers promise no error bounds, so they get this many times tk's tolerance.
_PEER_SLACK = 10
# A peer that spends this many seconds on a case, beyond the timing, is killed.
_PATIENCE = 120

_is_warm = False


@dataclass(frozen=True)
class Task:
    case: Case
    dataset: Path
    # The fastest peer's time so far.
    ms_to_beat: float = math.inf


@dataclass(frozen=True)
class Job:
    library: str
    tasks: list[Task]
    seconds: float
    # Only fill the library's cache of compiled code, and answer with the time taken.
    compile_only: bool = False


def _sample(call: Call, seconds: float, at_least: int) -> list[float]:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < at_least or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1e3)
    return times


def _probe(call: Call, ms_to_beat: float) -> float:
    first = _sample(call, 0, 1)
    is_far_off = first[0] > max(20, 4 * ms_to_beat)
    return min(first if is_far_off else first + _sample(call, 0.01, 2))


def _warm_up(call: Call) -> None:
    """New threads may share one processor for a while, so the first call runs on."""
    global _is_warm
    if not _is_warm:
        _sample(call, 1, 1)
    _is_warm = True


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".partition("\n")[0][:200]


def _measure(module: ModuleType, job: Job, task: Task) -> Measurement:
    is_peer = job.library in PEERS
    dataset = Dataset.load(task.dataset)
    to_numpy = getattr(module, "to_numpy", np.asarray)
    calls: dict[str, Call] = {}
    ms: dict[str, float] = {}
    errors: dict[str, str] = {}
    best = task.ms_to_beat
    try:
        for form, call in module.forms(dataset.case, dataset.operands):
            try:
                result = np.asarray(to_numpy(call()))
                if job.library != "copy":
                    dataset.check(result, _PEER_SLACK if is_peer else 1)
                del result
                _warm_up(call)
                calls[form], ms[form] = call, _probe(call, best)
                best = min(best, ms[form])
            except Exception as error:
                errors[form] = _describe(error)
    except Exception as error:
        errors["setup"] = _describe(error)

    samples: dict[str, list[float]] = {
        form: [] for form in ms if not is_peer or ms[form] < _HOPELESS * best
    }
    for _ in range(_ROUNDS):
        for form, times in samples.items():
            # The first call of a turn wakes the threads and fills the caches.
            times += _sample(calls[form], job.seconds / _ROUNDS, 4)[1:]
    ms.update({form: statistics.median(times) for form, times in samples.items()})
    return {"ms": ms, "errors": errors}


def _precompile(module: ModuleType, task: Task) -> object:
    operands = Dataset.load(task.dataset).operands
    # The timed pass meets the same errors, and reports them.
    with contextlib.suppress(Exception):
        if hasattr(module, "precompile"):
            return module.precompile(task.case, operands)
        for _, call in module.forms(task.case, operands):
            call()
    return {}


def main() -> None:
    job: Job = pickle.loads(Path(sys.argv[1]).read_bytes())
    # Whatever a library prints goes to the log, not among the answers.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    module = importlib.import_module(f".peers.{MODULES[job.library]}", __package__)
    print(json.dumps(module.VERSION), file=answers)
    gc.freeze()
    gc.disable()
    for task in job.tasks:
        if job.library in PEERS:
            signal.alarm(_PATIENCE + math.ceil(10 * job.seconds))
        if job.compile_only:
            answer = _precompile(module, task)
        else:
            answer = _measure(module, job, task)
        gc.collect()
        print(json.dumps(answer), file=answers)
