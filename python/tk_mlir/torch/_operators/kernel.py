"""Runs an operator's program, which compiles once for each kind of call."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from ... import _ir as ir
from ..._error import Error
from ..._function import Function
from ..._messages import with_argument_names
from .._call import call, numpy_dtype, target_of
from .operator import names_of


class _TensorKind(NamedTuple):
    dtype: torch.dtype
    rank: int
    depth: int | None
    """The last size of indices, which a program fixes."""
    broadcast: tuple[int, ...]
    """The dimensions with a stride of 0, for which a call passes only a size."""


class _Sizes(NamedTuple):
    """Stands for a list of that many integers, or for one if that is None."""

    length: int | None


class Kernel:
    def __init__(
        self,
        op: torch._ops.OpOverload,
        program: Callable[..., Any],
        reword: Callable[..., str],
    ) -> None:
        self._reword = reword
        self._name, self._program, self._names = op._opname, program, names_of(op)
        self._is_size = [
            _is_size(x.real_type) for x in op._schema.arguments if not x.kwarg_only
        ]
        self._can_race = any(x.name == "deterministic" for x in op._schema.arguments)
        self._returns_list = self._name.endswith("_backward")
        self._functions: dict[Any, tuple[Function, list[str]]] = {}

    def run(self, *arguments: Any, **keywords: Any) -> Any:
        kinds, passed = self._read(arguments)
        target = target_of(find_device(arguments))
        if self._can_race and target != "cpu":
            is_asked = torch.are_deterministic_algorithms_enabled()
            keywords["deterministic"] = is_asked or keywords.get("deterministic", False)
        key = (target, *kinds, *keywords.items())
        if key not in self._functions:
            self._functions[key] = self._compile(target, kinds, keywords)
        function, names = self._functions[key]
        try:
            results = call(function, *passed)
        except Error as error:
            message = with_argument_names(str(error), names)
            raise Error(self._reword(message, *arguments)) from None
        return list(results) if self._returns_list else results[0]

    def _read(self, arguments: tuple[Any, ...]) -> tuple[list[Any], list[Any]]:
        """What the program depends on, and what the call passes."""
        kinds: list[Any] = []
        passed: list[Any] = []
        for x, name, is_size in zip(arguments, self._names, self._is_size, strict=True):
            if isinstance(x, torch.Tensor):
                depth = x.shape[-1] if name == "indices" else None
                broadcast = () if x.is_contiguous() else _find_broadcast(x, depth)
                kinds.append(_TensorKind(x.dtype, x.ndim, depth, broadcast))
                passed += _compress(x, broadcast) if broadcast else (x,)
            elif is_size and x is not None:
                kinds.append(_Sizes(len(x) if isinstance(x, list) else None))
                sizes = x if isinstance(x, list) else [x]
                if min(sizes, default=0) < 0:
                    raise Error(f"{name} must not be negative, but is {x}")
                passed += sizes
            else:
                kinds.append(tuple(x) if isinstance(x, list) else x)
        return kinds, passed

    def _compile(
        self, target: str, kinds: list[Any], keywords: dict[str, Any]
    ) -> tuple[Function, list[str]]:
        """Also gives the operator's name for each of the function's arguments."""
        program = ir.Program(self._name)
        arguments: list[Any] = []
        names: list[str] = []
        for kind, name in zip(kinds, self._names, strict=True):
            if isinstance(kind, _TensorKind):
                arguments.append(_declare(program, name, kind))
                names += [name] * (1 + len(kind.broadcast))
            elif isinstance(kind, _Sizes):
                count = 1 if kind.length is None else kind.length
                sizes = [ir.size_argument(program) for _ in range(count)]
                arguments.append(sizes[0] if kind.length is None else sizes)
                names += [name] * count
            else:
                arguments.append(kind)
        results = self._program(*arguments, **keywords)
        values = [y.value for y in (results if self._returns_list else [results])]
        return program.compile(values, target), names


def find_device(arguments: tuple[Any, ...]) -> torch.device:
    device, *others = {x.device for x in arguments if isinstance(x, torch.Tensor)}
    if others:
        names = " and ".join(sorted(map(str, (device, *others))))
        raise Error(f"the tensors must be on one device, but are on {names}")
    return device


def _is_size(type: Any) -> bool:
    if isinstance(type, torch.ListType | torch.OptionalType):
        type = type.getElementType()
    return isinstance(type, torch.SymIntType)


def _find_broadcast(x: torch.Tensor, depth: int | None) -> tuple[int, ...]:
    dims = range(x.ndim - (depth is not None))
    return tuple(dim for dim in dims if x.stride(dim) == 0 and x.size(dim) > 1)


def _compress(x: torch.Tensor, broadcast: tuple[int, ...]) -> list[Any]:
    kept = [dim for dim in range(x.ndim) if dim not in broadcast]
    core = x.as_strided([x.size(dim) for dim in kept], [x.stride(dim) for dim in kept])
    return [core, *map(x.size, broadcast)]


def _declare(program: ir.Program, name: str, kind: _TensorKind) -> ir.Tensor:
    dims = range(kind.rank)
    kept = [dim for dim in dims if dim not in kind.broadcast]
    shape = [kind.depth if dim == kind.rank - 1 else None for dim in kept]
    try:
        core = ir.argument(program, numpy_dtype(kind.dtype), shape)
    except (TypeError, Error):
        raise Error(f"{name}: tk has no element type for {kind.dtype}") from None
    x = core.spread(kept, kind.rank)
    return x.broadcast_to(
        x.shape[dim] if dim in kept else ir.size_argument(program) for dim in dims
    )
