"""How a call of a single op reaches a compiled function.

    dispatch(plan, out, *operands, **options)

The op's *plan* checks the operands, and describes them to a `Call`, in their order.
Where the function for that call takes them just as they were given, later calls skip
the plan: see native/Shortcuts.c. So the function must fail on any sizes that the plan
would refuse. All who dispatch one plan pass its options in the same order.
"""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from . import _native
from ._checks import Shape
from ._error import Error
from ._function import Function
from ._layouts import invert
from ._messages import with_argument_names
from ._operands import are_same, find_order, native_dtype, read_out, read_tensor
from ._programs import (
    ROW_MAJOR,
    Meaning,
    Order,
    ScalarParameter,
    SizeParameter,
    TensorParameter,
    build,
)
from ._tensors import Tensor, is_on_host, is_plain

_IMMUTABLE = (type(None), int, str, np.integer, np.bool_)


class Call:
    """One call of a single op: its function, and what that is given."""

    function: Function
    # Puts the caller's terms into a message that has the arguments' names already.
    reword: Callable[[str], str] = str

    def __init__(self, out: Any, *, finds_orders: bool = True) -> None:
        self._given_out = out[0] if isinstance(out, tuple) and len(out) == 1 else out
        self.out = None if self._given_out is None else read_out(self._given_out)
        self.is_permuted = False
        self.can_copy_out = (
            self.out is None or is_on_host(self.out) or is_plain(self.out)
        )
        self._finds_orders = finds_orders
        self._names: list[str] = []
        self._arguments: list[Tensor | int] = []
        self._result_order = ROW_MAJOR

    def _store(self, tensor: Tensor) -> tuple[Tensor, Order]:
        """The tensor with its axes in the order of memory, and that order."""
        order = find_order(tensor) if self._finds_orders else ROW_MAJOR
        self.is_permuted |= bool(order)
        return tensor.transpose(order) if order else tensor, order

    def _add(self, name: str, argument: Tensor | int) -> None:
        self._names.append(name)
        self._arguments.append(argument)

    def is_dense(self, tensor: Tensor) -> bool:
        """Whether the function can use `tensor` where it lies."""
        return is_plain(self._store(tensor)[0])

    def writes_to(self, name: str, operand: Any) -> bool:
        """Whether `out` is the operand, or another view of the same elements."""
        if self.out is None:
            return False
        return operand is self._given_out or are_same(
            read_tensor(name, operand), self.out
        )

    def take(self, name: str, tensor: Tensor, *static: int | None) -> TensorParameter:
        """Sizes are dynamic, but for the last few, which are `static`."""
        stored, order = self._store(tensor)
        self._add(name, stored)
        shape = (None,) * (tensor.ndim - len(static)) + static
        return TensorParameter(native_dtype(tensor), shape, order)

    def take_broadcast(
        self, name: str, tensor: Tensor, shape: Shape
    ) -> TensorParameter | ScalarParameter:
        # Arithmetic on scalars is signless.
        if not tensor.ndim and is_on_host(tensor) and tensor.dtype.kind != "u":
            self._add(name, tensor)
            return ScalarParameter(native_dtype(tensor))
        sizes = zip(tensor.shape, shape[len(shape) - tensor.ndim :], strict=True)
        return self.take(name, tensor, *(None if m == n else 1 for m, n in sizes))

    def take_out(self) -> TensorParameter:
        """Makes `out` an operand that is updated in place."""
        assert self.out is not None
        tensor, self.out = self.out, None
        return self.take("out", tensor)._replace(donated=True)

    def take_size(self, name: str, size: int) -> SizeParameter:
        self._add(name, size)
        return SizeParameter()

    def compile(self, meaning: Meaning, *operands: Any, **options: Any) -> None:
        order = None
        if self.out is not None:
            self.out, order = self._store(self.out)
        self.function, self._result_order = build(meaning, order, *operands, **options)

    def run(self) -> Any:
        try:
            result = self.function(*self._arguments, out=self.out)
        except Error as error:
            message = with_argument_names(str(error), self._names)
            raise Error(self.reword(message)) from None
        if self._given_out is not None:
            return self._given_out
        if not self._result_order:
            return result
        # PyTorch's transpose takes two axes only.
        return getattr(result, "permute", result.transpose)(invert(self._result_order))


def _plan_and_run(
    key: Hashable,
    plan: Callable[..., None],
    out: Any,
    operands: tuple[Any, ...],
    options: dict[str, Any],
) -> Any:
    call = Call(out)
    plan(call, *operands, **options)
    result = _native.try_shortcut(call.function, out, *operands)
    if result is not NotImplemented:
        if all(isinstance(value, _IMMUTABLE) for value in options.values()):
            _keep_shortcut(key, call.function)
        return result
    try:
        return call.run()
    except Error as error:
        if not call.is_permuted:
            raise
        failure = error
    # That message has the axes in the order of memory. On copies, it has the caller's.
    is_out_kept = call.can_copy_out
    call = Call(out if is_out_kept else None, finds_orders=False)
    plan(call, *operands, **options)
    result = call.run()
    if is_out_kept:
        return result
    raise failure


def _keep_shortcut(key: Hashable, function: Function) -> None:
    if key is not None and function not in _shortcuts.setdefault(key, []):
        _shortcuts[key].append(function)


_shortcuts: dict[Hashable, list[Function]] = {}
dispatch = _native.make_dispatcher(_shortcuts, _plan_and_run)
