"""torch.compile, on the cases that it can fuse. It takes no sparse tensors."""

import os
from functools import partial
from typing import Any

import torch
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

from ..cases import LOGIT_SCALE, Operands, Softmax, Sparse
from ..graph_cases import AnyCase, Attention, EdgeCase, Indexing
from ..graphs import Blocks, Window
from ..row_cases import RowCase
from . import Forms, cache_folder
from .pytorch import VERSION, to_numpy, to_torch
from .pytorch_graphs import Tensors, bag, functions, wrap
from .pytorch_rows import by_steps

__all__ = ["VERSION", "forms", "to_numpy"]
os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(cache_folder("inductor"))
# FlexAttention's default of 128 would mostly compute scores outside a narrow window.
_WINDOW_BLOCK = 16


def _softmax(x: Any, mask: Any) -> Any:
    return torch.softmax(x * LOGIT_SCALE + mask, -1)


def _layer(offsets: Any, columns: Any, values: Any, b: Any, bias: Any) -> Any:
    return torch.relu(bag(offsets, columns, values, b) + bias)


def _gather(case: Indexing, x: Any, indices: Any) -> Any:
    select = x.gather if case.batched else x.index_select
    return select(case.axis, indices[..., 0])


def _flex(graph: Window | Blocks, t: Tensors) -> Any:
    """FlexAttention's mask of blocks is a plan, so making it is not timed."""
    is_edge = torch.zeros(graph.nodes, graph.nodes, dtype=torch.bool)
    is_edge[t["rows"], t["columns"]] = True
    block = graph.size if isinstance(graph, Blocks) else _WINDOW_BLOCK
    mask = create_block_mask(
        lambda batch, head, row, column: is_edge[row, column],
        *(None, None, graph.nodes, graph.nodes, "cpu", block),
    )

    def attend(*tensors: Any) -> Any:
        by_head = (x.transpose(0, 1)[None] for x in tensors)
        return flex_attention(*by_head, block_mask=mask)[0].transpose(0, 1).contiguous()

    compiled = torch.compile(attend, dynamic=False, fullgraph=True)
    return partial(compiled, t["query"], t["key"], t["x"])


def _on_edges(case: EdgeCase, t: Tensors) -> Forms:
    # A function is compiled for only a few shapes, and then runs eagerly.
    torch.compiler.reset()
    if isinstance(case, Attention) and isinstance(case.graph, Window | Blocks):
        yield "FlexAttention", _flex(case.graph, t)
    for name, function in functions(case, is_compiled=True).items():
        yield name, partial(torch.compile(function, dynamic=False, fullgraph=True), t)


def forms(case: AnyCase, operands: Operands) -> Forms:
    if isinstance(case, EdgeCase):
        yield from _on_edges(case, wrap(operands))
    tensors = map(to_torch, operands.values())
    if isinstance(case, RowCase):
        torch.compiler.reset()
        yield (
            "inductor",
            partial(torch.compile(by_steps(case), dynamic=False), *tensors),
        )
    if isinstance(case, Indexing) and case.op == "gather":
        yield "inductor", partial(torch.compile(_gather, dynamic=False), case, *tensors)
    if isinstance(case, Softmax) and case.masked:
        yield "inductor", partial(torch.compile(_softmax, dynamic=False), *tensors)
    if isinstance(case, Sparse) and case.relu:
        yield "inductor", partial(torch.compile(_layer, dynamic=False), *tensors)
