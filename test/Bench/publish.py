# RUN: env PYTHONPATH=%{source} %{pytest}
"""What scripts/bench --publish writes, from made-up times for every case."""

import shutil
from dataclasses import replace

import pytest

from bench.cpu import report
from bench.cpu.cases import Sparse
from bench.cpu.command import ROOT, read_run
from bench.cpu.results import Run
from bench.cpu.suites import ROW_CASES, SUITES


def make_row(suite, case):
    ms = 0.123456 if getattr(case, "prepared", False) else 0.246912
    libraries = {
        "tk": {"ms": {"static": ms, "dynamic": 1.1 * ms}, "errors": {}},
        "copy": {"ms": {"copy": 0.1}, "errors": {}},
    }
    if suite != "scaling":
        libraries["PyTorch"] = {"ms": {"eager": 0.49382}, "errors": {}}
        libraries["JAX"] = {"ms": {"jit": 7.77}, "errors": {}}
        libraries["IREE"] = {"ms": {}, "errors": {"O3": "a wrong result"}}
    names = {"suite": suite, "case": str(case), "tenth": str(case.scaled(0.1))}
    return names | {"libraries": libraries, "compile_seconds": {}, "peak_bytes": {}}


@pytest.fixture
def run():
    file = Sparse("CSR", (9, 9), 20, n=1)
    suites = SUITES | {"rows": ROW_CASES, "files": [file]}
    suites["prepared files"] = [replace(file, prepared=True)]
    return {
        "processor": "Z",
        "threads": 2,
        "is_whole": True,
        "versions": {"PyTorch": "1", "JAX": "2", "IREE": "3"},
        "absent": {},
        "rows": [make_row(name, case) for name in suites for case in suites[name]],
    }


@pytest.fixture
def page(tmp_path, monkeypatch):
    # Only the benchmark's own environment has matplotlib.
    monkeypatch.setattr(report, "_draw", lambda run, file: None)
    return shutil.copy(ROOT / "docs/performance.md", tmp_path / "page.md")


def test_the_page_is_brief(run, page):
    report.publish(run, page)
    text = page.read_text()
    assert "| main | 28 | **2.00x** | 2.00x |" in text
    assert "| prepared files | 1 | **4.00x** | 4.00x |" in text
    assert "| CSR 9x9, 20 entries, N=1 | 0.247 | 2.00 | PyTorch | 1.10 | 4.00 |" in text
    assert "PyTorch 1, JAX 2, IREE 3." in " ".join(text.split())
    assert "7.77" not in text and "a wrong result" not in text
    assert len(text) < 25_000


def test_each_prepared_case_has_a_cell(run, page):
    report.publish(run, page)
    cells = page.read_text().count("| PyTorch | 1.10 | 4.00 |")
    assert cells == sum(row["suite"].startswith("prepared") for row in run["rows"])


def test_the_json_gives_the_page_again_and_all_the_rest(run, page, tmp_path):
    report.publish(run, page)
    text, stored = page.read_text(), read_run(tmp_path / "page.json", Run)
    report.publish(stored, page)
    assert page.read_text() == text

    report.write(stored, tmp_path)
    results = (tmp_path / "results.md").read_text()
    assert "7.77" in results and "a wrong result" in results and "IREE 3" in results


def test_a_page_needs_its_marks(run, page):
    page.write_text("# Performance\n")
    with pytest.raises(ValueError, match="no place marked"):
        report.publish(run, page)


@pytest.mark.parametrize("name", ["performance.json", "performance-graphs.json"])
def test_the_manuals_json_can_be_read(name):
    assert read_run(ROOT / "docs" / name, Run)["rows"]
