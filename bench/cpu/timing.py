"""Times calls, in milliseconds, on a machine that others use in between."""

import resource
import statistics
import time

from .peers import Call

# After a pause, a virtual machine may take 100 ms to reach its full speed. That
# would fall on each library's first form.
_WAKING_TURNS = 5
# A heap may grow for several calls, and its page faults make them far slower.
_SETTLING_CALLS, _SETTLING_MS = 12, 3000


def sample(
    call: Call, seconds: float, at_least: int, before: Call = lambda: None
) -> list[float]:
    """`before` runs ahead of each call, and is not timed."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < at_least or time.perf_counter() < deadline:
        before()
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1e3)
    return times


def _count_page_faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt


def sample_until_settled(call: Call) -> list[float]:
    times: list[float] = []
    while len(times) < _SETTLING_CALLS and sum(times) < _SETTLING_MS:
        before = _count_page_faults()
        times += sample(call, 0, 1)
        if _count_page_faults() == before:
            break
    return times


def wait_until_idle() -> None:
    """A pool's threads spin for a while, which would slow the next library down."""
    nap = 0.005
    while True:
        before = time.process_time()
        time.sleep(nap)
        if time.process_time() - before < nap / 10:
            return


def take_turn(calls: list[Call], seconds: float) -> list[float]:
    """The median time of each call, in ms."""
    sample(calls[0], _WAKING_TURNS * seconds, 1)
    medians = []
    for call in calls:
        # Fills the caches.
        sample(call, seconds / 4, 1)
        medians.append(statistics.median(sample(call, seconds, 3)))
    return medians
