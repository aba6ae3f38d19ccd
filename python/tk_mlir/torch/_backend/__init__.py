"""torch.compile(model, backend="tk").

AOTAutograd gives a forward and a backward graph of ATen ops. In each, `lowering` finds
the ops that tk has a rule for, `chains` groups them, and `rewrite` replaces each group
by a call to one program. PyTorch runs the rest.
"""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch._dynamo.backends.debugging import boxed_nop
from torch._guards import TracingContext

from ..._error import Error
from .chains import find_chains
from .decompositions import DECOMPOSITIONS
from .explain import explain
from .lowering import Roles
from .mutations import find_obstacle
from .raising import raise_segment_softmaxes
from .recompute import partition
from .rewrite import replace_chains


def backend(
    module: fx.GraphModule,
    inputs: list[torch.Tensor],
    options: Mapping[str, Any] | None = None,
    **inductor_settings: Any,
) -> Callable[..., Any]:
    """With `options={"explain": True}`, says on stderr what it takes."""
    options = dict(options or {})
    compiler = _Compiler(explains=options.pop("explain", False))
    if options:
        raise Error(f"the back end's only option is 'explain', but got {list(options)}")
    unchanged = raise_segment_softmaxes(module)
    compiled: Callable[..., Any] = aot_autograd(
        inference_compiler=partial(compiler.compile, "inference"),
        fw_compiler=partial(compiler.compile, "forward"),
        bw_compiler=partial(compiler.compile, "backward"),
        partition_fn=partition,
        decompositions=DECOMPOSITIONS,
    )(module, inputs)
    # A graph without chains keeps all of eager's abilities, such as double backward.
    return compiled if compiler.has_chains else unchanged.forward


class _Compiler:
    def __init__(self, explains: bool) -> None:
        self._explains = explains
        self.has_chains = False

    def compile(self, title: str, module: fx.GraphModule, inputs: Any) -> Any:
        if title == "forward":
            # No saved tensor is overwritten, so a backward pass may be run again.
            TracingContext.get().fw_metadata.bw_donated_idxs = []
        roles = Roles(module.graph)
        chains = find_chains(module.graph, roles)
        if chains and (
            obstacle := find_obstacle(module.graph, chains, title != "backward")
        ):
            self._say(f"tk: {title}: the graph is left to PyTorch, since {obstacle}")
            chains = []
        self._say(*explain(title, roles, chains))
        if chains:
            self.has_chains = True
            module = fx.GraphModule(module, replace_chains(module.graph, roles, chains))
        return boxed_nop(module, inputs)

    def _say(self, *lines: str) -> None:
        for line in lines if self._explains else ():
            print(line, file=sys.stderr)
