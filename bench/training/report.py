"""Turns a run into Markdown."""

from collections.abc import Iterator
from pathlib import Path

from ..cpu.markdown import format_ms, format_ratio, replace_section, table
from .cases import CASES, TK_FORMS, Case
from .results import Outcome, Run

NOT_WHOLE = "only a whole run can be published: all cases and contestants, at full size"
_HEADER = "case|tk as|speed-up|tk, ms (peak MB)|rivals|memory|difference"


def failures(run: Run) -> list[str]:
    return [
        f"- {name} on {case}: `{outcome['error'].splitlines()[0]}`"
        for case, outcomes in run["outcomes"].items()
        for name, outcome in outcomes.items()
        if "error" in outcome
    ]


def describe(outcome: Outcome) -> str:
    if "error" in outcome:
        return "failed"
    return f"{format_ms(outcome['ms'])} ({outcome['peak_bytes'] / 1e6:.0f})"


def _beside_target(ratio: str, target: float | None) -> str:
    return f"{ratio} (target {target})" if ratio and target else ratio


def _lines(case: Case, outcomes: dict[str, Outcome]) -> Iterator[list[str]]:
    """One for each of tk's contestants, or for the rivals alone."""
    rivals = {name: outcomes[name] for name in case.rivals if name in outcomes}
    timed = [outcome for outcome in rivals.values() if "ms" in outcome]
    least_ms = min((outcome["ms"] for outcome in timed), default=None)
    least_bytes = min((outcome["peak_bytes"] for outcome in timed), default=None)
    listed = ", ".join(f"{name} {describe(found)}" for name, found in rivals.items())
    if outcomes.keys() == rivals.keys():
        yield [case.name, "", "", "", listed, "", ""]
    for name, target in case.targets.items():
        if tk := outcomes.get(name):
            memory = format_ratio(tk.get("peak_bytes"), least_bytes)
            differences = tk.get("differences", {}).values()
            yield [
                case.name,
                TK_FORMS[name],
                _beside_target(format_ratio(least_ms, tk.get("ms")), target),
                describe(tk),
                listed,
                _beside_target(memory, case.memory_target),
                f"{max(differences):.0e}" if differences else "not checked",
            ]


def parts(run: Run) -> list[str]:
    versions = ", ".join(f"{name} {number}" for name, number in run["versions"].items())
    lines = [
        line
        for case in CASES
        if case.name in run["outcomes"]
        for line in _lines(case, run["outcomes"][case.name])
    ]
    found = [
        f"{run['processor']}, {run['threads']} threads. {versions}. "
        f"The graph: {run['graph']}.",
        table(_HEADER, lines),
    ]
    if failed := failures(run):
        found += ["### Failures", "\n".join(failed)]
    return found


def publish(run: Run, page: Path) -> None:
    if not run["is_whole"]:
        raise ValueError(NOT_WHOLE)
    if failures(run):
        raise ValueError("not published, since a contestant failed")
    replace_section(page, "training results", parts(run))
