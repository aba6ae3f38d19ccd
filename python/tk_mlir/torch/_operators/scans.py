"""tk::scan and tk::linear_recurrence."""

from collections.abc import Iterator
from typing import Any, ClassVar, get_args

from ... import _gradients, _meanings
from ..._gradients import Array, Arrays
from ..._ir import ScanKind
from .autocast import to_float32
from .operator import Mapped, Operator, Ranks, Shape, Split


class Scan(Operator):
    name = "scan"
    arguments = "Tensor x, str kind, int axis"
    keywords = "bool exclusive=False, bool reverse=False, bool deterministic=False"
    choices: ClassVar = {"kind": get_args(ScanKind)}
    operands = ("x",)
    residuals = "Tensor? x, str kind, int axis"

    autocast = staticmethod(to_float32)

    def is_autocast(self, arguments: dict[str, Any]) -> bool:
        return arguments["kind"] in ("add", "mul")

    def program(self, x: Array, kind: str, axis: int, **keywords: Any) -> Array:
        return _meanings.scan(x, kind, axis, **keywords).astype(x.dtype)

    def save(self, y: Array, x: Array, kind: str, axis: int) -> tuple[Any, ...]:
        return None if kind == "add" else x, kind, axis

    def gradients(
        self,
        xp: Arrays,
        _: Any,
        dy: Array,
        x: Array,
        kind: str,
        axis: int,
        **keywords: Any,
    ) -> list[Array]:
        return [_gradients.scan(xp, dy, x, kind, axis, **keywords)]

    def batch(self, x: Mapped, kind: str, axis: int, **keywords: Any) -> Any:
        assert x.dim is not None
        return self.forward(x.tensor, kind, axis + (axis >= x.dim), **keywords), x.dim

    def splits(self, rank: int, axis: int, **_: Any) -> Iterator[Split]:
        return ({"x": dim, "y": dim} for dim in range(rank) if dim != axis)


class LinearRecurrence(Operator):
    name = "linear_recurrence"
    arguments = "Tensor a, Tensor b, Tensor? initial, int axis"
    keywords = "bool reverse=False, bool deterministic=False"
    operands = ("a", "b", "initial")
    residuals = "Tensor a, Tensor y, Tensor? initial, int axis"

    autocast = staticmethod(to_float32)

    def ranks(self, a: Array, **_: Any) -> Ranks:
        return {"b": [a.ndim], "initial": [a.ndim - 1]}

    def program(
        self, a: Array, b: Array, initial: Array, axis: int, **keywords: Any
    ) -> Array:
        return _meanings.linear_recurrence(a, b, initial, axis=axis, **keywords)

    def save(
        self, y: Array, a: Array, b: Array, initial: Array, axis: int
    ) -> tuple[Any, ...]:
        return a, y, initial, axis

    def gradients(
        self,
        xp: Arrays,
        wanted: Any,
        dy: Array,
        a: Array,
        y: Array,
        initial: Array,
        axis: int,
        **keywords: Any,
    ) -> Any:
        return _gradients.linear_recurrence(
            xp, dy, a, y, initial, axis, wanted, **keywords
        )

    def gradient_shapes(
        self, dy: Array, a: Array, y: Array, initial: Array, axis: int
    ) -> list[Shape]:
        return [dy.shape, dy.shape, (*dy.shape[:axis], *dy.shape[axis + 1 :])]

    def batch(
        self, a: Mapped, b: Mapped, initial: Mapped | None, axis: int, **keywords: Any
    ) -> Any:
        start = None if initial is None else initial.at(0)
        return self.forward(a.at(0), b.at(0), start, axis + 1, **keywords), 0

    def splits(self, rank: int, axis: int, **_: Any) -> Iterator[Split]:
        for dim in range(rank):
            if dim != axis:
                yield {"a": dim, "b": dim, "y": dim, "initial": dim - (dim > axis)}
