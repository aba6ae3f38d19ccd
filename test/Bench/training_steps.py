# RUN: env PYTHONPATH=%{source}:%{build}/python TK_CACHE_DIR=%t/cache \
# RUN:   OMP_NUM_THREADS=1 %{pytest}
"""The training suite's steps, checks and report, in one process."""

import math
import shutil

import numpy as np
import pytest

from bench.cpu.command import ROOT
from bench.training import contest, report, worker
from bench.training.cases import CASES, PUBMED_SIZED, Data

DATA = Data(PUBMED_SIZED.scaled(0.003), 0.01)
BY_NAME = {case.name: case for case in CASES}


def trace_of(name, contestant):
    return worker.prepare(BY_NAME[name], contestant, DATA)


def check(trace, expected):
    outcome = {}
    contest.check(outcome, trace, expected)
    return outcome


@pytest.mark.parametrize(
    "name", [case.name for case in CASES if case.module == "graph_networks"]
)
def test_a_network_learns_the_same_from_each_start(name):
    trace = trace_of(name, "eager")
    assert trace.results[-1] < trace.results[0]
    differences = check(trace_of(name, "eager"), trace)["differences"]
    assert differences == {"gradients": 0, "results": 0}


@pytest.mark.parametrize("name", ["minGRU", "softmax after a matmul"])
def test_the_single_op_does_the_rivals_work(name):
    outcome = check(trace_of(name, "tk-op"), trace_of(name, "eager"))
    assert max(outcome["differences"].values()) < 1e-5


@pytest.mark.parametrize("wrong", [np.full(2, 1.01), np.full(2, math.nan), np.ones(1)])
def test_a_wrong_gradient_or_loss_is_caught(wrong):
    large, right = np.full(2, 100.0), np.ones(2)
    expected = worker.Trace([large, right], [large, right])
    outcome = check(worker.Trace([large, right], [large, wrong]), expected)
    assert outcome["error"].startswith("the gradients differ")
    outcome = check(worker.Trace([large, wrong], [large, right]), expected)
    assert outcome["error"].startswith("the results differ")


def test_a_run_is_published_unless_it_has_a_failure(tmp_path):
    page = tmp_path / "page.md"
    shutil.copy(ROOT / "docs/performance.md", page)
    gat = {
        "eager": {"ms": 120, "peak_bytes": 80e6},
        "Inductor": {"ms": 100, "peak_bytes": 90e6},
        "tk": {"ms": 40, "peak_bytes": 20e6, "differences": {"results": 2e-7}},
    }
    run = {"processor": "Z", "threads": 2, "graph": "g", "versions": {}}
    run |= {"is_whole": True, "outcomes": {"GAT": gat}}
    report.publish(run, page)
    assert (
        "| GAT | back end | 2.50 (target 2) | 40.0 (20) | eager 120 (80), Inductor 100 "
        "(90) | 0.25 (target 0.5) | 2e-07 | <!-- end of training results -->"
    ) in " ".join(page.read_text().split())

    gat["tk"] = {"error": "the results differ"}
    assert report.parts(run)[-1] == "- tk on GAT: `the results differ`"
    with pytest.raises(ValueError, match="a contestant failed"):
        report.publish(run, page)
