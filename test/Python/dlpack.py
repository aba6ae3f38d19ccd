# RUN: %{pytest}
"""Other libraries' tensors. The PyTorch tests run where it is installed."""

import ctypes
import weakref

import numpy as np
import pytest
import tk_mlir
from numpy.testing import assert_array_equal
from tk_mlir._abi import DLTensor


class Legacy:
    """A producer from before DLPack 1.0, which may alter what it exports."""

    def __init__(self, array, alter=lambda tensor: None):
        self.array, self.alter = array, alter

    def __dlpack__(self, stream=None):
        capsule = self.array.__dlpack__()
        pointer = ctypes.pythonapi.PyCapsule_GetPointer
        pointer.restype, pointer.argtypes = ctypes.POINTER(DLTensor), None
        self.alter(pointer(ctypes.py_object(capsule), b"dltensor")[0])
        return capsule


class Versioned(Legacy):
    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


needs_versions = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy lacks DLPack 1.0"
)
producers = pytest.mark.parametrize(
    "producer", [Legacy, pytest.param(Versioned, marks=needs_versions)]
)


def matrix():
    return np.arange(24, dtype=np.float32).reshape(4, 6)


@producers
def test_layouts(module, producer):
    x = matrix()
    for part in x, x.T, x[::-1], x[1:, ::2], x[:, 1:2], x[:0], x[:1].T:
        assert_array_equal(module.cumsum(producer(part)), part.cumsum(1))


def test_byte_offset(module):
    def move(tensor):
        tensor.data -= 64
        tensor.byte_offset += 64

    for x in matrix(), matrix().T:
        assert_array_equal(module.cumsum(Legacy(x, move)), x.cumsum(1))
    dest = np.zeros(2, np.float32)
    assert np.shares_memory(module.add_at(Legacy(dest, move), [[1]], [1]), dest)


@producers
def test_out(module, producer):
    for array in matrix(), np.asfortranarray(matrix()):
        out = producer(array)
        assert module.cumsum(matrix(), out=out) is out
        assert_array_equal(array, matrix().cumsum(1))


@producers
def test_donation_and_lifetime(module, producer):
    dest = np.zeros(3, np.float32)
    address, watcher = dest.ctypes.data, weakref.ref(dest)
    y = module.add_at(producer(dest), producer(np.array([[1]])), [5])
    del dest
    assert (y.ctypes.data, y.tolist()) == (address, [0, 5, 0])
    assert watcher() is not None
    del y
    assert watcher() is None


@needs_versions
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
        tensor.dtype.code, tensor.dtype.bits = 10, 8

    with pytest.raises(tk_mlir.Error, match="not in host memory"):
        module.cumsum(Legacy(matrix(), to_device))
    with pytest.raises(tk_mlir.Error, match="device tensor is not contiguous"):
        module.cumsum(Legacy(matrix().T, to_device))
    with pytest.raises(tk_mlir.Error, match="no element type with DLPack code 10"):
        module.cumsum(Legacy(matrix(), to_float8))
    with pytest.raises(tk_mlir.Error, match="not contiguous"):
        module.add_at(Legacy(matrix()[:, 0]), [[0]], [1])


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_torch_layouts(module, torch):
    x = torch.from_numpy(matrix())
    negated = torch.complex(x, x).conj().imag
    for part in (
        x,
        x.T,
        x[1:, ::2],
        x[:1].expand(3, 6),
        x[:0],
        negated,
        negated[:1, 1:2],
    ):
        assert torch.equal(torch.from_dlpack(module.cumsum(part)), part.cumsum(1))


def test_torch_bf16_and_complex(module, torch):
    x = torch.from_numpy(matrix()).bfloat16()
    for part in x, x.T:
        out = torch.empty_like(part)
        assert module.cumsum_bf16(part, out=out) is out
        assert torch.equal(out, part.cumsum(1))
    z = torch.tensor([1 + 2j, 3j]).conj()
    for _ in range(2):
        assert tk_mlir.cumsum(z, target="reference").tolist() == [1 - 2j, 1 - 5j]


def test_torch_donation(module, torch):
    dest = torch.zeros(3)
    y = module.add_at(dest, torch.tensor([[1], [1]]), torch.ones(2))
    assert (y.ctypes.data, dest.tolist()) == (dest.data_ptr(), [0, 2, 0])


def test_torch_unaligned(module, torch):
    memory = bytearray(b"!" + matrix().tobytes())
    x = torch.frombuffer(memory, dtype=torch.float32, offset=1).view(4, 6)
    for _ in range(2):  # A type's first tensor takes another way.
        assert_array_equal(module.cumsum(x), matrix().cumsum(1))


def test_torch_gradients_are_not_dropped_silently(module, torch):
    module.cumsum(torch.ones(2, 2))
    with pytest.raises(tk_mlir.Error, match="detach"):
        module.cumsum(torch.ones(2, 2, requires_grad=True))
