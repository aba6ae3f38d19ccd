"""What a run finds, and the file that keeps it."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

# The stages of a run, in order.
CHECK, STREAMS, OPERATORS, CALLS, PEERS, TUNE, COMPILE = STAGES = (
    "check",
    "streams",
    "operators",
    "calls",
    "peers",
    "tune",
    "compile",
)
# What is timed besides a kit's variants.
COPY, WAITING, PYTORCH, CUB = "copy", "waiting", "PyTorch", "CUB"
TORCH_COMPILE = "torch.compile"

# A forced schedule is illegal if the sizes or the data rule it out at run time.
Status = Literal["ok", "failed", "illegal", "not run"]


@dataclass
class Result:
    case: str
    name: str
    status: Status = "ok"
    problem: str = ""
    # The largest error, as a fraction of its bound.
    error: float | None = None
    # The median of `samples` times.
    ms: float | None = None
    samples: int = 0
    # The distance between their quartiles, as a fraction of the median.
    spread: float = 0
    # The least traffic that the case needs, over `ms`.
    gb_per_s: float | None = None
    # That speed, over a plain copy's in the same turns.
    of_copy: float | None = None
    stage: str = ""

    @property
    def is_peer(self) -> bool:
        return self.name in (COPY, PYTORCH, CUB, TORCH_COMPILE)


class Results:
    """A line of JSON for the machine, then one for each result as it comes.

    A later line replaces an earlier one of the same stage, case and name.
    """

    def __init__(self, path: Path, machine: dict[str, str]) -> None:
        self.path, self.machine = path, machine
        self._results: dict[tuple[str, str, str], Result] = {}

    @staticmethod
    def create(path: Path, machine: dict[str, str]) -> "Results":
        path.write_text(json.dumps(machine) + "\n")
        return Results(path, machine)

    @staticmethod
    def read(path: Path) -> "Results":
        # What follows the last newline was cut short.
        machine, *lines = map(json.loads, path.read_text().split("\n")[:-1])
        results = Results(path, machine)
        for line in lines:
            results._remember(Result(**line))
        return results

    def add(self, result: Result) -> None:
        self._remember(result)
        with self.path.open("a") as file:
            print(json.dumps(dataclasses.asdict(result)), file=file)

    def _remember(self, result: Result) -> None:
        self._results[result.stage, result.case, result.name] = result

    def find(self, stage: str, case: str, name: str) -> Result | None:
        return self._results.get((stage, case, name))

    def time_of(self, stage: str, case: str, name: str) -> float | None:
        result = self.find(stage, case, name)
        return result.ms if result and result.status == "ok" else None

    def of(self, *stages: str) -> list[Result]:
        return [each for each in self._results.values() if each.stage in stages]
