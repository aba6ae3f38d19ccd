"""Lets XLA split a custom call among devices, along its independent dimensions.

All that this needs is in the call's attributes. jax.experimental.custom_partitioning
would put the address of a Python object there, which no other process can use.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from jax._src import xla_bridge
from jax.core import ShapedArray
from jax.extend.mlir import ir
from jax.extend.mlir.dialects import sdy
from jaxlib import xla_client
from jaxlib.xla_client import HloSharding, OpSharding, Shape

from .._ir.program import list_of
from .._types import Array, TensorType
from ._dimensions import Dimensions, Names, is_independent


def register(call_target: str) -> None:
    register = partial(
        xla_client.register_custom_call_partitioner,
        name=call_target,
        prop_user_sharding=lambda sharding, shape, attributes: sharding,
        partition=partial(_partition, call_target),
        infer_sharding_from_operands=_infer_sharding,
    )
    register()
    # A plugin, as for CUDA, has an XLA of its own.
    xla_bridge.register_plugin_callbacks(register)


def make_attributes(
    dimensions: Dimensions, operands: Sequence[ShapedArray]
) -> dict[str, ir.Attribute]:
    """The rule by which Shardy carries shardings through the call."""
    sizes = dimensions.by_name(x.shape for x in operands)
    is_static = all(isinstance(size, int) for size in sizes.values())
    if not (is_static and jax.config.jax_use_shardy_partitioner):
        return {}
    factors = {name: i for i, name in enumerate(sizes)}

    def describe(names: Names) -> Any:
        mappings = [sdy.DimMappingAttr.get([factors[name]]) for name in names]
        return sdy.TensorMappingAttr.get(mappings)

    whole = [i for name, i in factors.items() if not is_independent(name)]
    rule = sdy.OpShardingRuleAttr.get(
        factor_sizes=list(sizes.values()),
        operand_mappings=list(map(describe, dimensions.operands)),
        result_mappings=list(map(describe, dimensions.results)),
        need_replication_factors=whole,
        blocked_propagation_factors=whole,
        is_custom=True,
    )
    return {"sdy.sharding_rule": rule}


class _Grid(NamedTuple):
    """The devices, with an axis for each dimension that they split."""

    devices: Array
    axes: dict[str, int]

    @staticmethod
    def read(
        names: Names, shape: Shape, sharding: HloSharding, paddable: set[str]
    ) -> "_Grid":
        counts = sharding.tile_assignment_dimensions()
        sizes = shape.dimensions()
        return _Grid(
            np.reshape(sharding.tile_assignment_devices(), counts),
            {
                name: axis
                for axis, name in enumerate(names)
                if is_independent(name) and 1 < counts[axis] <= sizes[axis]
                if sizes[axis] % counts[axis] == 0 or name in paddable
            },
        )

    def count_shares(self, names: Names) -> list[int]:
        shape = self.devices.shape
        return [shape[self.axes[name]] if name in self.axes else 1 for name in names]

    def find_sharding(self, names: Names) -> HloSharding:
        axes = [self.axes[name] for name in names if name in self.axes]
        devices = np.moveaxis(self.devices, axes, range(len(axes)))
        return HloSharding.subgroup_with_device_ordering(
            devices.reshape(*self.count_shares(names), -1).astype(np.int64),
            [OpSharding.Type.REPLICATED],
        )

    def find_sums(self, names: Names) -> Array:
        """Each row has the devices whose shares of such a result add up."""
        summed = [name for name in self.axes if name not in names]
        axes = [self.axes[name] for name in summed]
        devices = np.moveaxis(self.devices, axes, range(-len(axes), 0))
        return devices.reshape(-1, math.prod(self.count_shares(summed)))


def _find_paddable(dimensions: Dimensions, shapes: Sequence[Shape]) -> set[str]:
    """Where shares may be uneven: their padding must be no index, and in no sum."""
    names = set.intersection(*map(set, dimensions.results))
    for own, shape in zip(dimensions.operands[1:], shapes[1:], strict=False):
        if shape.numpy_dtype().kind == "i":
            names -= set(own)
    return names


def _choose_grid(
    dimensions: Dimensions, shapes: Sequence[Shape], shardings: Sequence[HloSharding]
) -> _Grid | None:
    """That of the first operand, or else result, which is split the most."""
    names = [*dimensions.operands, *dimensions.results][: len(shapes)]
    paddable = _find_paddable(dimensions, shapes)
    grids = [
        _Grid.read(*array, paddable)
        for array in zip(names, shapes, shardings, strict=True)
        if array[2] is not None and array[2].is_tiled()
    ]
    return max(
        grids, key=lambda x: math.prod(x.count_shares(list(x.axes))), default=None
    )


def _find_shardings(
    grid: _Grid | None, arrays: Sequence[Names], given: Sequence[HloSharding]
) -> list[HloSharding]:
    if grid:
        return list(map(grid.find_sharding, arrays))
    is_manual = any(x is not None and x.is_manual() for x in given)
    whole = HloSharding.manual() if is_manual else HloSharding.replicate()
    return [whole] * len(arrays)


def _pack(shape: Shape, shardings: list[HloSharding]) -> HloSharding:
    if shape.is_tuple():
        return HloSharding.tuple_sharding(shape, shardings)
    return shardings[0]


def _read_attributes(text: bytes) -> tuple[Dimensions, bool]:
    with ir.Context():
        attributes = ir.Attribute.parse(text.decode())
        dimensions = Dimensions.parse(attributes["dimensions"].value)
        return dimensions, attributes["is_in_place"].value


def _infer_sharding(
    shapes: list[Shape], shardings: list[HloSharding], result: Shape, attributes: bytes
) -> HloSharding:
    """XLA asks this if Shardy is turned off."""
    dimensions, _ = _read_attributes(attributes)
    grid = _choose_grid(dimensions, shapes, shardings)
    return _pack(result, _find_shardings(grid, dimensions.results, shardings))


def _partition(
    call_target: str,
    shapes: list[Shape],
    shardings: list[HloSharding],
    result: Shape,
    result_sharding: HloSharding,
    attributes: bytes,
) -> tuple[bytes, list[HloSharding], HloSharding]:
    """What each device runs, and the shardings that this takes and gives."""
    dimensions, is_in_place = _read_attributes(attributes)
    count, names = len(shapes), [*dimensions.operands, *dimensions.results]
    if result.is_tuple():
        shapes = [*shapes, *result.tuple_shapes()]
        shardings = [*shardings, *result_sharding.tuple_elements()]
    else:
        shapes, shardings = [*shapes, result], [*shardings, result_sharding]
    grid = _choose_grid(dimensions, shapes, shardings)
    shardings = _find_shardings(grid, names, shardings)
    types = [
        TensorType(shape.numpy_dtype(), sharding.tile(shape).dimensions())
        for shape, sharding in zip(shapes, shardings, strict=True)
    ]
    module = _write_module(
        call_target,
        attributes.decode(),
        is_in_place,
        types[:count],
        types[count:],
        [grid.find_sums(names) if grid else None for names in dimensions.results],
    )
    return module.encode(), shardings[:count], _pack(result, shardings[count:])


def _write_module(
    call_target: str,
    attributes: str,
    is_in_place: bool,
    operands: list[TensorType],
    results: list[TensorType],
    sums: list[Array | None],
) -> str:
    def row_major(x: TensorType) -> str:
        rank = len(x.shape)
        order = list(reversed(range(rank))) or ""
        return f"dense<{order}> : tensor<{rank}xindex>"

    arguments = [f"%x{i}" for i in range(len(operands))]
    values = [f"%y#{i}" for i in range(len(results))]
    alias = (
        "#stablehlo.output_operand_alias<"
        "output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>"
    )
    lines = [
        f"%y:{len(results)} = stablehlo.custom_call @{call_target}",
        f"  ({list_of(arguments)}) {{",
        f"  api_version = 4 : i32, backend_config = {attributes},",
        f"  operand_layouts = [{list_of(map(row_major, operands))}],",
        f"  result_layouts = [{list_of(map(row_major, results))}],",
        f"  output_operand_aliases = [{alias * is_in_place}]",
        f"}} : ({list_of(operands)}) -> ({list_of(results)})",
    ]
    for i, groups in enumerate(sums):
        if groups is not None and groups.shape[1] > 1:
            lines.append(f"%sum{i} = {_write_sum(values[i], results[i], groups, i)}")
            values[i] = f"%sum{i}"
    declared = list_of(map("{}: {}".format, arguments, operands))
    return "\n".join(
        (
            f"func.func @main({declared}) -> ({list_of(results)}) {{",
            *lines,
            f"return {list_of(values)} : {list_of(results)}",
            "}",
        )
    )


def _write_sum(value: str, type: TensorType, groups: Array, number: int) -> str:
    scalar = TensorType(type.dtype, ())
    listed = f"dense<{groups.tolist()}> : {TensorType(np.dtype('i8'), groups.shape)}"
    return f"""\
"stablehlo.all_reduce"({value}) ({{
^bb0(%a: {scalar}, %b: {scalar}):
  %c = stablehlo.add %a, %b : {scalar}
  stablehlo.return %c : {scalar}
}}) {{
  replica_groups = {listed}, use_global_device_ids,
  channel_handle = #stablehlo.channel_handle<handle = {number + 1}, type = 1>
}} : ({type}) -> {type}"""
