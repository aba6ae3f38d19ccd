"""What stands in the graph in place of a chain."""

import warnings
from typing import Any

import torch
from torch import fx

from ..._error import Error
from .._call import call
from .chains import Chain
from .entries import find_feature_symbols
from .nodes import Expression, axes_in_memory, expression_of, fake, sizes_of
from .programs import ChainFunction, compile_chain, stored_axes

# Numbers of features that get a program of their own, before one serves all others.
_SPECIALIZATIONS = 4


def list_dynamic_sizes(chain: Chain) -> dict[Expression, torch.SymInt]:
    nodes = [x for member in chain.members for x in (*member.all_input_nodes, member)]
    sizes = {expression_of(size): size for node in nodes for size in sizes_of(node)}
    return {key: size for key, size in sizes.items() if not isinstance(key, int)}


class ChainCall:
    """Takes the chain's inputs and then its dynamic sizes, and returns its outputs.

    Under dynamic shapes the number of features is a symbol too, though a model
    keeps it. So programs are compiled at the first call, with that size static.
    """

    def __init__(self, chain: Chain) -> None:
        self.__name__ = "tk_chain"
        self._chain = chain
        self._sizes = list(list_dynamic_sizes(chain))
        symbols = find_feature_symbols(chain.members)
        self._features = [x for x in self._sizes if x.free_symbols <= symbols]
        self._functions: dict[tuple[int, ...], ChainFunction | None] = {}
        self._input_axes = [_unless_plain(stored_axes, x) for x in chain.inputs]
        self._output_axes = [_unless_plain(_logical_axes, x) for x in chain.outputs]

    def __call__(self, *arguments: Any) -> tuple[torch.Tensor, ...]:
        count = len(self._input_axes)
        sizes = dict(zip(self._sizes, arguments[count:], strict=True))
        if compiled := self._find_function(sizes):
            inputs = map(_pick_axes, arguments, self._input_axes)
            try:
                results = call(
                    compiled.function, *inputs, *map(sizes.get, compiled.sizes)
                )
                return tuple(map(_pick_axes, results, self._output_axes))
            except Error:
                pass  # Bad data gets PyTorch's own exception, which callers may catch.
        return self._run_in_pytorch(arguments[:count], sizes)

    def _find_function(self, sizes: dict[Expression, int]) -> ChainFunction | None:
        key = tuple(sizes[size] for size in self._features)
        if key not in self._functions and len(self._functions) >= _SPECIALIZATIONS:
            key = ()
        if key not in self._functions:
            constants = dict(zip(self._features, key, strict=False))
            try:
                self._functions[key] = compile_chain(
                    self._chain, self._sizes, constants
                )
            except Error as error:
                self._functions[key] = None
                message = f"tk cannot compile a chain, so PyTorch runs it: {error}"
                warnings.warn(message, stacklevel=1)
        return self._functions[key]

    def _run_in_pytorch(
        self, inputs: tuple[torch.Tensor, ...], sizes: dict[Expression, int]
    ) -> tuple[torch.Tensor, ...]:
        def read(node: fx.Node) -> Any:
            if node in values:
                return values[node]
            size = expression_of(fake(node))
            return sizes.get(size, size)

        values = dict(zip(self._chain.inputs, inputs, strict=True))
        for node in self._chain.members:
            arguments, keywords = fx.map_arg((node.args, node.kwargs), read)
            values[node] = node.target(*arguments, **keywords)
        return tuple(values[node] for node in self._chain.outputs)


def _logical_axes(tensor: torch.Tensor) -> list[int]:
    """Undoes `axes_in_memory`."""
    return list(map(axes_in_memory(tensor).index, range(tensor.ndim)))


def _unless_plain(find_axes: Any, node: fx.Node) -> list[int] | None:
    axes: list[int] = find_axes(fake(node))
    return None if axes == list(range(fake(node).ndim)) else axes


def _pick_axes(tensor: torch.Tensor, axes: list[int] | None) -> torch.Tensor:
    """A permutation, which leaves out the axes that are broadcast."""
    if axes is None:
        return tensor
    shape, strides = tensor.shape, tensor.stride()
    return tensor.as_strided([shape[i] for i in axes], [strides[i] for i in axes])
