"""Prints a run's tables, and writes its summary."""

import dataclasses
import json
import statistics
from collections import Counter
from pathlib import Path

from .cases import LARGE, SMALL
from .indexed import Gather, OnGraph, ScatterAlong
from .kit import DEFAULT_CHIP, DYNAMIC, STATIC, UNCHECKED, Kit
from .ops import Scan, Scatter, Softmax, Sparse
from .results import (
    CALLS,
    CHECK,
    COMPILE,
    CUB,
    OPERATORS,
    PEERS,
    PYTORCH,
    STAGES,
    STREAMS,
    TORCH_COMPILE,
    TUNE,
    WAITING,
    Result,
    Results,
)
from .tuning import Verdict, choose_fields, compare, format_row, judge_fields

_PEERS = (PEERS, PYTORCH), (COMPILE, TORCH_COMPILE), (PEERS, CUB)


def _format(form: str, *values: float | None) -> list[str]:
    return ["-" if value is None else form.format(value) for value in values]


def _print_table(header: list[str], rows: list[list[str]]) -> None:
    if not rows:
        return
    first, *rest = (max(map(len, column)) for column in zip(header, *rows, strict=True))
    print()
    for name, *cells in header, *rows:
        print(name.ljust(first), *map(str.rjust, cells, rest), sep="  ")


def _list_cases(results: Results, stage: str) -> list[str]:
    """In the order of their names, which keeps each op's together."""
    return sorted({result.case for result in results.of(stage)})


def _find_main(results: Results, case: str) -> Result | None:
    """A GPU that is older than the kit's chip runs only the default code."""
    return results.find(CHECK, case, DYNAMIC) or results.find(CHECK, case, DEFAULT_CHIP)


def _speedup(results: Results, case: str, stage: str, peer: str) -> float | None:
    ours, theirs = _find_main(results, case), results.time_of(stage, case, peer)
    return theirs / ours.ms if ours and ours.ms and theirs else None


def _print_cases(results: Results) -> None:
    rows, variants = [], [DYNAMIC, STATIC, DEFAULT_CHIP]
    for case in _list_cases(results, CHECK):
        found = [results.find(CHECK, case, name) for name in variants]
        errors = [each.error for each in found if each and each.error is not None]
        main = _find_main(results, case)
        rows.append(
            [
                case,
                *_format("{:.2g}", max(errors, default=None)),
                *_format(
                    "{:.3f}", *(results.time_of(CHECK, case, v) for v in variants)
                ),
                *_format("{:.0f}", main.gb_per_s if main else None),
                *_format("{:.0%}", main.of_copy if main else None),
                *_format("{:.2f}x", *(_speedup(results, case, *p) for p in _PEERS)),
            ]
        )
    header = [
        "case, in ms",
        "error",
        *variants,
        "GB/s",
        "copy",
        PYTORCH,
        "compile",
        CUB,
    ]
    _print_table(header, rows)
    for title, kinds in (
        ("softmax and scan", (Softmax, Scan)),
        ("scatter and sparse", (Scatter, ScatterAlong, Sparse)),
        ("gather and graphs", (Gather, OnGraph)),
    ):
        cases = [case.name for case in LARGE + SMALL if isinstance(case, kinds)]
        ratios = [r for case in cases if (r := _speedup(results, case, PEERS, PYTORCH))]
        if ratios:
            mean = statistics.geometric_mean(ratios)
            print(
                f"{title}, {len(ratios)} cases: {mean:.2f}x PyTorch in mean, "
                f"{min(ratios):.2f}x at least"
            )


def _print_call_costs(results: Results) -> None:
    names = [UNCHECKED, DYNAMIC, WAITING, PYTORCH]
    rows = []
    for stage in CHECK, CALLS:
        for case in _list_cases(results, stage):
            if stage == CALLS or results.time_of(stage, case, UNCHECKED):
                times = [results.time_of(stage, case, name) for name in names]
                if stage == CHECK:
                    times[-1] = results.time_of(PEERS, case, PYTORCH)
                title = f"{case}{', in a row' * (stage == CALLS)}"
                rows.append(
                    [title, *_format("{:.0f}", *(t and t * 1e3 for t in times))]
                )
    _print_table(["a call, in us", UNCHECKED, "deferred", WAITING, PYTORCH], rows)


def _print_faster_schedules(kit: Kit, results: Results) -> None:
    rows = [
        [f"{variant.case}: {variant.name}", *_format("{:.2f}x", comparison.speedup)]
        for variant in kit.variants
        if variant.base
        and variant.settings[0] not in kit.fields
        and (comparison := compare(results, variant))
        and comparison.is_faster
    ]
    _print_table(["schedule that beats the compiler's choice", "speed-up"], rows)


def _print_fields(kit: Kit, verdicts: list[Verdict], best: dict[str, str]) -> None:
    rows = [
        [
            each.setting,
            str(each.cases),
            *_format("{:.2f}x", each.mean, each.least, each.most),
            each.outcome,
        ]
        for each in verdicts
        if each.outcome not in ("same", "worse")
    ]
    _print_table(["field", "cases", "mean", "least", "most", "verdict"], rows)
    counts = sorted(Counter(each.outcome for each in verdicts).items())
    print("\nValues of fields:", ", ".join(f"{n} {outcome}" for outcome, n in counts))
    if any(each.outcome == "better" for each in verdicts):
        print(f"--tune={_join(best)}", *format_row(kit.chip, best), sep="\n")


def _join(fields: dict[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in fields.items())


def _print_problems(results: Results) -> None:
    print()
    for each in results.of(*STAGES):
        if each.status == "failed":
            word = "peer failed" if each.is_peer else "FAILED"
            print(f"{word} in {each.stage}: {each.case}: {each.name}: {each.problem}")
    not_run = Counter(
        (each.stage, each.problem)
        for each in results.of(*STAGES)
        if each.status == "not run"
    )
    for (stage, problem), count in not_run.items():
        print(f"not run: {count} in the stage '{stage}': {problem}")


def _print_coverage(kit: Kit, results: Results) -> None:
    reached = {
        schedule
        for variant in kit.variants
        if (
            result := results.find(
                TUNE if variant.base else CHECK, variant.case, variant.name
            )
        )
        and result.status == "ok"
        for schedule in variant.schedules
    }
    print(f"{len(reached)} of {len(kit.schedules)} schedules gave a right result")


def report(kit: Kit, results: Results, summary: Path) -> bool:
    """Whether nothing of tk's failed, and every untuned variant ran."""
    is_tuned = any(result.ms for result in results.of(TUNE))
    verdicts = judge_fields(kit, results) if is_tuned else []
    best = choose_fields(kit, verdicts)
    contents = {
        "machine": results.machine,
        "chip": kit.chip,
        "tune": _join(best),
        "fields": list(map(dataclasses.asdict, verdicts)),
        "results": list(map(dataclasses.asdict, results.of(*STAGES))),
    }
    summary.write_text(json.dumps(contents, indent=1) + "\n")

    _print_cases(results)
    _print_call_costs(results)
    _print_faster_schedules(kit, results)
    if verdicts:
        _print_fields(kit, verdicts, best)
    _print_problems(results)
    _print_coverage(kit, results)
    ours = [
        each
        for each in results.of(CHECK, STREAMS, OPERATORS, CALLS, TUNE)
        if not each.is_peer and (each.status in ("ok", "failed") or each.stage == CHECK)
    ]
    right = sum(each.status == "ok" for each in ours)
    print(f"{right} of {len(ours)} right on {results.machine['device']}")
    return right == len(ours)
