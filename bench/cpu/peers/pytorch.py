"""PyTorch, in eager mode."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ..cases import (
    DTYPES,
    LOGIT_SCALE,
    Array,
    Operands,
    Scan,
    Scatter,
    Softmax,
    Sparse,
)
from ..graph_cases import AnyCase, GraphCase
from ..row_cases import RowCase
from . import Call, Forms, pytorch_graphs, pytorch_rows, threads
from .pytorch_graphs import bag

VERSION = torch.__version__
torch.set_num_threads(threads())
torch.set_grad_enabled(False)


def to_torch(array: Array) -> Any:
    if array.dtype == DTYPES["bf16"]:
        return torch.from_numpy(array.view("int16")).view(torch.bfloat16)
    return torch.from_numpy(array)


def to_numpy(tensor: Tensor) -> Any:
    if tensor.dtype == torch.bfloat16:
        return tensor.view(torch.int16).numpy().view(DTYPES["bf16"])
    return tensor.numpy()


def forms(case: AnyCase, operands: Operands) -> Forms:
    if isinstance(case, GraphCase):
        yield from pytorch_graphs.forms(case, operands)
        return
    if isinstance(case, RowCase):
        yield from pytorch_rows.forms(case, operands)
        return
    tensors = {name: to_torch(array) for name, array in operands.items()}
    match case:
        case Softmax():
            yield from _softmax(case, **tensors)
        case Scan():
            yield from _scan(case, **tensors)
        case Scatter():
            yield from _scatter(case, **tensors)
        case Sparse():
            bias = tensors.pop("bias", None)
            for name, call in _sparse(case, **tensors):
                if bias is None:
                    yield name, call
                else:
                    yield name, partial(lambda f: f().add_(bias).relu_(), call)


def _along(function: Callable[[Tensor, int], Tensor], x: Tensor, axis: int) -> Forms:
    yield "direct", lambda: function(x, axis)
    # A leading axis may be quicker at the end, and a short last one at the front.
    axis %= x.dim()
    to = x.dim() - 1 if axis < x.dim() - 1 else 0
    if to != axis and (to > 0 or x.shape[axis] < 32):
        yield (
            "transposed",
            lambda: function(x.movedim(axis, to).contiguous(), to)
            .movedim(to, axis)
            .contiguous(),
        )


def _softmax(case: Softmax, x: Tensor, mask: Tensor | None = None) -> Forms:
    softmax = torch.log_softmax if case.log else torch.softmax
    if mask is not None:
        y = torch.empty_like(x)
        yield (
            "add, softmax",
            lambda: softmax(torch.add(mask, x, alpha=LOGIT_SCALE, out=y), -1, out=y),
        )
        return
    yield from _along(softmax, x, case.axis)

    def by_steps() -> Tensor:
        y = (x - x.amax(case.axis, keepdim=True)).exp_()
        return y.mul_(y.sum(case.axis, keepdim=True).reciprocal_())

    if not case.log and x.element_size() > 2:
        yield "by steps", by_steps


def _scan(case: Scan, x: Tensor) -> Forms:
    def scan(x: Tensor, axis: int) -> Tensor:
        x = x.flip(axis) if case.reverse else x
        match case.kind:
            case "add":
                y = x.cumsum(axis, dtype=x.dtype)
            case "mul":
                y = x.cumprod(axis)
            case "max":
                y = x.cummax(axis).values
            case "logaddexp":
                y = x.logcumsumexp(axis)
        y = y.sub_(x) if case.exclusive else y
        return y.flip(axis) if case.reverse else y

    return _along(scan, x, case.axis)


def _scatter(case: Scatter, dest: Tensor, indices: Tensor, updates: Tensor) -> Forms:
    def flat() -> Tensor:
        rows = indices[:, 0]
        for axis in range(1, case.depth):
            rows = torch.add(indices[:, axis], rows, alpha=case.shape[axis])
        return rows

    def expanded() -> Tensor:
        return flat().view(-1, *[1] * len(case.slice)).expand_as(updates)

    def fresh(name: str, function: Callable[[Tensor], Tensor]) -> tuple[str, Call]:
        rows = dest.clone().view(math.prod(case.indexed), *case.slice)
        return name, partial(function, rows)

    def put(y: Tensor) -> Tensor:
        return y.view(case.shape).index_put_(
            indices.unbind(1), updates, accumulate=case.kind == "add"
        )

    if case.kind == "max":
        yield fresh(
            "scatter_reduce",
            lambda y: y.scatter_reduce_(0, expanded(), updates, "amax"),
        )
        yield fresh(
            "index_reduce", lambda y: y.index_reduce_(0, flat(), updates, "amax")
        )
        return
    if case.kind == "add":
        yield fresh("scatter_add", lambda y: y.scatter_add_(0, expanded(), updates))
        yield fresh("index_add", lambda y: y.index_add_(0, flat(), updates))
    else:
        yield fresh("scatter", lambda y: y.scatter_(0, expanded(), updates))
        yield fresh("index_copy", lambda y: y.index_copy_(0, flat(), updates))
    yield fresh("index_put", put)


def _sparse(case: Sparse, values: Tensor, b: Tensor, **structure: Tensor) -> Forms:
    if case.is_csr:
        parts = structure["offsets"], structure["columns"], values
        a = torch.sparse_csr_tensor(*parts, case.shape)
    else:
        a = torch.sparse_coo_tensor(
            structure["indices"].T.contiguous(),
            values,
            case.shape,
            is_coalesced=case.format == "COO sorted",
        )
    a = a.t() if case.adjoint else a
    is_ready = case.is_csr and not case.adjoint
    if not (case.is_csr and case.type in ("f16", "i64")):
        yield "mm", lambda: torch.mm(a, b)
    if case.n == 1:
        yield "mv", lambda: torch.mv(a, b[:, 0])
    if not values.is_floating_point():
        return

    def to_csr() -> tuple[Tensor, Tensor, Tensor]:
        if is_ready:
            return parts
        if case.is_csr:
            rows, columns = torch._convert_indices_from_csr_to_coo(
                *parts[:2], transpose=True
            )
        else:
            rows, columns = a._indices()
        entries = values
        if case.adjoint or case.format == "COO shuffled":
            rows, order = rows.sort()
            columns, entries = columns[order], values[order]
        offsets = torch._convert_indices_from_coo_to_csr(rows, a.shape[0])
        return offsets, columns, entries

    def csr() -> Tensor:
        return a if is_ready else torch.sparse_csr_tensor(*to_csr(), a.shape)

    yield "embedding_bag", lambda: bag(*to_csr(), b)
    yield "mm with a sum reduction", lambda: torch.sparse.mm(csr(), b, "sum")
    if case.type != "f16":
        y = b.new_empty(case.result_shape)
        yield "CSR addmm", lambda: torch.addmm(y, csr(), b, beta=0, out=y)
