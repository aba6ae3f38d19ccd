# RUN: %{pytest}
"""Every schedule of scatter_nd follows `axis` and `batch_dims`."""

import itertools

import numpy as np
import pytest
import tk_mlir
import tuning

PROGRAM = """
func.func @main(%dest: {dest} {{tk.donated}}, %at: {at},
    %updates: {updates}) -> {dest} {{
  %y = tk.scatter_nd {kind} %dest, %at, %updates axis(2) batch_dims(1) {keywords}
    : ({dest}, {at}, {updates}) -> {dest}
  return %y : {dest}
}}"""
# [batch, outer, rows, inner], and the positions.
SIZES = [
    ((3, 2, 5, 4), 37),
    ((5, 1, 9, 1), 3),
    ((1, 19, 70, 1), 4),
    ((2, 3, 4, 53), 6),
    ((1, 1, 6, 7), 20),
    ((0, 2, 3, 2), 5),
    ((2, 0, 3, 2), 5),
    ((2, 3, 700, 2), 9001),
]
# The kind, the type and the keywords that each schedule is tried with.
CASES = {
    ("cpu", "private-copies"): ("add", "f32", ""),
    ("cpu", "planes"): ("add", "f16", "out_of_bounds(skip)"),
    ("cpu", "owners"): ("assign", "f32", "wrap_negative"),
    ("cpu", "chains"): ("add", "f16", ""),
    ("cuda-sim", "direct"): ("add", "f32", "unique"),
    ("cuda-sim", "winners"): ("assign", "f32", "out_of_bounds(skip)"),
    ("cuda-sim", "atomic"): ("add", "f32", "wrap_negative"),
    ("cuda-sim", "sorted"): ("add", "f16", ""),
}
TYPES = {"f32": np.float32, "f16": np.float16}


def scatter(kind, dest, at, updates, keywords):
    result, rows = dest.astype(np.float64), dest.shape[2]
    for batch, position in itertools.product(*map(range, at.shape[:2])):
        row = at[batch, position, 0]
        if 0 <= row < rows or "wrap_negative" in keywords:
            old = result[batch, :, row] if kind == "add" else 0
            result[batch, :, row] = old + updates[batch, :, position]
    return result.astype(dest.dtype)


def test_every_schedule_has_a_case():
    assert set(CASES) == {
        (target, setting.removeprefix("scatter_nd="))
        for target in ["cpu", "cuda-sim"]
        for setting in tuning.read_help([f"--target={target}"])[0]
        if setting.startswith("scatter_nd=")
    }


@pytest.mark.parametrize(
    "target, schedule, kind, type, keywords",
    [(*key, *how) for key, how in CASES.items()]
    + [("cpu", "planes", "add", "f32", "")],
)
def test_schedule(target, schedule, kind, type, keywords, tmp_path, monkeypatch):
    monkeypatch.setenv("TK_CACHE_DIR", str(tmp_path))
    dense = f"tensor<?x?x?x?x{type}>"
    text = PROGRAM.format(
        dest=dense, at="tensor<?x?x1xi64>", updates=dense, kind=kind, keywords=keywords
    )
    main = tk_mlir.compile(text, target, tune={"scatter_nd": schedule}).main
    rng = np.random.default_rng(0)
    for shape, count in SIZES:
        batch, outer, rows, inner = shape
        if keywords == "unique":
            count = min(count, rows)
            at = rng.random((batch, rows)).argsort()[:, :count, None].copy()
        else:
            at = rng.integers(-2 if keywords else 0, rows, (batch, count, 1))
        dest = rng.integers(-9, 9, shape).astype(TYPES[type])
        updates = rng.integers(-999, 999, (batch, outer, count, inner))
        updates = updates.astype(dest.dtype)
        expected = scatter(kind, dest, at, updates, keywords)
        np.testing.assert_array_equal(main(dest, at, updates), expected, str(shape))

        if at.size and "skip" not in keywords:
            at[-1, -1] = rows
            message = rf"indices\[{batch - 1}, {count - 1}\] = \[{rows}\] .* on axis 2"
            with pytest.raises(tk_mlir.Error, match=message):
                main(dest, at, updates)
            np.testing.assert_array_equal(dest, expected)
