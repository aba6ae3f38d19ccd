"""What a run found, as it is kept in JSON. Times are medians, in milliseconds."""

from typing import TypedDict

from .peers import PEERS


class Measurement(TypedDict):
    """One library on one case, by the name of each form that it was written in."""

    ms: dict[str, float]
    errors: dict[str, str]


class Row(TypedDict):
    suite: str
    case: str
    # The name of the case with a tenth of the data.
    tenth: str
    libraries: dict[str, Measurement]
    # tk's, by form.
    compile_seconds: dict[str, float]


class Run(TypedDict):
    processor: str
    threads: int
    # Whether it is one whole run: unfiltered, at full size, with nothing reused.
    is_whole: bool
    versions: dict[str, str]
    # The libraries that did not start, and why.
    absent: dict[str, str]
    rows: list[Row]


def time_of(row: Row, library: str, form: str | None = None) -> float | None:
    """In the given form, or else in the fastest."""
    found = row["libraries"].get(library)
    ms = found["ms"] if found else {}
    return ms.get(form) if form else min(ms.values(), default=None)


def fastest_peer(row: Row) -> tuple[float, str] | None:
    """Its time and its name."""
    times = [(ms, peer) for peer in PEERS if (ms := time_of(row, peer))]
    return min(times, default=None)


def speedup(row: Row) -> float | None:
    peer, tk = fastest_peer(row), time_of(row, "tk", "static")
    return peer[0] / tk if peer and tk else None
