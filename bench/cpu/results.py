"""What a run found, as it is kept in JSON. Times are medians, in milliseconds."""

import json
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
    # The most that one call holds at once, with its result, by library. It is of tk's
    # static form, and of a peer's fastest.
    peak_bytes: dict[str, int]


class Run(TypedDict):
    processor: str
    threads: int
    # Whether it has all the cases and peers of each table that it has a case of, at
    # full size, with nothing reused.
    is_whole: bool
    versions: dict[str, str]
    # The libraries that did not start, and why.
    absent: dict[str, str]
    rows: list[Row]


def to_compact_json(run: Run) -> str:
    """A line for each case, with times of four digits."""
    short = json.loads(json.dumps(run), parse_float=lambda x: float(f"{float(x):.4g}"))
    text = json.dumps(short, separators=(",", ":"), ensure_ascii=False)
    return text.replace('{"suite":', '\n{"suite":') + "\n"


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


def title(suite: str) -> str:
    """An op's name keeps its case."""
    return suite if "_" in suite else suite.capitalize()
