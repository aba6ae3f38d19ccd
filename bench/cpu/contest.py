"""Times one case in every library.

The libraries take short turns, so that a slow spell of the machine falls on them all.
"""

import math
import statistics
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from .peers import PEERS
from .results import Measurement, Row, fastest_peer
from .runner import DiedError, Worker
from .worker import Timer

_ROUNDS = 7
# A peer's form whose probe is this many times slower than the best gets no turn.
_HOPELESS = 2


def _failure(cause: DiedError) -> Measurement:
    return {"ms": {}, "errors": {"all": str(cause)}}


def _ms_to_beat(row: Row) -> float:
    return (fastest_peer(row) or [math.inf])[0]


def _probe(row: Row, dataset: Path, workers: list[Worker]) -> dict[Worker, list[str]]:
    """Returns the forms that are worth timing."""
    probes: dict[Worker, dict[str, float]] = {}
    for worker in workers:
        try:
            found: Measurement = worker.ask(Timer.prepare, dataset, _ms_to_beat(row))
        except DiedError as cause:
            found = _failure(cause)
        if found["ms"] or found["errors"]:
            row["libraries"][worker.library] = found
        probes[worker] = found["ms"]
    limit = _HOPELESS * _ms_to_beat(row)
    return {
        worker: [form for form in ms if worker.library not in PEERS or ms[form] < limit]
        for worker, ms in probes.items()
    }


def measure_memory(row: Row, workers: list[Worker]) -> None:
    """Of the case that was held last."""
    for worker in workers:
        if (found := row["libraries"].get(worker.library)) and (ms := found["ms"]):
            form = "static" if "static" in ms else min(ms, key=ms.__getitem__)
            with suppress(DiedError):
                peak = worker.ask(Timer.measure_memory, form)
                row["peak_bytes"][worker.library] = peak


def hold(row: Row, dataset: Path, workers: list[Worker], seconds: float) -> None:
    """Fills in `row`. Each form runs for about `seconds` in all."""
    contenders = _probe(row, dataset, workers)
    turns: dict[tuple[str, str], list[float]] = defaultdict(list)
    for _ in range(_ROUNDS):
        for worker, forms in contenders.items():
            if not forms:
                continue
            try:
                medians = worker.ask(Timer.take_turn, forms, seconds / _ROUNDS)
            except DiedError as cause:
                row["libraries"][worker.library] = _failure(cause)
                forms.clear()
                continue
            for form, ms in medians.items():
                turns[worker.library, form].append(ms)
                found = row["libraries"][worker.library]
                found["ms"][form] = statistics.median(turns[worker.library, form])
