# RUN: env TK_CACHE_DIR=%t.cache %{pytest}
"""What the schedules of chains promise beside a right result, on sparse attention."""

import re
import subprocess

import numpy as np
import oracle
import pytest
import tk_mlir
from device_arrays import place
from program import rng, sample, tensor_type

NODES, ENTRIES, HUB = 300, 2500, 7
ROWS = np.sort(
    np.where(rng.random(ENTRIES) < 0.7, HUB, rng.integers(0, NODES, ENTRIES))
)
OFFSETS = np.searchsorted(ROWS, np.arange(NODES + 1)).astype(np.int32)
COLUMNS = rng.integers(0, NODES, ENTRIES, np.int32)


def attention(heads, width):
    pattern = f"tensor<{NODES + 1}xi32>, tensor<{ENTRIES}xi32>"
    offsets, columns = pattern.split(", ")
    x = tensor_type((NODES, heads, width), "f32", False)
    w = tensor_type((ENTRIES, heads), "f32", False)
    return f"""func.func @main(%o: {offsets}, %c: {columns}, %q: {x}, %x: {x}) -> {x} {{
      %s = tk.sampled_matmul csr(%o, %c), %q, %x : ({pattern}, {x}, {x}) -> {w}
      %w = tk.segment_softmax offsets(%o), %s : ({offsets}, {w}) -> {w}
      %y = tk.sparse_matmul csr(%o, %c, %w) shape[{NODES}, {NODES}], %x
        : ({pattern}, {w}, {x}) -> {x}
      return %y : {x}
    }}"""


def assert_attends(y, q, x):
    q, x = q.astype(np.float64), x.astype(np.float64)
    scores = (q[ROWS] * x[COLUMNS]).sum(-1)
    weights, _ = oracle.segment_softmax("offsets", OFFSETS, None, scores)
    exact = np.zeros_like(x)
    np.add.at(exact, ROWS, weights[..., None] * x[COLUMNS])
    np.testing.assert_allclose(y, exact, rtol=0, atol=2e-5)


@pytest.mark.usefixtures("cupy")
@pytest.mark.parametrize("schedule", ["teams", "stages"])
def test_neither_the_run_nor_an_address_changes_a_bit(schedule, monkeypatch):
    # The hub's fragments take two levels of merges.
    tune = {"segments": schedule, "merged-fragments": 16, "smallest-window": 32}
    module = tk_mlir.compile(attention(3, 8), "cuda-sim", tune=tune)
    q, x = sample((2, NODES, 3, 8), np.float32) / 2
    results = []
    for seed, (of_q, of_x, of_y) in enumerate([(0, 0, 0), (1, 0, 0), (0, 2, 3)]):
        monkeypatch.setenv("TK_SIM_SEED", str(seed))
        operands = place(OFFSETS, 0), place(COLUMNS, 0), place(q, of_q), place(x, of_x)
        results.append(module.main(*operands, out=place(0 * x, of_y)).host)
    assert_attends(results[0], q, x)
    assert len({result.tobytes() for result in results}) == 1


def test_a_chain_keeps_nothing_for_each_entry(tmp_path):
    heads, width = 2, 16
    q, x = sample((2, NODES, heads, width), np.float32) / 2
    (tmp_path / "a.mlir").write_text(attention(heads, width))
    command = ["tk-run", "a.mlir", "--target=cuda-sim", "--stats", "--output=y.npy"]
    for i, operand in enumerate([OFFSETS, COLUMNS, q, x]):
        np.save(tmp_path / f"{i}.npy", operand)
        command.append(f"--input={i}.npy")
    stats = subprocess.run(
        command, cwd=tmp_path, check=True, capture_output=True, text=True
    ).stderr
    assert_attends(np.load(tmp_path / "y.npy"), q, x)

    total = stats[stats.index("total:") :]

    def count(pattern):
        return int(re.search(pattern, total)[1])

    one_number_each = ENTRIES * heads * 4
    assert count(r"allocated-bytes=(\d+)") < x.nbytes + one_number_each / 2
    assert count(r"stores=\d+ bytes=(\d+)") < x.nbytes + one_number_each / 2
    # Teams measure the fragments and then run all stages, each time with a merge.
    assert stats.count("threads=128") == 4
    # The one wait is for the checks.
    assert count(r"waits=(\d+)") == 1
    assert "atomics=" not in total
    # An entry loads three rows, two of them twice, and a column for each chunk.
    chunks = ENTRIES * heads * width // 4
    assert count(r"loads=(\d+)") < 10 * chunks


@pytest.mark.parametrize(
    ("dtype", "keywords"),
    [
        (np.float32, ""),
        # Offsets that decrease leave the whole segment to one team.
        (np.float32, "out_of_bounds(skip)"),
        (np.float64, "out_of_bounds(skip)"),
    ],
)
def test_the_bound_holds_in_a_long_segment(dtype, keywords):
    """Equal terms make a plain sum drift, and a ramp rescales every fragment."""
    length = 70_000
    ramp = np.linspace(-80, 0, length)
    equal = np.where(np.arange(length) == 0, 0, -0.1)
    x = np.stack([ramp, equal, rng.uniform(-85, -64, length), -ramp], 1).astype(dtype)
    x[-1, 2] = 0.3
    offsets = np.int32([0, length, 0 if keywords else length])
    # Empty segments make the mean short, and so the teams small.
    offsets = np.concatenate([np.zeros(20_000, np.int32), offsets])
    tensor = tensor_type(x.shape, f"f{8 * x.itemsize}", False)
    list_type = f"tensor<{len(offsets)}xi32>"
    module = tk_mlir.compile(
        f"""func.func @main(%o: {list_type}, %x: {tensor}) -> {tensor} {{
          %y = tk.segment_softmax offsets(%o), %x {keywords}
            : ({list_type}, {tensor}) -> {tensor}
          return %y : {tensor}
        }}""",
        "cuda-sim",
    )
    exact = oracle.segment_softmax("offsets", offsets, None, x, keywords)
    assert not oracle.fault(module.main(offsets, x), *exact)
