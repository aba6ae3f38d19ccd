"""What a run found, as it is kept in JSON."""

from typing import TypedDict


class Outcome(TypedDict, total=False):
    """Of one contestant in one case. It has an error, or else a time and a peak."""

    error: str
    ms: float
    peak_bytes: int
    # Of the first steps.
    losses: list[float]
    # tk's from the case's first rival, if that took part.
    differences: dict[str, float]


class Run(TypedDict):
    processor: str
    threads: int
    graph: str
    versions: dict[str, str]
    # Whether it has all cases and contestants, at full size.
    is_whole: bool
    # By case, and then by contestant.
    outcomes: dict[str, dict[str, Outcome]]
