# RUN: %{pytest}
"""Other libraries' tensors. PyTorch's are in pytorch.py."""

import weakref

import jax.numpy as jnp
import numpy as np
import pytest
import tk_mlir
from capsules import tensor_in
from numpy.testing import assert_array_equal
from tk_mlir._dlpack import Imported


class Legacy:
    """A producer from before DLPack 1.0, which may alter what it exports."""

    def __init__(self, array, alter=lambda tensor: None):
        self.array, self.alter = array, alter

    def __dlpack__(self, stream=None):
        capsule = self.array.__dlpack__()
        self.alter(tensor_in(capsule))
        return capsule


class Versioned(Legacy):
    def __dlpack__(self, **options):
        capsule = self.array.__dlpack__(**options)
        self.alter(tensor_in(capsule))
        return capsule


class Copying(Legacy):
    def __dlpack__(self, **options):
        return self.array.__dlpack__(copy=True, **options)


producers = pytest.mark.parametrize("producer", [Legacy, Versioned])


def matrix():
    return np.arange(24, dtype=np.float32).reshape(4, 6)


@producers
def test_layouts(module, producer):
    x = matrix()
    for part in x, x.T, x[::-1], x[1:, ::2], x[:, 1:2], x[:0], x[:1].T:
        assert_array_equal(module.cumsum(producer(part)), part.cumsum(1))


def test_transposing(module):
    def drop_strides(tensor):
        tensor.strides = None

    x = matrix()
    for producer in Legacy(x), Legacy(x, drop_strides):
        view = Imported(producer).transpose([1, 0])
        assert view.strides == (1, 6) and view.transpose([1, 0]).is_plain()
        assert_array_equal(module.cumsum(view), x.T.cumsum(1))


def test_byte_offset(module):
    def move(tensor):
        tensor.data -= 64
        tensor.byte_offset += 64

    for x in matrix(), matrix().T:
        assert_array_equal(module.cumsum(Legacy(x, move)), x.cumsum(1))
    dest = np.zeros(2, np.float32)
    assert np.shares_memory(module.add_at(Versioned(dest, move), [[1]], [1]), dest)


def test_out(module):
    for array in matrix(), np.asfortranarray(matrix()):
        out = Versioned(array)
        assert module.cumsum(matrix(), out=out) is out
        assert_array_equal(array, matrix().cumsum(1))


def test_donation_and_lifetime(module):
    dest = np.zeros(3, np.float32)
    address, watcher = dest.ctypes.data, weakref.ref(dest)
    y = module.add_at(Versioned(dest), Legacy(np.array([[1]])), [5])
    del dest
    assert (y.ctypes.data, y.tolist()) == (address, [0, 5, 0])
    assert watcher() is not None
    del y
    assert watcher() is None


def test_read_only(module):
    x = matrix()
    x.flags.writeable = False
    assert_array_equal(module.cumsum(Versioned(x)), x.cumsum(1))
    with pytest.raises(tk_mlir.Error, match="read-only"):
        module.add_at(Versioned(x[0]), [[0]], [1])
    with pytest.raises(tk_mlir.Error, match="read-only"):
        module.cumsum(matrix(), out=Versioned(x))


def test_refusals(module):
    def to_device(tensor):
        tensor.device_type, tensor.data = 2, 4096

    def to_float8(tensor):
        tensor.code, tensor.bits = 10, 8

    with pytest.raises(tk_mlir.Error, match="gave no capsule"):
        module.cumsum(type("Broken", (), {"__dlpack__": lambda *_, **__: None})())
    with pytest.raises(tk_mlir.Error, match="no valid rank"):
        module.cumsum(Legacy(matrix(), lambda tensor: setattr(tensor, "ndim", -1)))
    with pytest.raises(tk_mlir.Error, match="not in host memory"):
        module.cumsum(Legacy(matrix(), to_device))
    with pytest.raises(tk_mlir.Error, match="device tensor is not contiguous"):
        module.cumsum(Legacy(matrix().T, to_device))
    with pytest.raises(tk_mlir.Error, match="no element type with DLPack code 10"):
        module.cumsum(Legacy(matrix(), to_float8))
    with pytest.raises(tk_mlir.Error, match="not contiguous"):
        module.add_at(Versioned(matrix()[:, 0]), [[0]], [1])


@pytest.mark.parametrize(
    ("producer", "message"),
    [
        (jnp.asarray, "immutable"),
        (lambda x: np.asarray(jnp.asarray(x)), "read-only"),
        (Legacy, "Legacy does not export it as writable"),
        (Copying, "only a copy"),
    ],
)
def test_only_what_says_it_is_writable_is_written(module, producer, message):
    arrays = matrix(), matrix()[1]
    x, row = map(producer, arrays)
    assert_array_equal(module.cumsum(x), matrix().cumsum(1))
    with pytest.raises(tk_mlir.Error, match=f"output 0 .*{message}"):
        module.cumsum(matrix(), out=x)
    with pytest.raises(tk_mlir.Error, match=f"donated argument 0 .*{message}"):
        module.add_at(row, [[0]], [1])
    assert_array_equal(np.from_dlpack(x), matrix())
    assert_array_equal(np.from_dlpack(row), matrix()[1])


def test_an_output_that_overlaps_itself(module):
    def repeat_rows(tensor):
        tensor.strides[0] = 0

    with pytest.raises(tk_mlir.Error, match="overlap each other"):
        module.cumsum(matrix(), out=Versioned(matrix().T.copy().T, repeat_rows))
