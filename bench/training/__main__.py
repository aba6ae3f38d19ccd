"""Times whole training steps with tk and without, and writes a table and JSON."""

import argparse
import json
import re
import sys
from contextlib import closing
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from ..cpu.command import ROOT, choose, confine, positive, processor, read_run
from ..cpu.graphs import FileGraph
from ..cpu.runner import enter_environment
from . import contest, report
from .cases import CASES, PUBMED_SIZED, Case, Data
from .results import Run

_CONTESTANTS = list(dict.fromkeys(x for case in CASES for x in case.contestants))
_PACKAGES = {"PyTorch": "torch", "PyG": "torch_geometric", "JAX": "jax"}


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench-training", description=__doc__)
    add = parser.add_argument
    add("graph", nargs="?", type=Path, help="a Matrix Market file (a random graph)")
    add("--cases", default="", help="only those whose names match this expression")
    add("--only", default=",".join(_CONTESTANTS), help="contestants (%(default)s)")
    add("--rounds", type=int, default=9, help="how many turns each takes (9)")
    add("--seconds", type=positive, default=0.1, help="how long a turn is timed (0.1)")
    add("--scale", type=positive, default=1, help="multiplies the size of the data")
    add("--threads", type=int, help="how many processors to use (all)")
    add("--output", type=Path, default=ROOT / "build/bench/training", help="a folder")
    add("--show", type=Path, metavar="JSON", help="time nothing, and report on a run")
    add("--publish", action="store_true", help="update docs/performance.md")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def _read_data(file: Path | None, scale: float) -> Data:
    try:
        graph = FileGraph.read(file) if file else PUBMED_SIZED
        if not graph:
            raise ValueError("a graph needs a square matrix with entries")
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot use {file}: {error}") from None
    return Data(graph.scaled(scale), scale)


def _list_work(options: argparse.Namespace) -> list[tuple[Case, list[str]]]:
    """Each case that is chosen, with its contestants."""
    chosen = choose(options.only, _CONTESTANTS, "contestant")
    work = [
        (case, contestants)
        for case in CASES
        if re.search(options.cases, case.name)
        and (contestants := [name for name in case.contestants if name in chosen])
    ]
    if not work:
        raise ValueError(f"no case of these contestants matches '{options.cases}'")
    return work


def _measure(options: argparse.Namespace) -> Run:
    work = _list_work(options)
    is_whole = options.scale == 1 and work == [(x, x.contestants) for x in CASES]
    if options.publish and not is_whole:
        raise ValueError(report.NOT_WHOLE)
    data = _read_data(options.graph, options.scale)
    run: Run = {
        "processor": processor(),
        "threads": confine(options.threads),
        "graph": str(data.graph),
        "versions": {k: metadata.version(name) for k, name in _PACKAGES.items()},
        "is_whole": False,
        "outcomes": {},
    }
    with TemporaryDirectory() as scratch, closing(contest.Processes()) as processes:
        enter_environment(run["threads"], Path(scratch), JAX_PLATFORMS="cpu")
        for done, (case, contestants) in enumerate(work, 1):
            outcomes = run["outcomes"][case.name] = contest.hold(
                case, contestants, data, processes, options.rounds, options.seconds
            )
            costs = ", ".join(f"{k} {report.describe(x)}" for k, x in outcomes.items())
            print(f"{done}/{len(work)} {case.name}: {costs}", file=sys.stderr)
            run["is_whole"] = is_whole and done == len(work)
            (options.output / "results.json").write_text(json.dumps(run, indent=1))
    return run


def main() -> int:
    options = _parse_options()
    options.output.mkdir(parents=True, exist_ok=True)
    run: Run = read_run(options.show, Run) if options.show else _measure(options)
    text = "\n\n".join(report.parts(run))
    (options.output / "results.md").write_text(text + "\n")
    print(f"{text}\n\nThe results are in {options.output}.")
    if options.publish:
        report.publish(run, ROOT / "docs/performance.md")
    return bool(report.failures(run))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError, re.error) as error:
        sys.exit(f"error: {error}")
