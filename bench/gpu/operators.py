"""The job that compares tk's single ops with each framework's own, gradients too.

The ops compile their programs on first use, and a kit has no compiler. So the builder
runs them on the simulator, and keeps a library for each program that they ask for.
"""

import functools
import hashlib
import importlib
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np
import tk_mlir
import torch
from numpy.typing import NDArray

from .kit import Kit
from .libraries import Library, PyTorch, import_jax
from .ops import Tensor
from .results import Result
from .worker import Bench, Report, Step

# Takes a module of ops, and the tensors of `_make_data`.
Formula = Callable[[Any, Any], Tensor]
# A result, then its gradient for each floating-point tensor of the data.
Outcome = list[NDArray[Any]]

PLAIN, TORCH, JAX = "tk_mlir", "tk_mlir.torch", "tk_mlir.jax"
CAPTURED = f"{TORCH} in a graph"
_NODES, _EDGES, _WIDTH = 20, 90, 5


@dataclass(frozen=True)
class Operator:
    name: str
    ours: Formula
    pytorch: Formula
    # None if only PyTorch's module has the op.
    jax: Formula | None = None
    # Whether tk_mlir's own function runs too, on PyTorch's tensors.
    has_plain: bool = False

    @property
    def kinds(self) -> list[str]:
        return [TORCH, CAPTURED] + [JAX] * bool(self.jax) + [PLAIN] * self.has_plain

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets it by name, since lambdas cannot be pickled."""
        return _find_operator, (self.name,)


def _find_operator(name: str) -> Operator:
    return next(operator for operator in OPERATORS if operator.name == name)


def _make_data() -> tuple[dict[str, NDArray[Any]], dict[str, NDArray[Any]]]:
    """Floats, and a graph's edges in the order of their rows."""
    random = np.random.default_rng(0)
    edges, nodes = (_EDGES, _WIDTH), (_NODES, _WIDTH)
    shapes = {
        "x": edges,
        "y": edges,
        "h": nodes,
        "values": edges[:1],
        "vector": nodes[:1],
    }
    floats = {k: random.uniform(0.5, 1.2, s).astype("f") for k, s in shapes.items()}
    places = np.sort(random.choice(_NODES**2, _EDGES, replace=False)).astype(np.int32)
    rows, columns = np.divmod(places, _NODES)
    return floats, {
        "rows": rows,
        "columns": columns,
        "offsets": np.searchsorted(rows, np.arange(_NODES + 1)).astype(np.int32),
        "unsigned": columns.astype(np.uint32),
    }


def _recur(stack: Callable[[list[Tensor]], Tensor], d: Any) -> Tensor:
    states = [d.y[:, 0]]
    for t in range(1, _WIDTH):
        states.append(d.x[:, t] * states[-1] + d.y[:, t])
    return stack(states).T


def _sum_in_pytorch(terms: Tensor, ids: Tensor) -> Tensor:
    return terms.new_zeros(_NODES, *terms.shape[1:]).index_add(0, ids, terms)


def _sum_in_jax(jax: Any, terms: Tensor, ids: Tensor) -> Tensor:
    return jax.ops.segment_sum(terms, ids, _NODES)


def _reduce_in_pytorch(d: Any, ids: Tensor, kind: str) -> Tensor:
    places = ids.long()[:, None].expand_as(d.x)
    zeros = torch.zeros_like(d.h)
    return zeros.scatter_reduce(0, places, d.x, kind, include_self=False)


def _normalise_in_pytorch(torch: Any, d: Any) -> Tensor:
    return d.x.exp() / _sum_in_pytorch(d.x.exp(), d.columns)[d.columns]


def _normalise_in_jax(jax: Any, d: Any) -> Tensor:
    terms = jax.numpy.exp(d.x)
    return terms / _sum_in_jax(jax, terms, d.columns)[d.columns]


def _multiply_rows(module: Any, d: Any) -> Tensor:
    return (d.h[d.rows] * d.h[d.columns]).sum(1)


OPERATORS = [
    Operator(
        "softmax",
        lambda tk, d: tk.softmax(d.x, 0),
        lambda torch, d: d.x.softmax(0),
        lambda jax, d: jax.nn.softmax(d.x, 0),
    ),
    Operator(
        "cumsum",
        lambda tk, d: tk.cumsum(d.x, 0),
        lambda torch, d: d.x.cumsum(0),
        lambda jax, d: d.x.cumsum(0),
    ),
    Operator(
        "cumprod",
        lambda tk, d: tk.scan(d.x, "mul"),
        lambda torch, d: d.x.cumprod(1),
        lambda jax, d: d.x.cumprod(1),
    ),
    Operator(
        "linear_recurrence",
        lambda tk, d: tk.linear_recurrence(d.x, d.y),
        lambda torch, d: _recur(torch.stack, d),
        lambda jax, d: _recur(jax.numpy.stack, d),
    ),
    Operator(
        "gather_nd by uint32",
        lambda tk, d: tk.gather_nd(d.h, (d.unsigned,)),
        lambda torch, d: d.h[d.columns],
        lambda jax, d: d.h[d.columns],
        has_plain=True,
    ),
    Operator(
        "scatter_nd",
        lambda tk, d: tk.scatter_nd(d.h, (d.columns,), d.x, "add"),
        lambda torch, d: d.h.index_add(0, d.columns, d.x),
        lambda jax, d: d.h.at[d.columns].add(d.x),
    ),
    Operator(
        "segment_softmax",
        lambda tk, d: tk.segment_softmax(d.x, d.columns, _NODES),
        _normalise_in_pytorch,
        _normalise_in_jax,
    ),
    Operator(
        "sparse_matmul",
        lambda tk, d: tk.sparse_matmul(d.matrix, d.h, values=d.values),
        lambda torch, d: _sum_in_pytorch(d.values[:, None] * d.h[d.columns], d.rows),
        lambda jax, d: _sum_in_jax(jax, d.values[:, None] * d.h[d.columns], d.rows),
    ),
    Operator(
        "sparse_matmul of a vector",
        lambda tk, d: tk.sparse_matmul(d.matrix, d.vector, values=d.values),
        lambda torch, d: _sum_in_pytorch(d.values * d.vector[d.columns], d.rows),
        lambda jax, d: _sum_in_jax(jax, d.values * d.vector[d.columns], d.rows),
        has_plain=True,
    ),
    Operator(
        "sampled_matmul",
        lambda tk, d: tk.sampled_matmul((d.rows, d.columns), d.h, d.h),
        _multiply_rows,
        _multiply_rows,
    ),
    Operator(
        "scatter max",
        lambda tk, d: tk.scatter(d.x, d.columns, 0, dim_size=_NODES, reduce="max"),
        lambda torch, d: _reduce_in_pytorch(d, d.columns, "amax"),
    ),
    Operator(
        "segment_csr mean",
        lambda tk, d: tk.segment_csr(d.x, d.offsets, reduce="mean"),
        lambda torch, d: _reduce_in_pytorch(d, d.rows, "mean"),
    ),
]


def _make_cotangent(shape: tuple[int, ...]) -> NDArray[Any]:
    return np.random.default_rng(1).uniform(-1, 1, shape).astype("f")


def _run_in_pytorch(formula: Formula, module: Any, place: str, kind: str) -> Outcome:
    floats, indices = (
        {name: torch.from_numpy(x).to(place) for name, x in arrays.items()}
        for arrays in _make_data()
    )
    d = SimpleNamespace(**floats, **indices)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Sparse tensors are a beta.
        d.matrix = torch.sparse_csr_tensor(d.offsets, d.columns, d.values, [_NODES] * 2)
    y = formula(module, d)
    if kind == PLAIN:
        return [torch.as_tensor(y).cpu().numpy()]

    dy = torch.from_numpy(_make_cotangent(y.shape)).to(place)
    inputs = [x.requires_grad_() for x in floats.values()]
    outcome: list[Tensor] = []

    def step() -> None:
        y = formula(module, d)
        gradients = torch.autograd.grad(y, inputs, dy, materialize_grads=True)
        outcome[:] = y.detach(), *gradients

    step()
    if kind == CAPTURED:
        with tk_mlir.DeferredErrors() as errors:
            replay = (Library() if place == "cpu" else PyTorch()).capture(step)
        replay()
        errors.wait()
    return [x.cpu().numpy() for x in outcome]


def _run_in_jax(formula: Formula, module: str, place: str) -> Outcome:
    jax = import_jax(place)
    sparse = importlib.import_module("jax.experimental.sparse")

    def step(floats: Any, indices: Any) -> Any:
        def forward(*inputs: Tensor) -> Tensor:
            d = SimpleNamespace(**dict(zip(floats, inputs, strict=True)), **indices)
            d.matrix = sparse.BCSR(
                (d.values, d.columns, d.offsets), shape=(_NODES,) * 2
            )
            return formula(importlib.import_module(module), d)

        y, pull_back = jax.vjp(forward, *floats.values())
        return y, *pull_back(_make_cotangent(y.shape))

    with jax.default_device(jax.devices(place)[0]):
        return list(map(np.asarray, jax.jit(step)(*_make_data())))


class _Plain:
    """tk_mlir's functions, for one target."""

    def __init__(self, target: str) -> None:
        self._target = target

    def __getattr__(self, name: str) -> Callable[..., Tensor]:
        return functools.partial(getattr(tk_mlir, name), target=self._target)


def run_ours(operator: Operator, kind: str, target: str, place: str) -> Outcome:
    if kind == JAX:
        return _run_in_jax(operator.ours, JAX, place)
    module = _Plain(target) if kind == PLAIN else importlib.import_module(TORCH)
    return _run_in_pytorch(operator.ours, module, place, kind)


def _run_theirs(operator: Operator, kind: str, place: str) -> Outcome:
    if operator.jax and kind == JAX:
        return _run_in_jax(operator.jax, "jax", place)
    return _run_in_pytorch(
        operator.pytorch, torch, place, kind.replace(CAPTURED, TORCH)
    )


def digest_of(program: str) -> str:
    return hashlib.sha256(program.encode()).hexdigest()[:16]


def compiling_with(
    load: Callable[[str], tk_mlir.Module],
) -> AbstractContextManager[Any]:
    """The ops get the library for a program from `load`, whatever their target."""
    return mock.patch("tk_mlir._ir.program.compile", lambda text, target: load(text))


def list_operators(kit: Kit) -> list[Operator]:
    return [operator for operator in OPERATORS if operator.name in kit.operators]


def run_operator(bench: Bench, operator: Operator, kinds: list[str]) -> Report:
    kit, place = bench.kit, bench.device.place

    def load(program: str) -> tk_mlir.Module:
        if digest_of(program) not in kit.programs:
            raise LookupError("the op asks for a program that the kit lacks")
        return tk_mlir.load(kit.unpacked / kit.programs[digest_of(program)])

    for kind in kinds:
        yield Step(kind)
        with compiling_with(load):
            ours = run_ours(operator, kind, kit.target, place)
        for actual, wanted in zip(
            ours, _run_theirs(operator, kind, place), strict=True
        ):
            np.testing.assert_allclose(actual, wanted, rtol=1e-4, atol=1e-5)
        yield Result(operator.name, kind)
