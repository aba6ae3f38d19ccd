# RUN: env TK_CACHE_DIR=%t.cache %{pytest}
"""Math, checks and host code around the kernels, on the simulator."""

from pathlib import Path

import numpy as np
import pytest
import tk_mlir
from numpy.testing import assert_array_equal, assert_array_max_ulp

INPUTS = Path(__file__).parent / "Inputs"
FUNCTIONS = "sin cos tan asin acos atan sinh cosh asinh acosh atanh cbrt"
random = np.random.default_rng(0)


def elementwise(op, type, arity=1):
    tensor = f"tensor<?x{type}>"
    names = ["%x", "%y"][:arity]
    arguments = ", ".join(f"{name}: {tensor}" for name in names)
    text = f"""func.func @main({arguments}) -> {tensor} {{
      %z = {op} {", ".join(names)} : {tensor}
      return %z : {tensor}
    }}"""
    return tk_mlir.compile(text, "cuda-sim").main


def assert_close(result, exact):
    with np.errstate(over="ignore"):
        expected = exact.astype(np.float32)
    assert_array_max_ulp(result, expected, 1)
    numbers = ~np.isnan(expected)
    assert_array_equal(np.signbit(result[numbers]), np.signbit(expected[numbers]))


@pytest.mark.parametrize("name", FUNCTIONS.split())
def test_functions_over_all_of_f32(name):
    anywhere = random.integers(0, 2**32, 50_000, np.uint32).view(np.float32)
    # The last is the f32 that comes closest to a multiple of pi / 2.
    special = [0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 16367173 * 2.0**72]
    x = np.concatenate([anywhere, np.arange(999) * np.pi / 2, special], dtype="f4")
    with np.errstate(all="ignore"):
        exact = getattr(np, name)(x.astype(np.float64))
    assert_close(elementwise(f"math.{name}", "f32")(x), exact)


def test_remainders_are_exact():
    special = np.meshgrid(*2 * [[0, -0.0, 1e-45, -3, 3e38, np.inf, np.nan]])
    anywhere = random.integers(0, 2**32, (2, 50_000), np.uint32).view(np.float32)
    x, y = np.hstack([anywhere, np.float32(special).reshape(2, -1)])
    result = elementwise("arith.remf", "f32", 2)(x, y)
    with np.errstate(all="ignore"):
        exact = np.fmod(x, y)
    assert_array_equal(result, exact)
    assert_close(result, exact)


def test_functions_of_two():
    values = [0, 0.5, 1, 2, 3, 1e-40, 1e30, np.inf, np.nan, *random.lognormal(size=99)]
    values = np.float32([*values, *np.negative(values, dtype=float)])
    x, y = (grid.ravel() for grid in np.meshgrid(values, values))
    with np.errstate(all="ignore"):
        exact = np.power(x, y, dtype=np.float64)
    assert_close(elementwise("math.powf", "f32", 2)(x, y), exact)
    exact = np.arctan2(x, y, dtype=np.float64)
    assert_close(elementwise("math.atan2", "f32", 2)(x, y), exact)
    result = elementwise("math.ipowi", "i32", 2)([3, 2, -1, 5, 7], [4, 32, -3, -1, 0])
    assert result.tolist() == [81, 0, -1, 0, 1]


@pytest.mark.parametrize(
    ("op", "type", "arity"), [("math.sin", "f64", 1), ("arith.remf", "f64", 2)]
)
def test_other_math_is_refused(op, type, arity):
    with pytest.raises(tk_mlir.Error, match=f"'{op}' of '?{type}'? is not supported"):
        elementwise(op, type, arity)


@pytest.mark.parametrize("seed", range(4))
def test_the_lowest_failing_thread_reports(seed, monkeypatch):
    monkeypatch.setenv("TK_SIM_SEED", str(seed))
    gather = tk_mlir.compile(INPUTS / "linalg.mlir", "cuda-sim").gather
    table, indices = np.float32([5, 6]), np.arange(5000) % 2
    assert_array_equal(gather(table, indices, np.zeros(5000, "f4")), table[indices])
    indices[777:] = np.arange(777, 5000)
    with pytest.raises(tk_mlir.Error, match=r"\b777\b"):
        gather(table, indices, np.zeros(5000, "f4"))


@pytest.fixture(scope="session")
def host():
    return tk_mlir.compile(INPUTS / "host.mlir", "cuda-sim")


def test_a_loop_over_elements_keeps_its_results(host):
    sums, total = host.running_sum(np.int32([1, 2, 3]))
    assert (sums.tolist(), total) == ([1, 3, 6], 6)


def test_device_data_can_decide_a_size(host):
    assert host.ones_by_sum(np.int32([1, 2])).tolist() == [1, 1, 1]
    assert host.ones_by_sum.result_shapes(np.int32([4, 5])) == ((9,),)


def test_a_parallel_loop_reads_a_constant(host):
    assert host.look_up(np.array([2, 0, 1, 2])).tolist() == [30, 10, 20, 30]


def test_nothing_follows_a_failure_on_the_device(host):
    dest, other = np.zeros(2, np.int32), np.zeros(2, np.int32)
    # The assertion comes later, and is not the one reported.
    with pytest.raises(tk_mlir.Error, match=r"\b9\b.*out of bounds"):
        host.scatter_then_copy(dest, other, [[9]], [1], True)
    assert dest.tolist() == other.tolist() == [0, 0]
    host.scatter_then_copy(dest, other, [[1]], [1], False)
    assert dest.tolist() == other.tolist() == [0, 1]
