"""Runs each case in a worker, which is replaced if it fails, and prints a table."""

import argparse
import multiprocessing
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from .cases import Case, Scan, Softmax, make_cases
from .measure import Gpu, Host, Outcome, PyTorchHost, measure

# The most of the time limit that one case may take.
_CASE_SHARE = 1 / 6
_COLUMNS = ("error", "tk ms", "PyTorch", "copy", "speed-up", "of copy")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Checks tk's GPU kernels against float64, and times them."
    )
    add = parser.add_argument
    add("words", nargs="*", help="run only the cases whose names hold all of these")
    add("--small", action="store_true", help="small sizes, as for compute-sanitizer")
    add("--check-only", action="store_true", help="time nothing")
    add("--pytorch", action="store_true", help="run PyTorch beside the simulator")
    add("--minutes", type=float, default=7.5, help="the time limit (default: 7.5)")
    return parser.parse_args()


def _name(case: Case) -> str:
    return " ".join(str(case).split())


def _run(
    cases: list[Case], kit: Path, kind: type[Host], options: argparse.Namespace
) -> Iterator[Outcome]:
    deadline = time.monotonic() + 60 * options.minutes
    worker = None
    for case in cases:
        seconds = deadline - time.monotonic()
        if seconds <= 0:
            yield Outcome(problem="not run: the time limit was reached")
            continue
        worker = worker or multiprocessing.get_context("spawn").Pool(1)
        task = worker.apply_async(measure, (case, kit, kind, not options.check_only))
        try:
            outcome = task.get(min(seconds, _CASE_SHARE * 60 * options.minutes))
        except Exception as error:
            # After a kernel's fault, CUDA refuses all further work in a process.
            worker.terminate()
            worker = None
            outcome = Outcome(problem=str(error) or "it hung or crashed")
        yield outcome
    if worker:
        worker.close()
        worker.join()


def _ratio(peer: float | None, tk: float | None) -> float | None:
    return peer / tk if peer and tk else None


def _format_row(outcome: Outcome) -> list[str]:
    cells = (
        (outcome.error, "{:.2f}"),
        (outcome.tk, "{:.3f}"),
        (outcome.pytorch, "{:.3f}"),
        (outcome.copy, "{:.3f}"),
        (_ratio(outcome.pytorch, outcome.tk), "{:.2f}x"),
        (_ratio(outcome.copy, outcome.tk), "{:.0%}"),
    )
    return ["-" if value is None else form.format(value) for value, form in cells]


def _summarize(cases: list[Case], outcomes: list[Outcome]) -> None:
    for title, is_dense in ("softmax and scan", True), ("scatter and sparse", False):
        ratios = [
            ratio
            for case, outcome in zip(cases, outcomes, strict=True)
            if isinstance(case, Softmax | Scan) == is_dense
            and outcome.has_passed
            and (ratio := _ratio(outcome.pytorch, outcome.tk))
        ]
        if ratios:
            mean = statistics.geometric_mean(ratios)
            print(f"{title}: {mean:.2f}x PyTorch in mean, {min(ratios):.2f}x at least")
    device = next((f" on {each.device}" for each in outcomes if each.device), "")
    print(f"{sum(each.has_passed for each in outcomes)} of {len(cases)} right{device}")


def main(kit: Path) -> None:
    options = _parse_arguments()
    is_simulated = (kit / "target").read_text().strip() == "cuda-sim"
    kind = Gpu if not is_simulated else PyTorchHost if options.pytorch else Host
    cases = [
        case
        for case in make_cases(options.small or is_simulated)
        if all(word in _name(case) for word in options.words)
    ]
    if not cases:
        sys.exit(f"no case has all of: {' '.join(options.words)}")

    width = max(len(_name(case)) for case in cases)
    print("case".ljust(width), *(column.rjust(8) for column in _COLUMNS))
    outcomes = []
    for case, outcome in zip(cases, _run(cases, kit, kind, options), strict=True):
        note = "FAILED: " * (not outcome.has_passed) + " ".join(outcome.problem.split())
        cells = [cell.rjust(8) for cell in _format_row(outcome)]
        print(" ".join([_name(case).ljust(width), *cells, note]).rstrip(), flush=True)
        outcomes.append(outcome)
    _summarize(cases, outcomes)
    sys.exit(not all(outcome.has_passed for outcome in outcomes))
