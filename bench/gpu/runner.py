"""Runs a kit's stages within a time limit, the most important first."""

import argparse
import contextlib
import dataclasses
import os
import re
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from .archive import unpack
from .cases import CALLED, LARGE, SMALL, select
from .kit import DEFAULT_CHIP, DYNAMIC, UNCHECKED, Kit
from .measure import can_compile, list_peers, run_peers, run_variants, time_calls
from .operators import CAPTURED, list_operators, run_operator
from .ops import Case
from .preload import preload
from .report import report
from .results import (
    CALLS,
    CHECK,
    COMPILE,
    OPERATORS,
    PEERS,
    PYTORCH,
    STREAMS,
    TORCH_COMPILE,
    TUNE,
    WAITING,
    Results,
)
from .streams import list_checks, run_checks
from .worker import Job, StartError, Worker, get_context


@dataclass(frozen=True)
class _Stage:
    name: str
    jobs: list[Job]
    # The most that it may take of the time that is left when it starts.
    share: float
    # Its steps may take this many times as long as others.
    patience: float = 1


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Checks, times and tunes tk's GPU kernels."
    )
    add = parser.add_argument
    add("words", nargs="*", help="run only the cases whose names hold all of these")
    add("--small", action="store_true", help="small cases, as for compute-sanitizer")
    add("--check-only", action="store_true", help="time nothing")
    add("--minutes", type=float, default=7.5, help="the time limit (default: 7.5)")
    add(
        "--patience",
        type=float,
        default=30,
        metavar="SECONDS",
        help="when to give up on one call (default: 30)",
    )
    add(
        "--skip",
        action="append",
        default=[],
        choices=[STREAMS, OPERATORS, CALLS, PEERS, TUNE, COMPILE],
        help="leave out a stage",
    )
    add(
        "--output",
        type=Path,
        default=Path("tk-gpu-results"),
        metavar="FOLDER",
        help="where the results go (default: tk-gpu-results)",
    )
    add("--report", action="store_true", help="run nothing; report on those results")
    return parser.parse_args()


def _list_untuned(kit: Kit, case: Case, should_time: bool) -> list[str]:
    names = [name for name, each in kit.variants_of(case.name).items() if not each.base]
    return names + [WAITING] * (should_time and UNCHECKED in names)


def _list_tuned(kit: Kit, case: Case, should_time: bool) -> list[str]:
    """Tuned variants take turns with those that they are compared with."""
    tuned = [each for each in kit.variants_of(case.name).values() if each.base]
    bases = sorted({each.base for each in tuned if should_time})
    return bases + [each.name for each in tuned]


def _list_callers(kit: Kit, case: Case) -> list[str]:
    names = _list_untuned(kit, case, should_time=True)
    return [name for name in (UNCHECKED, DYNAMIC, WAITING) if name in names] + [PYTORCH]


def _plan(kit: Kit, cases: list[Case], options: argparse.Namespace) -> list[_Stage]:
    timed = not options.check_only
    # PyTorch cannot capture a graph without the cache that --small turns off.
    can_capture = kit.is_simulated or not options.small
    called = [
        case for case in select(CALLED, options.words) if kit.variants_of(case.name)
    ]
    check = [Job(run_variants, c, _list_untuned(kit, c, timed)) for c in cases]
    streams = [Job(run_checks, c, list_checks(kit, c)) for c in called]
    operators = [
        Job(run_operator, each, [k for k in each.kinds if can_capture or k != CAPTURED])
        for each in select(list_operators(kit), options.words)
    ]
    calls = [Job(time_calls, c, _list_callers(kit, c)) for c in called]
    peers = [Job(run_peers, c, list_peers(c)) for c in cases]
    tune = [Job(run_variants, c, _list_tuned(kit, c, timed)) for c in cases]
    compiled = [Job(run_peers, c, [TORCH_COMPILE]) for c in cases if can_compile(c)]
    stages = [
        _Stage(CHECK, check, 1),
        _Stage(STREAMS, streams, 0.2),
        _Stage(OPERATORS, operators, 0.2, patience=3),
        _Stage(CALLS, calls, 0.1),
        _Stage(PEERS, peers, 0.25),
        _Stage(TUNE, tune, 0.8 if timed and COMPILE not in options.skip else 1),
        _Stage(COMPILE, compiled, 1, patience=3),
    ]
    skipped = options.skip + [CALLS, PEERS, COMPILE] * options.check_only
    skipped += [STREAMS] * (not can_capture)
    return [stage for stage in stages if stage.name not in skipped]


def _list_libraries(kit: Kit, jobs: list[Job]) -> list[Path]:
    paths = (
        kit.path_of(variant)
        for job in jobs
        for name, variant in kit.variants_of(job.case.name).items()
        if name in job.names
    )
    return list(dict.fromkeys(paths))


def _run_stage(
    kit: Kit,
    stage: _Stage,
    worker: Worker,
    results: Results,
    end: float,
    patience: float,
) -> None:
    start = time.monotonic()
    seconds = (end - start) * stage.share
    if stage.name in (CHECK, TUNE):
        preload(_list_libraries(kit, stage.jobs), get_context(kit), seconds / 2)
    for job in stage.jobs:
        for result in worker.run(job, start + seconds, patience * stage.patience):
            results.add(dataclasses.replace(result, stage=stage.name))
    print(f"{stage.name}: {time.monotonic() - start:.0f} s", flush=True)


def _is_older(chip: str, other: str) -> bool:
    first, second = (int(re.sub(r"\D", "", name)) for name in (chip, other))
    return first < second


def _run(kit: Kit, options: argparse.Namespace, path: Path, end: float) -> Results:
    cases = select(SMALL if options.small or kit.is_simulated else LARGE, options.words)
    cases = [case for case in cases if kit.variants_of(case.name)]
    if not cases:
        sys.exit(f"no case has all of: {' '.join(options.words)}")
    # The worker may not start processes of its own.
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    if options.small:
        # Or a sanitizer would not know where a tensor ends.
        os.environ["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1"

    with contextlib.closing(Worker(kit, not options.check_only)) as worker:
        results = Results.create(path, worker.start(end))
        if _is_older(results.machine.get("chip", kit.chip), kit.chip):
            print(f"This GPU is older than {kit.chip}: only {DEFAULT_CHIP} code runs.")
            kit.variants = [each for each in kit.variants if each.name == DEFAULT_CHIP]
            # A new process gets the shorter list.
            worker.close()
        for stage in _plan(kit, cases, options):
            _run_stage(kit, stage, worker, results, end, options.patience)
    return results


def main(folder: Path, start: float) -> None:
    options = _parse_arguments()
    kit, path = Kit.read(folder), options.output / "results.jsonl"
    try:
        if options.report:
            results = Results.read(path)
        else:
            options.output.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory() as unpacked:
                kit.unpacked = Path(unpacked)
                unpack(folder, kit.unpacked)
                results = _run(kit, options, path, start + 60 * options.minutes)
        has_passed = report(kit, results, options.output / "summary.json")
    except StartError as error:
        sys.exit(f"cannot start on the device: {error}")
    except OSError as error:
        sys.exit(str(error))
    sys.exit(not has_passed)
