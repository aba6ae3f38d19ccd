"""Draws tk's speed-up over the fastest peer, case by case."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .results import Run, fastest_peer, speedup, title

_AHEAD, _BEHIND, _INK = "#2a6fb0", "#c8552d", "#333333"


def draw(run: Run, file: Path) -> None:
    suites: dict[str, list[tuple[str, float, str]]] = {}
    for row in run["rows"]:
        if (ratio := speedup(row)) and (fastest := fastest_peer(row)):
            suites.setdefault(row["suite"], []).append((row["case"], ratio, fastest[1]))
    heights = [len(bars) + 1 for bars in suites.values()]
    everything = [1, *(ratio for bars in suites.values() for _, ratio, _ in bars)]
    left, right = min(everything) / 1.15, max(everything) * 2

    # Text stays text, and the same run gives the same file.
    matplotlib.rcParams.update(
        {"svg.fonttype": "none", "svg.hashsalt": "tk", "text.parse_math": False}
    )
    figure = Figure((10, 1 + 0.21 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(suites), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (suite, bars) in zip(panels, suites.items(), strict=True):
        for y, (_, ratio, peer) in enumerate(bars):
            axes.barh(
                y, ratio - 1, 0.7, left=1, color=_AHEAD if ratio >= 1 else _BEHIND
            )
            label = f"  {ratio:.2f}x {peer}"
            axes.text(max(ratio, 1), y, label, va="center", size=8, color=_INK)
        axes.set_xscale("log")
        ticks = [2.0**power for power in range(-8, 9)]
        axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
        axes.set_yticks(range(len(bars)), [case for case, _, _ in bars], size=8)
        axes.set(xlim=(left, right), ylim=(len(bars) - 0.4, -0.6), axisbelow=True)
        axes.minorticks_off()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.grid(axis="x", color="#e3e3e3")
        axes.axvline(1, color=_INK, linewidth=0.8)
        axes.set_title(title(suite), loc="left", size=10, weight="bold")
    machine = f"{run['processor']}, {run['threads']} threads"
    figure.suptitle(f"Fastest peer's time / tk's time ({machine})")
    figure.savefig(file, metadata={"Date": None})
