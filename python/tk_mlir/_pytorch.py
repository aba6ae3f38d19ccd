"""What DLPack does not tell of a PyTorch tensor, and what PyTorch must be told."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from . import _native
from ._dlpack import Imported
from ._error import Error


def is_pytorch(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def import_pytorch(tensor: Any) -> Imported:
    torch: Any = sys.modules["torch"]
    connect()
    _check_gradients(tensor, torch)
    if not is_in_memory(tensor):
        raise _refuse_memory(tensor, torch)
    if tensor.is_neg() or tensor.is_conj():
        copy = import_pytorch(tensor.resolve_conj().resolve_neg())
        copy.why_read_only = "the tensor is a conjugated or negated view"
        return copy
    return Imported(tensor, is_mutable=True)


@cache
def connect() -> None:
    """From now on, the native module reads plain tensors by itself."""
    torch: Any = sys.modules["torch"]
    _native.connect_pytorch(
        torch.Tensor,
        torch.nn.Parameter,
        torch.autograd.forward_ad,
        torch.autograd.graph.increment_version,
        not os.environ.get("TK_NUM_THREADS") and not _may_be_forked(),
        torch._C.__file__,
    )


def _may_be_forked() -> bool:
    """A child would wait for ever for the OpenMP threads of its parent."""
    try:
        fields = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return True
    flags, forked_without_exec = int(fields[6]), 0x40
    return bool(flags & forked_without_exec)


def announce_write(tensor: Any) -> None:
    """Lets autograd refuse to use what it saved of `tensor` or of its views."""
    sys.modules["torch"].autograd.graph.increment_version(tensor)


def _check_gradients(tensor: Any, torch: Any) -> None:
    if tensor.requires_grad:
        raise Error("the tensor would lose its gradient; pass its detach()")
    if torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None:
        raise Error("a dual tensor would lose its tangent; pass its detach()")


def is_in_memory(tensor: Any) -> bool:
    """A tensor without memory exports its offset as if that were an address."""
    torch: Any = sys.modules["torch"]
    if not _is_dense(tensor, torch):
        return False
    try:
        storage, extent = tensor.untyped_storage(), _count_extent(tensor)
        # Asking a fake tensor for its address would warn.
        is_fake = type(tensor) is not torch.Tensor and storage.device != tensor.device
        size: int = storage.nbytes() if not is_fake and storage.data_ptr() else 0
    except (RuntimeError, ValueError):
        return False
    return size >= extent


def _is_dense(tensor: Any, torch: Any) -> bool:
    return tensor.layout is torch.strided and not tensor.is_nested


def _refuse_memory(tensor: Any, torch: Any) -> Error:
    if not _is_dense(tensor, torch):
        return Error("the tensor is sparse, nested or opaque; pass a dense one")
    return Error(
        "the tensor's elements are not in memory: it is fake or meta, a wrapper such "
        "as those of torch.func, or its storage was freed"
    )


def _count_extent(tensor: Any) -> int:
    """The bytes of storage that the elements need."""
    count: int = tensor.numel()
    if not count:
        return 0
    if not tensor.is_contiguous():
        steps = zip(tensor.shape, tensor.stride(), strict=True)
        count = 1 + sum((size - 1) * stride for size, stride in steps)
    return int((tensor.storage_offset() + count) * tensor.element_size())
