# RUN: mkdir -p %t.lib
# RUN: cc -shared -fPIC -I%{source}/runtime %S/Inputs/libcuda.c -o %t.lib/libcuda.so.1
# RUN: env PYTHONPATH=%{source}/bench:%{build}/python:%S/../Support \
# RUN:   LD_LIBRARY_PATH=%t.lib %{pytest}
"""What a run of the GPU kit on the simulator does not reach, or cannot judge."""

import contextlib
import dataclasses
import json
import math
import os
import subprocess
import time
from collections import defaultdict

import pytest
from gpu.archive import Archive
from gpu.cases import LARGE, SMALL
from gpu.compiler import Compiled, Field
from gpu.indexed import OnGraph
from gpu.kit import ILLEGAL, STATIC, Kit, Variant
from gpu.ops import Scatter, Softmax, Sparse
from gpu.preload import find_ptx, load_ptx
from gpu.report import report
from gpu.results import TUNE, Result, Results
from gpu.trial import Trial
from gpu.variants import Budget, Form, Variants
from gpu.worker import Interim, Job, Step, Worker
from stand_ins import take_calls

A, B = Softmax((2, 3)), Softmax((4, 5))


@pytest.fixture
def kit():
    return Kit("cuda-sim", "sm_90", [], [])


@pytest.fixture
def archive(tmp_path):
    with contextlib.closing(Archive(tmp_path)) as archive:
        yield archive


def shrink(case):
    if isinstance(case, Sparse):
        return dataclasses.replace(case, size=40, entries=300, n=min(case.n, 3))
    if isinstance(case, OnGraph):
        return dataclasses.replace(case, size=40, entries=300)
    shape = tuple(min(size, 50) for size in case.shape)
    counts = {"count": min(case.count, 40)} if hasattr(case, "count") else {}
    return dataclasses.replace(case, shape=shape, **counts)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("case", LARGE, ids=lambda case: case.name)
def test_exact_results_agree_with_pytorch(case):
    trial = Trial(shrink(case), "cpu")
    if call := trial.case.pytorch(trial.operands):
        result = call()
    else:
        a, result = (operand.clone() for operand in trial.operands)
        for t in range(1, result.shape[1]):
            result[:, t] += a[:, t] * result[:, t - 1]
    # PyTorch may round a bf16 sum at every step.
    is_rough = isinstance(case, Scatter) and case.type == "bf16"
    assert trial.measure_error(result) <= (1000 if is_rough else 1)
    result[(-1,) * result.ndim] += 1000
    assert trial.measure_error(result) > 1000 * is_rough + 1


def test_names_are_distinct():
    assert len({case.name for case in LARGE + SMALL}) == len(LARGE + SMALL)


def test_an_element_that_is_not_written_is_wrong():
    trial = Trial(A, "cpu")
    right = trial.operands[0].softmax(-1)
    assert trial.check("", lambda: trial.out.copy_(right)).status == "ok"
    assert trial.check("", lambda: trial.out[1:].copy_(right[1:])).status == "failed"


def test_the_driver_is_given_the_ptx_of_a_library(tmp_path):
    program, library, ptx = (tmp_path / name for name in ("a.mlir", "a.so", "a.ptx"))
    program.write_text(A.program(is_static=True))
    for options in ["-o", library], ["--emit=ptx", "-o", ptx]:
        subprocess.run(["tk-compile", program, "--target=cuda", *options], check=True)
    assert find_ptx(library) == ptx.read_bytes()
    load_ptx(library)
    calls = take_calls()
    assert calls[-2:] == ["cuCtxPushCurrent_v2", "cuModuleLoadDataEx"]


def misbehave(bench, case, names):
    for name in names:
        yield Step(name)
        if name == "crash":
            os._exit(1)
        if name == "raise":
            raise ValueError("no good")
        if name == "hang":
            yield Interim(Result(case.name, name))
            time.sleep(1000)
        yield Result(case.name, name)


def run(kit, names, seconds, patience):
    worker = Worker(kit, should_time=True)
    worker.start(time.monotonic() + 300)
    job = Job(misbehave, A, names)
    results = list(worker.run(job, time.monotonic() + seconds, patience))
    worker.close()
    return [(each.name, each.status, each.problem) for each in results]


def test_a_failure_costs_one_result(kit):
    assert run(kit, ["a", "crash", "raise", "hang", "b"], 300, patience=3) == [
        ("a", "ok", ""),
        ("crash", "failed", "it crashed"),
        ("raise", "failed", "no good"),
        ("hang", "ok", ""),
        ("hang", "failed", "no answer in 3 s"),
        ("b", "ok", ""),
    ]


def test_the_time_limit_keeps_what_is_known(kit):
    assert run(kit, ["hang", "b"], 3, patience=math.inf) == [
        ("hang", "ok", ""),
        ("b", "not run", "out of time"),
    ]


class Compiler:
    """A takes 'long' from limit=16 on, and B from 32. 'odd' is never legal."""

    def __init__(self):
        self.libraries = defaultdict(lambda: os.urandom(10**6))

    def compile(self, requests):
        return [self.compile_one(request) for request in requests]

    def compile_one(self, request):
        tune = dict(setting.split("=") for setting in request.tune)
        is_a = request.program == A.program(is_static=True)
        is_long = int(tune.get("limit", 8)) >= (16 if is_a else 32)
        schedule = tune.get("op", "long" if is_long else "short")
        if schedule == "odd":
            return Compiled("", ILLEGAL)
        said = f"op takes '{schedule}'"
        if schedule == "long":
            said += f"; op.step takes '{tune.get('op.step', 'x')}'"
        return Compiled(f"{is_a} {said}", said)


def derive(kit, archive, budget):
    kit.schedules = ["op=short", "op=long", "op=odd", "op.step=x", "op.step=y", "b=c"]
    variants = Variants(kit, Compiler(), archive, budget)
    for case in A, B:
        variants.add_untuned(case, has_default=False, has_unchecked=False)
    return variants


def test_variants_are_legal_and_distinct(kit, archive):
    variants = derive(kit, archive, Budget(10**8, 100))
    variants.add_schedules(Form(A, STATIC))
    fields = [Field("limit", 8, 1, 64), Field("unused", 8, 1, 64)]
    variants.add_fields(fields, [Form(A, STATIC), Form(B, STATIC)])
    assert [(each.case, each.settings) for each in kit.variants if each.base] == [
        (A.name, ["op=long", "op=long,op.step=x", "limit=16", "limit=32"]),
        (A.name, ["op=long,op.step=y"]),
        (B.name, ["limit=32"]),
    ]
    assert kit.fields == ["limit=16", "limit=32"]


@pytest.mark.parametrize("budget", [Budget(10**7, 1), Budget(3_800_000, 100)])
def test_a_value_is_tried_on_all_its_cases_or_on_none(kit, archive, budget):
    variants = derive(kit, archive, budget)
    variants.add_fields([Field("limit", 8, 1, 64)], [Form(A, STATIC), Form(B, STATIC)])
    assert (kit.fields, variants.left_out) == (["limit=16"], ["limit=32"])
    assert [each.settings for each in kit.variants if each.base] == [["limit=16"]]


def test_a_value_is_better_only_beyond_the_noise_and_on_all_its_cases(
    kit, tmp_path, capsys
):
    timed = {"samples": 21, "spread": 0.02}
    values = {
        "block-size=2": ("better", {"ms": 0.8}, {"ms": 1.01}),
        "block-size=4": ("better", {"ms": 0.8}, {"ms": 0.8}),
        "block-size=8": ("better", {"ms": 0.9}, {"ms": 0.9}),
        "close=1": ("same", {"ms": 0.99}, {"ms": 0.99}),
        "half=1": ("incomplete", {"ms": 0.5}, {"status": "not run"}),
        "noisy=1": ("same", *[{"ms": 0.9, "spread": 0.2}] * 2),
        "once=1": ("same", *[{"ms": 0.9, "samples": 1, "spread": 0}] * 2),
        "slow=1": ("worse", {"ms": 1}, {"ms": 1.1}),
        "trade=1": ("mixed", {"ms": 0.5}, {"ms": 1.1}),
        "wrong=1": ("failed", {"ms": 0.5}, {"status": "failed"}),
    }
    kit.tune, kit.fields = ["earlier=3"], list(values)
    results = Results.create(tmp_path / "results.jsonl", {"device": "paper"})
    for i, case in enumerate([A.name, B.name]):
        results.add(Result(case, STATIC, ms=1, stage=TUNE, **timed))
        for setting, (_, *found) in values.items():
            kit.variants.append(Variant(case, setting, "", STATIC, [setting]))
            results.add(Result(case, setting, stage=TUNE, **timed | found[i]))
    with results.path.open("a") as file:
        file.write('{"case": "cut sh')

    assert not report(kit, Results.read(results.path), tmp_path / "summary.json")
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert {each["setting"]: each["outcome"] for each in summary["fields"]} == {
        setting: outcome for setting, (outcome, *_) in values.items()
    }
    assert summary["tune"] == "block-size=4,earlier=3"
    printed = capsys.readouterr().out
    assert "--tune=block-size=4,earlier=3\n// sm_90\nmodel.blockSize = 4;\n" in printed
