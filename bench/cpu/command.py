"""What the benchmarks' commands share: options, the machine, and earlier runs."""

import argparse
import json
import math
import os
import platform
import re
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def choose(text: str, choices: list[str], noun: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    if unknown := set(names) - {"none", *map(str.lower, choices)}:
        raise ValueError(
            f"no {noun} is called '{min(unknown)}'; there are {', '.join(choices)}"
        )
    return [choice for choice in choices if choice.lower() in names]


def confine(threads: int | None) -> int:
    """Some peers size their pools by the affinity mask alone, which is inherited."""
    processors = sorted(os.sched_getaffinity(0))
    if threads is not None and not 1 <= threads <= len(processors):
        raise ValueError(f"--threads must be from 1 to {len(processors)}")
    os.sched_setaffinity(0, processors[:threads])
    return len(processors[:threads])


def processor() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return name[1] if name else platform.machine()


def read_run(file: Path, kind: type) -> Any:
    """`kind` is the TypedDict that the file must hold."""
    try:
        run = json.loads(file.read_bytes())
    except ValueError as error:
        raise ValueError(f"{file} is not JSON: {error}") from None
    if not isinstance(run, dict) or set(run) != set(kind.__annotations__):
        raise ValueError(f"{file} is not the results.json of a run")
    return run
