"""Turns a run into Markdown: in full for its folder, and in brief for the manual."""

import importlib.util
import itertools
import json
import statistics
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

from .markdown import format_ms, format_ratio, replace_section, table
from .peers import GRAPH_PEERS, OP_PEERS
from .results import Row, Run, fastest_peer, speedup, time_of, title, to_compact_json
from .suites import GRAPH_GROUPS

NOT_WHOLE = "only a whole run can be published: all cases and peers, nothing reused"
_PAGE_WIDTH = 132
_PAGE_COLUMNS = "case|tk ms|speed-up|fastest peer|dynamic"


def has_tk_failed(run: Run) -> bool:
    forms = "static", "dynamic"
    return not all(time_of(row, "tk", form) for row in run["rows"] for form in forms)


def write(run: Run, folder: Path) -> str:
    """Writes the table and the chart, and returns what to print."""
    ops, graphs = _split(run)
    results = [*_tables(ops), *_graph_tables(graphs), *_failures(run), _summary(run)]
    (folder / "results.md").write_text("\n\n".join([*results, *_peers(ops)]) + "\n")
    (folder / "results.svg").unlink(missing_ok=True)
    if any(map(speedup, run["rows"])) and importlib.util.find_spec("matplotlib"):
        _draw(run, folder / "results.svg")
    return "\n\n".join([*results, f"The results are in {folder}."])


def publish(run: Run, page: Path) -> None:
    """Rewrites the page's sections that `run` has cases for, and their JSON."""
    if not run["is_whole"]:
        raise ValueError(NOT_WHOLE)
    if run["absent"] or has_tk_failed(run):
        raise ValueError("not published, since a library is absent or tk failed")
    # The page is made from the rounded times, so that its JSON gives the same figures.
    ops, graphs = _split(json.loads(to_compact_json(run)))
    if ops["rows"]:
        chart, data = page.with_suffix(".svg"), page.with_suffix(".json")
        image = f"![tk's speed-up in each case of the main suite]({chart.name})"
        parts = [*_page_summary(ops, OP_PEERS, data), image, *_page_tables(ops)]
        replace_section(page, "results", parts)
        data.write_text(to_compact_json(ops))
        _draw(_keep(ops, lambda suite: suite == "main"), chart)
    if graphs["rows"]:
        data = page.with_name(f"{page.stem}-graphs.json")
        parts = [*_page_summary(graphs, GRAPH_PEERS, data), _page_graph_table(graphs)]
        replace_section(page, "graph results", parts)
        data.write_text(to_compact_json(graphs))


def _keep(run: Run, is_wanted: Callable[[str], bool]) -> Run:
    part = run.copy()
    part["rows"] = [row for row in run["rows"] if is_wanted(row["suite"])]
    return part


def _split(run: Run) -> tuple[Run, Run]:
    """The other suites, and the graphs suite."""
    ops = _keep(run, lambda suite: suite not in GRAPH_GROUPS)
    return ops, _keep(run, lambda suite: suite in GRAPH_GROUPS)


def _draw(run: Run, file: Path) -> None:
    # A run without peers needs no matplotlib.
    from .chart import draw

    draw(run, file)


def _suites(run: Run) -> Iterator[tuple[str, list[Row]]]:
    for suite, rows in itertools.groupby(run["rows"], lambda row: row["suite"]):
        yield suite, list(rows)


def _tk(row: Row, form: str = "static") -> float | None:
    return time_of(row, "tk", form)


def _slowdown(row: Row) -> str:
    return format_ratio(_tk(row, "dynamic"), _tk(row))


def _tables(run: Run) -> Iterator[str]:
    for suite, rows in _suites(run):
        yield f"### {suite.capitalize()}"
        yield _scaling_table(rows) if suite == "scaling" else _speed_table(rows)


def _speed_table(rows: list[Row]) -> str:
    def line(row: Row) -> list[str]:
        peer_ms, peer = fastest_peer(row) or (None, "")
        seconds = " / ".join(f"{s:.2f}" for s in row["compile_seconds"].values())
        return [
            row["case"],
            format_ms(_tk(row)),
            format_ratio(speedup(row)),
            peer,
            format_ms(peer_ms),
            format_ms(time_of(row, "copy")),
            _slowdown(row),
            seconds,
        ]

    header = "case|tk ms|speed-up|fastest peer|its ms|copy ms|dynamic / static"
    return table(f"{header}|compile s", [line(row) for row in rows])


def _scaling_table(rows: list[Row]) -> str:
    """A case that is ten times the one before it gets the ratios of their times."""
    lines = []
    for before, row in zip([None, *rows], rows, strict=False):
        times = _tk(row), time_of(row, "copy")
        growth = ["", ""]
        if before and before["case"] == row["tenth"]:
            earlier = _tk(before), time_of(before, "copy")
            growth = list(map(format_ratio, times, earlier))
        lines.append([row["case"], *map(format_ms, times), *growth])
    return table("case|tk ms|copy ms|tk grows by|copy grows by", lines)


def _graph_tables(run: Run) -> Iterator[str]:
    peers = [peer for peer in GRAPH_PEERS if peer in run["versions"]]

    def cost(row: Row, library: str, ms: float | None) -> str:
        peak = row["peak_bytes"].get(library)
        return format_ms(ms) + ("" if peak is None else f" ({peak / 1e6:.1f})")

    def line(row: Row) -> list[str]:
        return [
            row["case"],
            format_ratio(speedup(row)),
            cost(row, "tk", _tk(row)),
            *(cost(row, peer, time_of(row, peer)) for peer in peers),
            _slowdown(row),
        ]

    if run["rows"]:
        header = ["case, ms (peak MB)", "speed-up", "tk", *peers, "dynamic / static"]
        yield table("|".join(header), [line(row) for row in run["rows"]])
        if peers:
            yield _versions(run, peers)


def _versions(run: Run, peers: list[str]) -> str:
    return ", ".join(f"{peer} {run['versions'][peer]}" for peer in peers) + "."


def _peers(run: Run) -> Iterator[str]:
    peers = [peer for peer in OP_PEERS if peer in run["versions"]]
    if peers and run["rows"]:
        yield "### Every peer"
        yield _versions(run, peers)
        yield table(
            "|".join(["case, ms", *peers]),
            [
                [row["case"], *(format_ms(time_of(row, peer)) for peer in peers)]
                for row in run["rows"]
                if fastest_peer(row)
            ],
        )


def _failures(run: Run) -> Iterator[str]:
    """Of a peer, only where no form is left. The JSON has the rest."""
    lines = [f"- {name} did not start: `{why}`" for name, why in run["absent"].items()]
    for row in run["rows"]:
        for library, found in row["libraries"].items():
            if found["errors"] and (library == "tk" or not found["ms"]):
                form, error = next(iter(found["errors"].items()))
                lines.append(f"- {library} ({form}) on {row['case']}: `{error}`")
    if lines:
        yield "### Failures"
        yield "\n".join(lines)


def _summary(run: Run) -> str:
    lines = [f"{run['processor']}, {run['threads']} threads.", ""]
    for suite, rows in _suites(run):
        if ratios := [(s, row["case"]) for row in rows if (s := speedup(row))]:
            mean = statistics.geometric_mean(ratio for ratio, _ in ratios)
            lines.append(
                f"- {title(suite)}, {len(ratios)} cases: **{mean:.2f}x** the "
                "fastest peer in geometric mean; at worst {:.2f}x ({}).".format(
                    *min(ratios)
                )
            )
    return "\n".join([*lines, *(f"- {note}" for note in _notes(run))])


def _notes(run: Run) -> Iterator[str]:
    slowdowns = [
        (dynamic / static, row["case"])
        for row in run["rows"]
        if (static := _tk(row)) and (dynamic := _tk(row, "dynamic"))
    ]
    if slowdowns:
        mean = statistics.geometric_mean(ratio for ratio, _ in slowdowns)
        yield (
            f"Dynamic shapes take {mean:.2f}x the time of static ones in geometric "
            "mean; at worst {:.2f}x ({}).".format(*max(slowdowns))
        )
    compiles = [
        (seconds, row["case"])
        for row in run["rows"]
        for seconds in row["compile_seconds"].values()
    ]
    if compiles:
        yield "The longest compile takes {:.2f} s ({}).".format(*max(compiles))


def _page_summary(run: Run, peers: list[str], data: Path) -> Iterator[str]:
    lines = []
    for suite, rows in _suites(run):
        if ratios := [ratio for row in rows if (ratio := speedup(row))]:
            mean, worst = statistics.geometric_mean(ratios), min(ratios)
            lines.append([suite, str(len(ratios)), f"**{mean:.2f}x**", f"{worst:.2f}x"])
    yield table("suite|cases|speed-up, geometric mean|at worst", lines)
    sentences = [
        f"{run['processor']}, {run['threads']} threads.",
        *_notes(run),
        f"[The JSON]({data.name}) has every peer's times:",
        _versions(run, [peer for peer in peers if peer in run["versions"]]),
    ]
    yield textwrap.fill(" ".join(sentences), _PAGE_WIDTH, break_on_hyphens=False)


def _page_cells(row: Row) -> list[str]:
    _, peer = fastest_peer(row) or (None, "")
    times = [format_ms(_tk(row)), format_ratio(speedup(row))]
    return [row["case"], *times, peer, _slowdown(row)]


def _page_tables(run: Run) -> Iterator[str]:
    """A prepared case is a cell in the line of the same case as it comes."""
    prepared = {
        row["case"].removeprefix("prepared "): format_ratio(speedup(row))
        for row in run["rows"]
        if row["suite"].startswith("prepared")
    }
    for suite, rows in _suites(run):
        if suite.startswith("prepared"):
            continue
        yield f"### {suite.capitalize()}"
        if suite == "scaling":
            yield _page_scaling_table(rows)
        elif any(row["case"] in prepared for row in rows):
            lines = [[*_page_cells(row), prepared.get(row["case"], "")] for row in rows]
            yield table(f"{_PAGE_COLUMNS}|prepared", lines)
        else:
            yield table(_PAGE_COLUMNS, list(map(_page_cells, rows)))


def _page_scaling_table(rows: list[Row]) -> str:
    by_name = {row["case"]: row for row in rows}
    lines = [
        [
            small["case"],
            format_ms(_tk(small)),
            format_ratio(_tk(large), _tk(small)),
            format_ratio(time_of(large, "copy"), time_of(small, "copy")),
        ]
        for large in rows
        if (small := by_name.get(large["tenth"]))
    ]
    return table("case|tk ms|with 10x the data, tk grows by|a copy grows by", lines)


def _page_graph_table(run: Run) -> str:
    def line(row: Row) -> list[str]:
        _, peer = fastest_peer(row) or (None, "")
        peaks = [row["peak_bytes"].get(library) for library in ("tk", peer)]
        memory = " / ".join("?" if x is None else f"{x / 1e6:.1f}" for x in peaks)
        return [*_page_cells(row), memory]

    return table(f"{_PAGE_COLUMNS}|peak MB, tk / peer", list(map(line, run["rows"])))
