"""What stands in the graph in place of a chain."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx

from ..._error import Error
from ..._layouts import invert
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
        # None stands for any features, and for a program that did not compile.
        self._functions: dict[tuple[int, ...] | None, ChainFunction | None] = {}
        self._readers = [_permuter(x, stored_axes(fake(x))) for x in chain.inputs]
        self._writers = [
            _permuter(x, invert(axes_in_memory(fake(x)))) for x in chain.outputs
        ]

    def __call__(self, *arguments: Any) -> list[torch.Tensor]:
        inputs = arguments[: len(self._readers)]
        sizes = dict(zip(self._sizes, arguments[len(inputs) :], strict=True))
        compiled = self._find_function(sizes)
        if not compiled:
            return self._run_in_pytorch(inputs, sizes)
        operands = (read(x) for read, x in zip(self._readers, inputs, strict=True))
        try:
            results = call(
                compiled.function, *operands, *map(sizes.get, compiled.sizes)
            )
        except Error as error:
            failure = str(error)
        else:
            return [write(y) for write, y in zip(self._writers, results, strict=True)]
        # Bad data gets PyTorch's own exception, which callers may catch.
        outputs = self._run_in_pytorch(inputs, sizes)
        _warn("run", failure)
        return outputs

    def _find_function(self, sizes: dict[Expression, int]) -> ChainFunction | None:
        features = tuple(sizes[size] for size in self._features)
        has_own = features in self._functions or len(self._functions) < _SPECIALIZATIONS
        key = features if has_own else None
        if key not in self._functions:
            constants = {size: sizes[size] for size in self._features if has_own}
            try:
                function = compile_chain(self._chain, self._sizes, constants)
            except Error as error:
                function = None
                _warn("compile", str(error))
            self._functions[key] = function
        return self._functions[key]

    def _run_in_pytorch(
        self, inputs: tuple[torch.Tensor, ...], sizes: dict[Expression, int]
    ) -> list[torch.Tensor]:
        def read(node: fx.Node) -> Any:
            if node in values:
                return values[node]
            size = expression_of(fake(node))
            return sizes.get(size, size)

        values = dict(zip(self._chain.inputs, inputs, strict=True))
        for node in self._chain.members:
            arguments, keywords = fx.map_arg((node.args, node.kwargs), read)
            values[node] = node.target(*arguments, **keywords)
        return [values[node] for node in self._chain.outputs]


def _warn(verb: str, cause: str) -> None:
    message = f"tk cannot {verb} a chain, so PyTorch runs it: {cause}"
    warnings.warn(message, stacklevel=2)


def _permuter(
    node: fx.Node, axes: Sequence[int]
) -> Callable[[torch.Tensor], torch.Tensor]:
    """Picks these axes of the node's tensor. Any others are broadcast."""

    def permute(x: torch.Tensor) -> torch.Tensor:
        shape, strides = [x.shape[i] for i in axes], [x.stride(i) for i in axes]
        # Autograd forbids writing to a result that it knows to be a view.
        return x.as_strided(shape, strides).detach()

    return (lambda x: x) if list(axes) == list(range(fake(node).ndim)) else permute
