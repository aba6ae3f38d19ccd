"""Times tk beside its peers, and writes a table, JSON and a chart."""

import argparse
import json
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from . import contest, report
from .cases import Sparse
from .command import ROOT, choose, confine, positive, processor, read_run
from .dataset import Dataset
from .graph_cases import AnyCase
from .graphs import FileGraph
from .peers import COMPILED_AHEAD, FRAMEWORKS, GRAPH_PEERS, OP_PEERS, PEERS
from .results import Row, Run, fastest_peer, time_of
from .runner import DiedError, Worker, make_environment
from .suites import GRAPH_GROUPS, GRAPHS, ROW_CASES, ROWS, SUITES, graph_groups
from .worker import Timer

# The columns of B for a matrix from a file.
FILE_WIDTHS = 1, 7, 64, 500
_OP_SUITES: dict[str, Sequence[AnyCase]] = {**SUITES, ROWS: ROW_CASES}
SUITE_NAMES = [*_OP_SUITES, GRAPHS]

# Each with its suite, or with its group in the graphs suite.
Cases = list[tuple[str, AnyCase]]


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    add = parser.add_argument
    add("matrices", nargs="*", type=Path, help="Matrix Market files to use too")
    add(
        "--suites",
        default=",".join(SUITE_NAMES),
        help="a list, or none (default: %(default)s)",
    )
    add("--cases", default="", help="only those whose names match this expression")
    add("--peers", default=",".join(PEERS), help="a list, or none (%(default)s)")
    add("--seconds", type=positive, default=0.15, help="per form of a case (0.15)")
    add("--scale", type=positive, default=1, help="multiplies the size of the data")
    add("--threads", type=int, help="how many processors to use (all)")
    add("--wrap", default="", help="a command to run each timed process under")
    add("--output", type=Path, default=ROOT / "build/bench", help="a folder")
    add("--reuse", type=Path, metavar="JSON", help="take the peers' times from a run")
    add("--show", type=Path, metavar="JSON", help="time nothing, and report on a run")
    add("--publish", action="store_true", help="update docs/performance.md")
    return parser.parse_args()


def _list_cases(suites: list[str], files: list[Path]) -> Cases:
    """A file joins the graphs suite, and is multiplied unless that runs alone."""
    groups = {s: _OP_SUITES[s] for s in suites if s != GRAPHS}
    products, graphs = [], []
    for file in files:
        try:
            if suites != [GRAPHS]:
                products.append(Sparse.from_file(file, 1))
            if GRAPHS in suites and (graph := FileGraph.read(file)):
                graphs.append(graph)
            elif suites == [GRAPHS]:
                raise ValueError("a graph needs a square matrix with entries")
        except (OSError, ValueError) as error:
            raise ValueError(f"cannot use {file}: {error}") from None
    products = [replace(case, n=n) for case in products for n in FILE_WIDTHS]
    groups["files"] = products
    groups["prepared files"] = [replace(case, prepared=True) for case in products]
    if GRAPHS in suites:
        groups.update(graph_groups(graphs))
    return [(group, case) for group, cases in groups.items() for case in cases]


def _filter(cases: Cases, options: argparse.Namespace) -> Cases:
    cases = [
        (suite, case.scaled(options.scale))
        for suite, case in cases
        if re.search(options.cases, str(case))
    ]
    if not cases:
        raise ValueError(f"no case matches '{options.cases}'")
    return cases


def _libraries_of(suite: str) -> list[str]:
    if suite in GRAPH_GROUPS:
        return [*GRAPH_PEERS, "tk"]
    if suite == ROWS:
        return [*FRAMEWORKS, "tk"]
    return [*OP_PEERS * (suite != "scaling"), "copy", "tk"]


def _reuse(earlier: Run, run: Run) -> None:
    if earlier["threads"] != run["threads"]:
        raise ValueError(f"the run to reuse had {earlier['threads']} threads")
    run["versions"] = earlier["versions"]
    rows = {(row["suite"], row["case"]): row for row in earlier["rows"]}
    for row in run["rows"]:
        if before := rows.get((row["suite"], row["case"])):
            row["libraries"] = before["libraries"]
            row["libraries"].pop("tk", None)
            row["peak_bytes"] = before.get("peak_bytes", {})
            row["peak_bytes"].pop("tk", None)


def _progress(step: str, done: int, total: int, text: object) -> None:
    print(f"{step} {done}/{total}: {text}", file=sys.stderr, flush=True)


def _start(
    libraries: list[str], start: Callable[[str], Worker], run: Run
) -> Iterator[Worker]:
    for library in libraries:
        if library in run["absent"]:
            continue
        try:
            worker = start(library)
        except DiedError as cause:
            print(f"{library} did not start: {cause}", file=sys.stderr)
            run["absent"][library] = str(cause)
        else:
            run["versions"][library] = worker.version
            yield worker


def _takes_part(worker: Worker, row: Row) -> bool:
    return worker.library in _libraries_of(row["suite"])


def _precompile(worker: Worker, work: list[tuple[Row, Path]]) -> None:
    work = [(row, dataset) for row, dataset in work if _takes_part(worker, row)]
    for i, (row, dataset) in enumerate(work):
        _progress(f"{worker.library} compiles", i + 1, len(work), row["case"])
        # The timed pass meets the same failure, and reports it.
        with suppress(DiedError):
            seconds = worker.ask(Timer.precompile, dataset)
            if worker.library == "tk":
                row["compile_seconds"] = seconds


def _describe(row: Row) -> str:
    times = {"tk": time_of(row, "tk", "static")}
    if peer := fastest_peer(row):
        times[peer[1]] = peer[0]
    outcome = [f"{k} {ms:.3g} ms" if ms else f"{k} failed" for k, ms in times.items()]
    return f"{row['case']}: {', '.join(outcome)}"


def _time(
    cases: list[AnyCase], libraries: list[str], run: Run, options: argparse.Namespace
) -> None:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(dir=options.output)))
        work = [(row, scratch / str(i)) for i, row in enumerate(run["rows"])]
        for i, case in enumerate(cases):
            _progress("data", i + 1, len(cases), case)
            Dataset.make(case).save(work[i][1])

        # tk's cache is for this run alone, so that its compile times are real.
        caches = {"TK_CACHE_DIR": scratch, "TK_BENCH_CACHE": options.output / "cache"}
        start = partial(
            Worker,
            environment=make_environment(run["threads"], scratch, **caches),
            logs=options.output / "logs",
        )
        ahead = [library for library in libraries if library in COMPILED_AHEAD]
        for worker in _start(ahead, partial(start, wrapper=[]), run):
            with closing(worker):
                _precompile(worker, work)

        wrapped = partial(start, wrapper=shlex.split(options.wrap))
        workers = [
            stack.enter_context(closing(worker))
            for worker in _start(libraries, wrapped, run)
        ]
        for i, (row, dataset) in enumerate(work):
            present = [worker for worker in workers if _takes_part(worker, row)]
            contest.hold(row, dataset, present, options.seconds)
            if row["suite"] in GRAPH_GROUPS:
                contest.measure_memory(row, present)
            _progress("time", i + 1, len(work), _describe(row))
            # Saved as it goes, so that an interrupted run can still be reused.
            _save(run, options.output)


def _save(run: Run, folder: Path) -> None:
    (folder / "results.json").write_text(json.dumps(run, indent=1))


def _measure(options: argparse.Namespace) -> Run:
    suites = choose(options.suites, SUITE_NAMES, "suite")
    listed = _list_cases(suites, options.matrices)
    cases = _filter(listed, options)
    needed = {library for suite, _ in cases for library in _libraries_of(suite)}
    chosen = [*choose(options.peers, PEERS, "peer"), "copy", "tk"]
    libraries = [library for library in chosen if library in needed]
    is_whole = suites in (SUITE_NAMES, list(_OP_SUITES), [GRAPHS]) and cases == listed
    is_whole &= set(libraries) == needed and not options.reuse
    if options.publish and not is_whole:
        raise ValueError(report.NOT_WHOLE)
    run: Run = {
        "processor": processor(),
        "threads": confine(options.threads),
        "is_whole": False,
        "versions": {},
        "absent": {},
        "rows": [
            {
                "suite": suite,
                "case": str(case),
                "tenth": str(case.scaled(0.1)),
                "libraries": {},
                "compile_seconds": {},
                "peak_bytes": {},
            }
            for suite, case in cases
        ],
    }
    if options.reuse:
        _reuse(read_run(options.reuse, Run), run)
        libraries = ["tk"]

    _time([case for _, case in cases], libraries, run, options)
    run["is_whole"] = is_whole
    _save(run, options.output)
    return run


def main() -> int:
    options = _parse_options()
    options.output = options.output.resolve()
    options.output.mkdir(parents=True, exist_ok=True)
    run: Run = read_run(options.show, Run) if options.show else _measure(options)
    print(report.write(run, options.output))
    if options.publish:
        report.publish(run, ROOT / "docs/performance.md")
    return report.has_tk_failed(run)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError, re.error) as error:
        sys.exit(f"error: {error}")
