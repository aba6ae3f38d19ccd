"""The process in which one library runs.

Its argument names the library. It prints the library's version, and then answers
each pickled request, a method of `Timer` and its arguments. Answers are lines of JSON.
"""

import contextlib
import gc
import importlib
import json
import os
import pickle
import signal
import sys
from pathlib import Path

import numpy as np

from .dataset import Dataset
from .heap import peak_bytes
from .peers import MODULES, PEERS, Call
from .results import Measurement
from .timing import sample, sample_until_settled, take_turn, wait_until_idle

# Peers promise no error bounds, so they get this many times tk's tolerance.
_PEER_SLACK = 10
# A peer that spends this many seconds on getting ready for a case is killed.
_PATIENCE = 120


def _probe(call: Call, ms_to_beat: float) -> float:
    first = sample_until_settled(call)
    is_far_off = min(first) > max(20, 4 * ms_to_beat)
    return min(first if is_far_off else first + sample(call, 0.01, 2))


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".partition("\n")[0][:200]


class Timer:
    def __init__(self, library: str) -> None:
        self.library = library
        self.module = importlib.import_module(f".peers.{MODULES[library]}", __package__)
        self.calls: dict[str, Call] = {}
        self.is_warm = False

    def precompile(self, file: Path) -> object:
        """Fills the library's cache of compiled code. tk returns the time taken."""
        dataset = self._load(file)
        # `prepare` meets the same errors, and reports them.
        with contextlib.suppress(Exception):
            if hasattr(self.module, "precompile"):
                return self.module.precompile(dataset.case, dataset.operands)
            for _, call in self.module.forms(dataset.case, dataset.operands):
                call()
        return {}

    def prepare(self, file: Path, ms_to_beat: float) -> Measurement:
        """Checks each form of a case, and gives the quickest of a few calls."""
        dataset = self._load(file)
        found: Measurement = {"ms": {}, "errors": {}}
        try:
            for form, call in self.module.forms(dataset.case, dataset.operands):
                try:
                    self._check(call, dataset)
                    self._warm_up(call)
                    found["ms"][form] = _probe(call, ms_to_beat)
                    ms_to_beat = min(ms_to_beat, found["ms"][form])
                    self.calls[form] = call
                except Exception as error:
                    found["errors"][form] = _describe(error)
        except Exception as error:
            found["errors"]["setup"] = _describe(error)
        return found

    def take_turn(self, forms: list[str], seconds: float) -> dict[str, float]:
        """The median time of each of these forms of the prepared case."""
        calls = [self.calls[form] for form in forms]
        return dict(zip(forms, take_turn(calls, seconds), strict=True))

    def measure_memory(self, form: str) -> int:
        """The most bytes that a call of this form holds at once."""
        if hasattr(self.module, "drop_cached_memory"):
            self.module.drop_cached_memory()
        return peak_bytes(self.calls[form])

    def _load(self, file: Path) -> Dataset:
        if self.library in PEERS:
            signal.alarm(_PATIENCE)
        self.calls.clear()
        gc.collect()
        # Kept, since a call may hold no more than the address of an operand.
        self.dataset = Dataset.load(file)
        return self.dataset

    def _check(self, call: Call, dataset: Dataset) -> None:
        result = np.asarray(getattr(self.module, "to_numpy", np.asarray)(call()))
        if self.library != "copy":
            dataset.check(result, _PEER_SLACK if self.library in PEERS else 1)

    def _warm_up(self, call: Call) -> None:
        """New threads may share a processor for a while, so the first call runs on."""
        if not self.is_warm:
            sample(call, 1, 1)
        self.is_warm = True


def main() -> None:
    # Whatever a library prints goes to the log, not among the answers.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    # The compilers that a library starts need no heap.c.
    del os.environ["LD_PRELOAD"]
    timer = Timer(sys.argv[1])
    print(json.dumps(timer.module.VERSION), file=answers)
    gc.freeze()
    gc.disable()
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        method, arguments = pickle.load(sys.stdin.buffer)
        answer = method(timer, *arguments)
        wait_until_idle()
        signal.alarm(0)
        print(json.dumps(answer), file=answers)
