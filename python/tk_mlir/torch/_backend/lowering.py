"""Applies the rules to nodes, and so finds out which nodes tk can take."""

import operator
from typing import Any

import torch
from torch import fx
from torch._prims_common import is_contiguous_or_false
from torch.fx.experimental.symbolic_shapes import free_symbols
from torch.utils._pytree import tree_map_only

from ... import _ir as ir
from ..._error import Error
from .._call import numpy_dtype
from . import elementwise, indexing, lines, operators, views  # noqa: F401 (the rules)
from .nodes import (
    Expression,
    arguments_of,
    estimate_elements,
    expression_of,
    fake,
    is_tensor,
    sizes_of,
    tensors_of,
)
from .rules import RULES, Result, Role, Unsupported

_DEVICES = ("cpu", "cuda")
_DTYPES = (
    *(torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
)


class Lowering:
    """One program, and what stands in it for nodes and for their sizes."""

    def __init__(self) -> None:
        self.program = ir.Program("chain")
        self.values: dict[fx.Node, Any] = {}
        self.sizes: dict[Expression, ir.Size] = {}

    def size(self, size: int | torch.SymInt) -> ir.Size:
        expression = expression_of(size)
        return expression if isinstance(expression, int) else self.sizes[expression]

    def result(self, tensor: torch.Tensor) -> Result:
        shape = tuple(map(self.size, tensor.shape))
        return Result(self.program, numpy_dtype(tensor.dtype), shape)

    def lower(self, node: fx.Node) -> None:
        if node.target is operator.getitem:
            value = self.values[node.args[0]][node.args[1]]
        else:
            results = tree_map_only(torch.Tensor, self.result, fake(node))
            arguments = fx.map_arg(tuple(arguments_of(node).values()), self._read)
            value = RULES[node.target].lower(results, *arguments)
        if is_tensor(node):
            # Names each size as other nodes do, so that equal ones are seen to be.
            value = value.broadcast_to(self.result(fake(node)).shape)
        self.values[node] = value

    def _read(self, node: fx.Node) -> Any:
        return self.values[node] if is_tensor(node) else self.size(fake(node))


class Roles(dict[fx.Node, Role]):
    """The nodes of a graph that tk can take, in order."""

    def __init__(self, graph: fx.Graph) -> None:
        self.refusals: dict[fx.Node, str] = {}
        for node in graph.nodes:
            if node.target is operator.getitem:
                if node.args[0] in self and is_tensor(node):
                    self[node] = self[node.args[0]]
            elif node.op == "call_function" and node.target in RULES:
                try:
                    self._check_purpose(node)
                    _check_operands(node)
                    _lower_alone(node)
                    self[node] = RULES[node.target].role
                except (Unsupported, Error) as reason:
                    self.refusals[node] = str(reason)

    def _check_purpose(self, node: fx.Node) -> None:
        """Refuses what tk could compute, but would only make slower."""
        is_cat = node.target is torch.ops.aten.cat.default
        is_reshape = node.target in views.RESHAPES and (
            _long_sizes(node) != _long_sizes(node.args[0])
        )
        if (is_cat or is_reshape) and not self._follows_work(node):
            raise Unsupported("it only moves the data of other ops")
        if RULES[node.target].role is Role.GATHER and is_tensor(node):
            table = node.args[0]
            is_dense = is_contiguous_or_false(fake(table))
            if not is_dense and estimate_elements(table) > estimate_elements(node):
                raise Unsupported("it reads little of a view, which tk would copy")

    def _follows_work(self, node: fx.Node) -> bool:
        return any(
            self._follows_work(source)
            if self[source] is Role.VIEW
            else self[source] is not Role.CONSTANT
            for source in node.all_input_nodes
            if source in self
        )


def _long_sizes(node: fx.Node) -> list[Expression]:
    return [size for size in map(expression_of, sizes_of(node)) if size != 1]


def _check_operands(node: fx.Node) -> None:
    sources = node.all_input_nodes
    if not all(isinstance(fake(x), torch.Tensor | torch.SymInt | int) for x in sources):
        raise Unsupported("it takes a number that is neither constant nor a size")
    known = free_symbols([fake(x) for x in sources if not isinstance(fake(x), int)])
    if not free_symbols(tensors_of(node)) <= known:
        raise Unsupported("the size of its result depends on data")
    tensors = [tensor for x in (node, *sources) for tensor in tensors_of(x)]
    devices = {tensor.device for tensor in tensors}
    if len(devices) != 1 or devices.pop().type not in _DEVICES:
        raise Unsupported("its tensors are not all on the CPU, or on one GPU")
    for tensor in tensors:
        if tensor.layout is not torch.strided:
            raise Unsupported("it has a sparse tensor")
        if tensor.dtype not in _DTYPES:
            raise Unsupported(f"it has a tensor of {tensor.dtype}")
        if 0 in map(expression_of, tensor.shape):
            raise Unsupported("it has an empty tensor")


def _lower_alone(node: fx.Node) -> None:
    """The rule itself says what it cannot do, in a program that is thrown away."""
    lowering = Lowering()
    for source in (node, *node.all_input_nodes):
        for size in sizes_of(source):
            lowering.sizes[expression_of(size)] = ir.size_argument(lowering.program)
    for source in filter(is_tensor, node.all_input_nodes):
        lowering.values[source] = ir.argument(*lowering.result(fake(source)))
    lowering.lower(node)
    if is_tensor(node):
        lowering.values[node].stored()
