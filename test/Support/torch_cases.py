"""Calls of tk_mlir.torch, each beside the same in plain PyTorch."""

from collections.abc import Callable
from typing import NamedTuple

import tk_mlir.torch as tk
import torch


class Case(NamedTuple):
    """Both functions take the operands, which have gradients, and then the indices."""

    function: Callable
    reference: Callable
    operands: tuple
    indices: tuple = ()

    def inputs(self, dtype=torch.float64):
        complex_type = torch.promote_types(dtype, torch.complex64)
        operands = [
            x.to(complex_type if x.is_complex() else dtype, copy=True)
            for x in self.operands
        ]
        return [x.requires_grad_() for x in operands] + list(self.indices)


_generator = torch.Generator().manual_seed(0)


def real(*shape):
    return torch.randn(shape, dtype=torch.float64, generator=_generator)


def complex_(*shape):
    return torch.complex(real(*shape), real(*shape))


def with_zeros(x, *places):
    for place in places:
        x[place] = 0
    return x


def recurrence(a, b, initial, axis, reverse=False):
    steps = list(
        zip(*(x.unbind(axis) for x in torch.broadcast_tensors(a, b)), strict=True)
    )
    states = [initial]
    for a, b in reversed(steps) if reverse else steps:
        states.append(a * states[-1] + b)
    return torch.stack(states[:0:-1] if reverse else states[1:], axis)


def by_segment(function, x, ids):
    """Of entries that are in no segment, the result is 0."""
    y = torch.zeros_like(x)
    for id in range(4):
        y[ids == id] = function(x[ids == id], 0)
    return y


def ids_of(offsets, count):
    return torch.searchsorted(offsets, torch.arange(count), right=True) - 1


def dense(rows, columns, values, shape):
    zeros = values.new_zeros(*shape, *values.shape[1:])
    return zeros.index_put((rows, columns), values, accumulate=True)


def reduced(src, index, dim, size, reduce):
    """`index` broadcasts to `src`."""
    dest = src.new_full(
        (*src.shape[:dim], size, *src.shape[dim + 1 :]), reduce == "prod"
    )
    return dest.scatter_reduce(
        dim, index.expand_as(src), src, reduce, include_self=False
    )


def multiplied(dest, rows, updates):
    """Without scatter_reduce, whose second derivative refuses zeros."""
    products = list(dest)
    for row, update in zip(rows, updates, strict=True):
        products[row] = products[row] * update
    return torch.stack(products)


def assigned(dest, columns, updates):
    dest = dest.clone()
    for line, places in enumerate(columns):
        for position, column in enumerate(places):
            if column < dest.shape[2]:
                dest[line, :, column] = updates[line, :, position]
    return dest


def grouped_softmax(src, index, dim):
    sums = reduced(src.exp(), index, dim, 4, "sum")
    return src.exp() / sums.gather(dim, index.expand_as(src))


IDS = torch.tensor([3, 0, 3, 1, 0, 3])
OFFSETS = torch.tensor([0, 2, 2, 5, 6])
COLUMNS = torch.tensor([2, 0, 1, 1, 2, 0])
GRID = torch.tensor([[0, 3, 0], [1, 3, 0], [0, 0, 0], [1, 3, 2]])
INDPTR = torch.tensor([1, 3, 3, 5])

# One of each operator.
MAIN = {
    "softmax": Case(
        lambda x: tk.softmax(x, dim=1), lambda x: x.softmax(1), (real(2, 3),)
    ),
    "segment_softmax": Case(
        lambda x, i: tk.segment_softmax(x, i, 4),
        lambda x, i: by_segment(torch.softmax, x, i),
        (real(6, 2),),
        (IDS,),
    ),
    "cumprod": Case(
        lambda x: tk.scan(x, "mul", 0),
        lambda x: x.cumprod(0),
        (with_zeros(real(4, 3), (1, 0), (0, 1), (2, 1)),),
    ),
    "linear_recurrence": Case(
        lambda a, b, h: tk.linear_recurrence(a, b, 0, h),
        lambda a, b, h: recurrence(a, b, h, 0),
        (real(4, 3), real(4, 3), real(3)),
    ),
    "gather_nd": Case(
        lambda x, i: tk.gather_nd(x, (i,)), lambda x, i: x[i], (real(4, 2),), (IDS,)
    ),
    "scatter_nd": Case(
        lambda d, u, i: tk.scatter_nd(d, (i,), u, "add"),
        lambda d, u, i: d.index_add(0, i, u),
        (real(4, 2), real(6, 2)),
        (IDS,),
    ),
    "sparse_matmul": Case(
        lambda v, b, o, c: tk.sparse_matmul(tk.Sparse("csr", o, c, v, (4, 3)), b),
        lambda v, b, o, c: dense(ids_of(o, 6), c, v, (4, 3)) @ b,
        (real(6), real(3, 2)),
        (OFFSETS, COLUMNS),
    ),
    "sampled_matmul": Case(
        lambda a, b, r, c: tk.sampled_matmul((r, c), a, b),
        lambda a, b, r, c: (a[r] * b[c]).sum(-1),
        (real(4, 2, 3), real(3, 2, 3)),
        (IDS, COLUMNS),
    ),
    "segment_csr": Case(
        lambda x, p: tk.segment_csr(x, p, reduce="mean"),
        lambda x, p: reduced(x, ids_of(p, 6)[:, None] + 1, 0, 5, "mean")[1:4],
        (real(6, 2),),
        (INDPTR,),
    ),
}

OTHERS = {
    "log_softmax": Case(
        lambda x: tk.softmax(x.permute(2, 0, 1), 2, log=True, zero_if_masked=True),
        lambda x: x.permute(2, 0, 1).log_softmax(2),
        (real(2, 3, 4),),
    ),
    "softmax_of_all": Case(
        lambda x: tk.softmax(x, None),
        lambda x: x.flatten().softmax(0).view(2, 3),
        (real(2, 3),),
    ),
    "segment_log_softmax": Case(
        lambda x, o: tk.segment_softmax(x, offsets=o, log=True),
        lambda x, o: by_segment(torch.log_softmax, x, ids_of(o, 6)),
        (real(6),),
        (OFFSETS,),
    ),
    "segment_softmax_skips": Case(
        lambda x, o: tk.segment_softmax(x, offsets=o, out_of_bounds="skip"),
        lambda x, o: by_segment(
            torch.softmax, x, ids_of(o, 6).where(ids_of(o, 6) < 3, 9)
        ),
        (real(6, 2),),
        (INDPTR,),
    ),
    "cumsum": Case(
        lambda x: tk.cumsum(x, exclusive=True, reverse=True),
        lambda x: x.flip(1).cumsum(1).flip(1) - x,
        (real(2, 4),),
    ),
    "complex_cumprod": Case(
        lambda x: tk.scan(x, "mul", exclusive=True),
        lambda x: torch.cat([torch.ones_like(x[:, :1]), x[:, :-1]], 1).cumprod(1),
        (with_zeros(complex_(2, 4), (0, 1)),),
    ),
    "cummin": Case(
        lambda x: tk.scan(x, "min", 0, reverse=True),
        lambda x: x.flip(0).cummin(0).values.flip(0),
        (real(5, 2),),
    ),
    "logcumsumexp": Case(
        lambda x: tk.scan(x, "logaddexp"), lambda x: x.logcumsumexp(-1), (real(2, 4),)
    ),
    "broadcast_recurrence": Case(
        lambda a, b, h: tk.linear_recurrence(a, b, 1, h, True),
        lambda a, b, h: recurrence(a, b, h, 1, True),
        (complex_(3), complex_(2, 4, 3), complex_(2, 1)),
    ),
    "gather_points": Case(
        lambda x, r, c: tk.gather_nd(x, (r - 4, c), 1, wrap_negative=True),
        lambda x, r, c: x[:, r, c],
        (real(2, 4, 3),),
        (IDS, COLUMNS),
    ),
    "gather_batches": Case(
        lambda x, i: tk.gather_nd(x, (i,), 1, 1),
        lambda x, i: x.gather(1, i),
        (real(4, 5),),
        (GRID,),
    ),
    "gather_transposed": Case(
        lambda x, i: tk.gather_nd(x.t(), (i,)),
        lambda x, i: x.t()[i],
        (real(2, 4),),
        (IDS,),
    ),
    "scatter_assign": Case(
        lambda d, u, i: tk.scatter_nd(
            d, (i,), u, axis=2, batch_dims=1, out_of_bounds="skip"
        ),
        lambda d, u, i: assigned(d, i, u),
        (real(4, 2, 3), real(4, 2, 3)),
        (GRID,),
    ),
    "scatter_sub": Case(
        lambda d, u, i: tk.scatter_nd(d, (i,), u, "sub"),
        lambda d, u, i: d.index_add(0, i, u.expand(6, 2), alpha=-1),
        (real(4, 2), real(2)),
        (IDS,),
    ),
    "scatter_nd_mul": Case(
        lambda d, u, i: tk.scatter_nd(d, (i,), u, "mul"),
        lambda d, u, i: multiplied(d, i, u),
        (
            with_zeros(complex_(4, 2), (1, 1)),
            with_zeros(complex_(6, 2), (0, 0), (2, 0), (0, 1)),
        ),
        (IDS,),
    ),
    "scatter_nd_max": Case(
        lambda d, u, i: tk.scatter_nd(d, (i,), u, "max"),
        lambda d, u, i: d.scatter_reduce(0, i[:, None].expand(6, 2), u, "amax"),
        (real(4, 2), real(6, 2)),
        (IDS,),
    ),
    "adjoints_of_csc": Case(
        lambda v, b, o, r: tk.sparse_matmul(
            tk.Sparse("csc", o, r, v, (3, 4)), b, adjoint_a=True, adjoint_b=True
        ),
        lambda v, b, o, r: dense(r, ids_of(o, 6), v, (3, 4)).mH @ b.mH,
        (complex_(6), complex_(2, 3)),
        (OFFSETS, COLUMNS),
    ),
    "heads_of_coo": Case(
        lambda v, b, r, c: tk.sparse_matmul(
            tk.Sparse("coo", r, c, v, (4, 3)), b, adjoint_a=True
        ),
        lambda v, b, r, c: torch.einsum(
            "mkh,mhn->khn", dense(r, c, v, (4, 3)).conj(), b
        ),
        (complex_(6, 2), complex_(4, 2, 3)),
        (IDS, COLUMNS),
    ),
    "sparse_times_vector": Case(
        lambda v, b, r, c: tk.sparse_matmul(tk.Sparse("coo", r, c, v, (4, 3)), b),
        lambda v, b, r, c: dense(r, c, v, (4, 3)) @ b,
        (real(6), real(3)),
        (IDS, COLUMNS),
    ),
    "sampled_csc": Case(
        lambda a, b, o, r: tk.sampled_matmul(
            tk.Sparse("csc", o, r, None, (3, 4)), a, b, out_of_bounds="skip"
        ),
        lambda a, b, o, r: (a[r] * b[ids_of(o, 6)]).sum(-1),
        (complex_(3, 2), complex_(4, 2)),
        (OFFSETS, COLUMNS),
    ),
    "scatter_sum": Case(
        lambda x, i: tk.scatter(x, i, 1, dim_size=5),
        lambda x, i: reduced(x, i[:, None], 1, 5, "sum"),
        (real(2, 6, 3),),
        (IDS,),
    ),
    "scatter_mean_of_elements": Case(
        lambda x, i: tk.scatter_mean(x, i, 0, dim_size=4),
        lambda x, i: reduced(x, i[..., None], 0, 4, "mean"),
        (real(4, 3, 2),),
        (GRID,),
    ),
    "scatter_mul": Case(
        lambda x, i: tk.scatter_mul(x, i, 0, dim_size=4),
        lambda x, i: multiplied(torch.ones_like(x[:4]), i, x),
        (with_zeros(real(6, 2), (0, 0), (2, 0), (0, 1)),),
        (IDS,),
    ),
    "scatter_min": Case(
        lambda x, i: tk.scatter_min(x, i, dim_size=4)[0],
        lambda x, i: reduced(x, i, 1, 4, "amin"),
        (real(4, 3),),
        (GRID,),
    ),
    "scatter_max_into": Case(
        lambda x, d, i: tk.scatter(x, i, 0, d + 0 * (x + i[:, None])[:4], reduce="max"),
        lambda x, d, i: d.scatter_reduce(0, i[:, None].expand(6, 2), x, "amax"),
        (real(6, 2), real(4, 2)),
        (IDS,),
    ),
    "scatter_softmax": Case(
        lambda x, i: tk.scatter_softmax(x, i, 1, 4),
        lambda x, i: grouped_softmax(x, i[:, None], 1),
        (real(2, 6, 3),),
        (IDS,),
    ),
    "scatter_log_softmax": Case(
        lambda x, i: tk.scatter_log_softmax(x, i, 0, dim_size=4),
        lambda x, i: grouped_softmax(x, i, 0).log(),
        (real(4, 3),),
        (GRID,),
    ),
    "batched_segment_csr": Case(
        lambda x, p: tk.segment_csr(x, p, reduce="max"),
        lambda x, p: torch.stack(
            [
                reduced(line, ids_of(offsets, 6)[:, None] + 1, 0, 5, "amax")[1:4]
                for line, offsets in zip(x, p, strict=True)
            ]
        ),
        (real(2, 6, 2),),
        (torch.stack([INDPTR, OFFSETS[:4]]),),
    ),
}
