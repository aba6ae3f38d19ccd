"""DTensor's rules for an operator and its gradients, from the operator's splits."""

from collections.abc import Callable
from itertools import compress
from typing import Any

import torch

from .arguments import read_arguments
from .operator import Operator, Shape, Split, names_of

_IS_AVAILABLE = torch.distributed.is_available()
if _IS_AVAILABLE:
    from torch.distributed.tensor import DTensor, Partial, Replicate, Shard
    from torch.distributed.tensor._op_schema import OpStrategy, RuntimeSchemaInfo
    from torch.distributed.tensor._ops.utils import expand_to_full_mesh_op_strategy


def register_splits(operator: Operator) -> None:
    if not _IS_AVAILABLE:
        return

    def result(*arguments: Any) -> dict[str, Shape]:
        return {"y": operator.shape(*arguments)}

    def gradients(wanted: list[bool], *arguments: Any) -> dict[str, Shape]:
        shapes = operator.gradient_shapes(*arguments)
        return dict(compress(zip(operator.operands, shapes, strict=True), wanted))

    _register(operator, operator.forward, result)
    if operator.operands:
        _register(operator, operator.backward, gradients)


def _register(
    operator: Operator, op: Any, find_results: Callable[..., dict[str, Shape]]
) -> None:
    """As register_sharding does, which cannot place a list of results."""

    def strategy(call: Any) -> Any:
        given = [
            _as_meta(x) if isinstance(x, OpStrategy) else x for x in call.args_schema
        ]
        if op is operator.forward:
            given = list(read_arguments(operator, *given))
        arguments = dict(zip(names_of(op), given, strict=True))
        results = find_results(*given)
        inputs = [
            ("y" if name == "dy" else name, x.shape)
            for name, x in arguments.items()
            if isinstance(x, torch.Tensor)
        ]
        rank = len({**results, **dict(inputs)}["y"])
        choices = [[Replicate()] * (len(results) + len(inputs))]
        choices += [
            [_place(split, *y) or Partial() for y in results.items()]
            + [_place(split, *x) or Replicate() for x in inputs]
            for split in operator.splits(rank, **arguments, **call.kwargs_schema)
        ]
        return expand_to_full_mesh_op_strategy(
            call.get_mesh_from_args(validate=False),
            call,
            choices,
            input_index=len(results),
            # This tells a list of one result from a tensor.
            output_tensor_meta=[None] * len(results),
            allow_uneven_sharding=True,
        )

    keywords = [x.name for x in op._schema.arguments if x.kwarg_only]
    DTensor._op_dispatcher.sharding_propagator.register_op_strategy(
        op, strategy, RuntimeSchemaInfo(static_argnum=0, static_kwargkey=keywords)
    )


def _as_meta(x: Any) -> torch.Tensor:
    return torch.empty(x.shape, dtype=x.tensor_meta.dtype, device="meta")


def _place(split: Split, name: str, shape: Shape) -> Any:
    return Shard(split[name] % len(shape)) if name in split else None


def beside(like: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    """`x` in a form that mixes with `like`. A plain one is alike in every process."""
    if _IS_AVAILABLE and isinstance(like, DTensor) and not isinstance(x, DTensor):
        return DTensor.from_local(x, like.device_mesh, run_check=False)
    return x
