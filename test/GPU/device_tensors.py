# RUN: env TK_CACHE_DIR=%t.cache %{pytest}
"""Device tensors from Python, through a stand-in for CuPy on the simulator."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse
import tk_mlir
from device_arrays import CUDA, MANAGED, SIMULATOR, Array, Foreign
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.usefixtures("cupy")


@pytest.fixture(scope="session")
def module():
    return tk_mlir.compile(Path(__file__).parent / "Inputs/calls.mlir", "cuda-sim")


def floats(*values):
    return np.array(values, np.float32)


def rows(*values):
    return Array(np.array(values)[:, None])


@pytest.mark.parametrize("offset", range(4))
def test_any_alignment_is_used_in_place(module, offset):
    x, y = np.arange(40, dtype=np.float32), np.zeros(40, np.float32)
    out = Array(y[3 - offset :][:33])
    assert module.scale(Array(x[offset:][:33]), 2.0, out=out) is out
    assert_array_equal(out.host, 2 * x[offset:][:33])
    assert y.sum() == out.host.sum()


def test_results_follow_the_tensors(module):
    x = floats(1, 2, 3, 4)
    assert_array_equal(module.scale(Array(x), 2.0).host, 2 * x)
    assert_array_equal(module.scale(Array(x[::2]), 2.0).host, [2, 6])
    assert_array_equal(module.scale(Array(x[:0]), 2.0).host, [])
    assert_array_equal(module.scale(x, 2.0), 2 * x)
    assert_array_equal(module.scale(x, 2.0, out=Array(0 * x)).host, 2 * x)
    assert_array_equal(module.scale(Array(x), 2.0, out=0 * x), 2 * x)
    assert module.scale.result_shapes(Array(x), 2.0) == ((4,),)


def test_results_that_need_a_copy(module):
    x = floats(1, 2)
    same, again, constant, first = module.several(Array(x))
    for result, expected in (same, x), (again, x), (constant, [7, 8]):
        assert_array_equal(result.host, expected)
    addresses = {array.ctypes.data for array in (x, same.host, again.host)}
    assert len(addresses) == 3
    assert isinstance(first, np.ndarray)
    assert first == 1


@pytest.mark.parametrize("wrap", [Array, np.asarray])
def test_donation(module, wrap):
    memory = floats(0, 0, 0)
    dest = wrap(memory)
    assert module.scatter(dest, rows(2, 2), Array(floats(1, 5))) is dest
    assert_array_equal(memory, [0, 0, 6])
    with pytest.raises(tk_mlir.Error, match=r"\b3\b.*out of bounds"):
        module.scatter(dest, rows(0, 3), Array(floats(1, 5)))
    assert_array_equal(memory, [0, 0, 6])


def test_deferred_errors_keep_the_first(module):
    dest, update = Array(floats(0, 0, 0)), Array(floats(1))
    with tk_mlir.DeferredErrors() as errors:
        errors.wait()
        for row in 0, 77, 1, 88:
            module.scatter(dest, rows(row), update)
    with pytest.raises(tk_mlir.Error, match="77"):
        errors.wait()
    assert_array_equal(dest.host, [1, 0, 0])
    with errors:
        module.scatter(dest, rows(2), update)
    errors.wait()
    assert_array_equal(dest.host, [1, 0, 1])


def test_refusals(module):
    x = floats(1, 2, 3, 4)
    for message, argument, out in [
        ("pass out=", Foreign(x), None),
        ("argument 0.*not contiguous", Foreign(x[::2]), None),
        ("output 0.*not contiguous", Array(x[:2]), Array((0 * x)[::2])),
        ("overlaps", Array(x), Array(x)),
        ("cannot use: cuda-sim", Array(x, (CUDA, 0)), None),
        ("cannot use: cuda-sim", Array(x, (MANAGED, 0)), None),
        ("invalid device ordinal", Array(x, (SIMULATOR, 1)), None),
        ("one GPU, but is given 0 and 1", Array(x), Array(0 * x, (SIMULATOR, 1))),
    ]:
        with pytest.raises(tk_mlir.Error, match=message):
            module.scale(argument, 2.0, out=out)


def test_a_tensor_that_may_be_immutable_is_not_written(module):
    x = floats(1, 2)
    with pytest.raises(tk_mlir.Error, match=r"output 0.*Foreign does not export it"):
        module.scale(floats(3, 4), 2.0, out=Foreign(x))
    assert_array_equal(x, [1, 2])


def test_a_tuple_of_indices():
    def scatter(*indices):
        dest = Array(np.zeros((2, 3), np.float32))
        return tk_mlir.scatter_nd(dest, indices, [5, 6], target="cuda-sim").host

    assert scatter(Array([0, 1]), Array([2])).tolist() == [[0, 0, 5], [0, 0, 6]]
    assert scatter(Array([0, 1]), [2]).tolist() == [[0, 0, 5], [0, 0, 6]]


def test_permuted_tensors_are_used_in_place():
    x, options = floats([1, 2, 3], [4, 5, 6]), {"target": "cuda-sim"}
    sums = tk_mlir.cumsum(Array(x.T), **options)
    assert_array_equal(sums.host, x.T.cumsum(1))
    assert sums.host.flags.f_contiguous
    assert tk_mlir.cumsum(Array(2 * x.T), out=sums, **options) is sums
    assert_array_equal(sums.host, 2 * x.T.cumsum(1))

    dest, updates = Array(x.T), Array(x[0, :2])
    with pytest.raises(tk_mlir.Error, match="out of bounds"):
        tk_mlir.scatter_nd(dest, rows(0, 3), updates, "add", out=dest, **options)
    assert (
        tk_mlir.scatter_nd(dest, rows(0, 1), updates, "add", out=dest, **options)
        is dest
    )
    assert x.tolist() == [[2, 3, 3], [6, 7, 6]]


def test_indices_of_any_integer_type():
    x, options = (
        np.arange(16, dtype=np.float32).reshape(2, 2, 2, 2),
        {"target": "cuda-sim"},
    )
    kinds = np.uint32, np.int8, np.uint16, np.uint64
    indices = tuple(Array(np.array([1, 0], kind)) for kind in kinds)
    assert tk_mlir.gather_nd(Array(x), indices, **options).host.tolist() == [15, 0]
    # It must not wrap around to -1.
    indices[0].host[1] = 2**32 - 1
    with pytest.raises(tk_mlir.Error, match=r"4294967295.*out of bounds"):
        tk_mlir.gather_nd(Array(x), indices, **options)


def test_a_sparse_matrix_times_a_vector():
    host = scipy.sparse.csr_array(floats([1, 0, 2], [0, 3, 0]))
    lists = {name: Array(getattr(host, name)) for name in ("indptr", "indices", "data")}
    cupyx = SimpleNamespace(format="csr", shape=(2, 3), nnz=3, tocoo=None, **lists)
    for a in host, cupyx:
        y = tk_mlir.sparse_matmul(a, Array(floats(1, 2, 3)), target="cuda-sim")
        assert y.host.tolist() == [7, 6]


def test_results_that_view_their_buffers():
    """The framework allocates a buffer before the result's own shape is known."""
    module = tk_mlir.compile(
        """
        func.func @main(%x: tensor<2x?xf32>) -> (tensor<?xf32>, tensor<1x1xf32>) {
          %y = tk.scan add %x axis(1) : tensor<2x?xf32>
          %flat = tensor.collapse_shape %y [[0, 1]] : tensor<2x?xf32> into tensor<?xf32>
          %z = tk.scan mul %x axis(0) : tensor<2x?xf32>
          %part = tensor.extract_slice %z[0, 0][1, 1][1, 1]
              : tensor<2x?xf32> to tensor<1x1xf32>
          return %flat, %part : tensor<?xf32>, tensor<1x1xf32>
        }""",
        "cuda-sim",
    )
    flat, part = module.main(Array(floats([5, 2], [3, 4])))
    assert (flat.host.tolist(), part.host.tolist()) == ([5, 7, 3, 7], [[5]])


def test_segments_and_patterns():
    options = {"target": "cuda-sim"}
    x, ids = Array(floats([1, 2], [3, 4])), Array(np.int32([1, 0, 1]))
    assert tk_mlir.gather_nd(x, (ids,), 1, **options).host[0].tolist() == [2, 1, 2]
    scores = Array(floats(0, 0, 0))
    assert tk_mlir.sampled_matmul((ids, ids), x, x, out=scores, **options) is scores
    assert scores.host.tolist() == [25, 5, 25]
    weights = tk_mlir.segment_softmax(scores, ids, 2, **options)
    np.testing.assert_allclose(weights.host, [0.5, 1, 0.5], 1e-5)
    with pytest.raises(tk_mlir.Error, match="ids on a device need a count"):
        tk_mlir.segment_softmax(scores, ids, **options)
