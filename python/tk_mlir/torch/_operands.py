"""Brings arguments to the form that the operators take. torch.compile traces this."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.fx.experimental.proxy_tensor import get_proxy_mode

from .._checks import Shape, read_integer
from .._error import Error
from ._operators.autocast import NARROW
from ._operators.sharding import beside


def shape_of(x: Tensor) -> Shape:
    return tuple(x.shape)


def check_dense(name: str, x: Any) -> None:
    if not isinstance(x, Tensor):
        raise Error(f"{name} must be a PyTorch tensor, but is {type(x).__name__}")
    if x.layout is not torch.strided or x.is_nested:
        raise Error(f"{name} is sparse, nested or opaque; pass a dense tensor")


def read_beside(name: str, x: Any, like: Tensor) -> Tensor:
    """A number or a list takes the type of `like` where it would in arithmetic."""
    if isinstance(x, Tensor):
        check_dense(name, x)
        return x
    dtype = _convert(name, x, like, None).dtype
    is_higher = _rank_kind(dtype) > _rank_kind(like.dtype)
    dtype = torch.promote_types(dtype, like.dtype) if is_higher else like.dtype
    return beside(like, _convert(name, x, like, dtype))


def read_terms(like: Tensor, terms: dict[str, Any]) -> tuple[list[Tensor], torch.dtype]:
    """Those of one formula, in the type to compute in, and the result's type.

    As in PyTorch's arithmetic, a number or a tensor of rank 0 gives way to the others'
    type, but is not rounded to 16 bits.
    """
    tensors = [read_beside(name, x, like) for name, x in terms.items()]
    first, *others = sorted(tensors, key=lambda x: x.ndim == 0)
    dtype = first.dtype
    for x in others:
        if x.ndim or _rank_kind(x.dtype) > _rank_kind(dtype):
            dtype = torch.promote_types(dtype, x.dtype)
    is_exact = all(
        isinstance(x, Tensor) and (x.ndim or x.dtype == dtype) for x in terms.values()
    )
    wide = torch.float32 if dtype in NARROW and not is_exact else dtype
    return [
        cast(x, wide)
        if isinstance(x, Tensor)
        else beside(like, _convert(name, x, like, wide))
        for name, x in terms.items()
    ], dtype


def _rank_kind(dtype: torch.dtype) -> int:
    return (
        3 if dtype.is_complex else 2 if dtype.is_floating_point else dtype != torch.bool
    )


def _convert(name: str, x: Any, like: Tensor, dtype: torch.dtype | None) -> Tensor:
    try:
        return torch.tensor(x, dtype=dtype, device=like.device)
    except (TypeError, ValueError, RuntimeError, OverflowError) as error:
        raise Error(f"{name}: {error}") from None


def read_indices(name: str, x: Any, like: Tensor) -> Tensor:
    """In int32 or int64. What is no tensor yet goes to the device of `like`."""
    if not isinstance(x, Tensor):
        x = _convert(name, x, like, None)
    check_dense(name, x)
    x = beside(like, x)
    if x.dtype in (torch.int64, torch.int32):
        return x
    # An empty list has no type of its own.
    if (x.is_floating_point() or x.is_complex() or x.dtype == torch.bool) and x.numel():
        raise Error(f"{name} must be integers, but are {x.dtype}")
    if x.dtype == torch.uint64:  # What int64 cannot hold stays out of bounds.
        return torch.where(x.long() < 0, torch.iinfo(torch.int64).max, x.long())
    return x.long()


def read_size(name: str, size: Any, indices: Tensor) -> Any:
    """None is the largest index plus one. A size that is symbolic stays so."""
    if size is None:
        return (indices.max() + 1).clamp(min=0).item() if indices.numel() else 0
    if isinstance(size, Tensor) and not size.is_floating_point() and size.numel() == 1:
        return size.item()
    return size if isinstance(size, int | torch.SymInt) else read_integer(name, size)


def choose_axis(axis: Any, dim: Any, default: int) -> Any:
    """`dim` is PyTorch's word for it, and is `...` if it was not given."""
    if dim is ...:
        return axis
    if axis != default:
        raise Error("pass either axis or dim")
    return dim


def expand(x: Tensor, shape: Shape) -> Tensor:
    return x if shape_of(x) == shape else x.expand(shape)


def cast(x: Tensor, dtype: torch.dtype) -> Tensor:
    return x if x.dtype == dtype else x.to(dtype)


def is_expanded(x: Tensor, dim: int) -> bool:
    """Of the tracers, only torch.compile checks that later calls have such a stride."""
    if torch.compiler.is_exporting():
        return False
    if not torch.compiler.is_dynamo_compiling() and (
        torch.jit.is_tracing() or get_proxy_mode() is not None
    ):
        return False
    return bool(x.stride(dim) == 0 and x.shape[dim] > 0)


def in_memory_order(
    compute: Callable[..., Tensor], axis: int, *tensors: Tensor
) -> Tensor:
    """`compute(*tensors, axis)`, without copying the first if it is permuted.

    All have one rank, and the result is permuted too. A compiler picks its own layouts.
    """
    first = tensors[0]
    if torch.compiler.is_compiling() or first.is_contiguous():
        return compute(*tensors, axis)
    order = sorted(range(first.ndim), key=first.stride, reverse=True)
    views = [x.permute(order) for x in tensors]
    if not views[0].is_contiguous():
        return compute(*tensors, axis)
    y = compute(*views, order.index(axis))
    return y.permute([order.index(dim) for dim in range(first.ndim)])


def check_out(out: Any, shape: Shape, dtype: torch.dtype) -> None:
    check_dense("out", out)
    if (shape_of(out), out.dtype) != (shape, dtype):
        raise Error(
            f"out must be {dtype} of shape {shape}, "
            f"but is {out.dtype} of shape {shape_of(out)}"
        )


def deliver(y: Tensor, out: Tensor | None) -> Tensor:
    if out is None:
        return y
    check_out(out, shape_of(y), y.dtype)
    return out.copy_(y)
