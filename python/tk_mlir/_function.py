"""Calls a compiled function on operands that are not all plain."""

import operator
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import permutations
from typing import Any

import numpy as np

from . import _native
from ._dlpack import Imported
from ._error import Error
from ._messages import with_numpy_types
from ._offload import Offload
from ._pytorch import is_pytorch
from ._tensors import (
    Tensor,
    as_array,
    as_donation,
    as_input,
    as_output,
    is_on_host,
    is_plain,
    plain_copy,
    will_write,
)
from ._types import Array, TensorType, dlpack_dtype, read_type


class _Frame:
    """The tensors of one call, by position: the arguments, then the outputs."""

    __slots__ = ("copies", "on_device", "operands", "tensors", "uses_pytorch_threads")

    def __init__(self, size: int) -> None:
        self.tensors: dict[int, Tensor] = {}
        # What the runtime gets in place of each tensor that is not plain.
        self.copies: dict[int, Array] = {}
        self.operands: list[_native.Operand] = [None] * size
        self.on_device: dict[int, Imported] = {}
        self.uses_pytorch_threads = False

    def add(self, position: int, tensor: Tensor) -> None:
        if isinstance(tensor, Imported):
            if not tensor.is_on_host():
                if not tensor.is_plain():
                    raise Error("the device tensor is not contiguous and row-major")
                self.on_device[position] = tensor
            elif _native.prefers_pytorch_threads() and is_pytorch(tensor.producer):
                self.uses_pytorch_threads = True
        self.tensors[position] = tensor
        if not is_plain(tensor):
            tensor = self.copies[position] = plain_copy(tensor)
        self.operands[position] = (
            tensor
            if isinstance(tensor, Imported)
            else (tensor, *dlpack_dtype(tensor.dtype))
        )


class Function(_native.Function):
    """A public function of a compiled program.

    `function(*arguments, out=None)` returns None, one result, or a tuple of several.
    `out` is an array to write the result to, or a tuple with an array or None for
    each result. Those objects are returned; other results are NumPy arrays or, if any
    tensor is on a GPU, tensors of its library.

    `arguments` and `results` hold its types. Any number of threads may call it.
    """

    __module__ = "tk_mlir"
    # The base class calls these two, and _prepare_and_call.
    _reword = staticmethod(with_numpy_types)
    _will_write = staticmethod(will_write)

    def __init__(
        self,
        module: object,
        library: _native.Library,
        index: int,
        name: str,
        arguments: "list[_native.Type]",
        results: "list[_native.Type]",
    ) -> None:
        self.name = name
        self.arguments: tuple[TensorType, ...] = tuple(read_type(*t) for t in arguments)
        self.results: tuple[TensorType, ...] = tuple(read_type(*t) for t in results)
        self._module, self._library = module, library
        self._donated = [i for i, type in enumerate(self.arguments) if type.donated]
        dtypes = [type.dtype for type in self.arguments + self.results]
        super().__init__(library, index, dtypes)

    def __repr__(self) -> str:
        arguments = ", ".join(map(str, self.arguments))
        results = ", ".join(map(str, self.results))
        return f"<tk_mlir.Function {self.name}({arguments}) -> ({results})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (self._module, self.name)

    def result_shapes(self, *arguments: Any) -> tuple[tuple[int, ...], ...]:
        """The shape that each result would have. Writes to no argument."""
        frame = self._pass_arguments(arguments)
        with self._offload(frame) or nullcontext() as context:
            return self._find_shapes(
                tuple(frame.operands), frame.uses_pytorch_threads, context
            )

    def _prepare_and_call(
        self, arguments: Sequence[Any], out: Any, is_within_pytorch: bool = False
    ) -> Any:
        frame, count = self._pass_arguments(arguments), len(arguments)
        frame.uses_pytorch_threads |= is_within_pytorch
        if out is not None:
            out = out if isinstance(out, tuple) else (out,)
            self._pass_outputs(frame, out)
        if frame.copies:
            self._refuse_hidden_overlap(frame)
        for position, tensor in frame.tensors.items():
            if position >= count or position in self._donated:
                will_write(tensor)

        offload, operands = self._offload(frame), tuple(frame.operands)
        with offload or nullcontext() as context:
            results = list(self._run(operands, frame.uses_pytorch_threads, context))
        for i, result in enumerate(results):
            if count + i in frame.copies:
                as_array(frame.tensors[count + i])[...] = result
            if count + i in frame.tensors:
                results[i] = out[i]
            elif offload and not isinstance(result, np.ndarray):
                donors = [x for j, x in frame.on_device.items() if j in self._donated]
                results[i] = offload.take_result(i, result, donors)
        return results[0] if len(results) == 1 else tuple(results) or None

    def _offload(self, frame: _Frame) -> Offload | None:
        """The runtime itself refuses tensors on a device that it cannot use."""
        tensors, usable = list(frame.on_device.values()), self._library.device_type
        kinds = {tensor.device[0] for tensor in tensors}
        if usable and kinds and kinds <= {usable, _native.MANAGED}:
            return Offload(self._library, tensors, self.results)
        return None

    def _pass_arguments(self, arguments: Sequence[Any]) -> _Frame:
        types = self.arguments
        if len(arguments) != len(types):
            raise self._miscounted("argument", len(types), len(arguments))
        frame = _Frame(len(types) + len(self.results))
        for position, value in enumerate(arguments):
            try:
                if types[position].donated:
                    frame.add(position, as_donation(value))
                else:
                    frame.add(position, as_input(value, types[position].dtype))
            except Error as error:
                raise self._refused(position, error) from None
        return frame

    def _pass_outputs(self, frame: _Frame, outputs: Sequence[Any]) -> None:
        if len(outputs) != len(self.results):
            raise self._miscounted("output", len(self.results), len(outputs))
        for position, value in enumerate(outputs, len(self.arguments)):
            try:
                if value is not None:
                    frame.add(position, as_output(value))
            except Error as error:
                raise self._refused(position, error) from None

    def _refuse_hidden_overlap(self, frame: _Frame) -> None:
        """The runtime checks for overlap, but cannot see what was copied."""
        for (i, written), (j, other) in permutations(frame.tensors.items(), 2):
            if (
                (i in self._donated or i >= len(self.arguments))
                and (i in frame.copies or j in frame.copies)
                and is_on_host(written)
                and is_on_host(other)
                and np.shares_memory(as_array(written), as_array(other))
            ):
                raise Error(
                    f"{self._name_of(i)} of '{self.name}' overlaps {self._name_of(j)}"
                )

    def _name_of(self, position: int) -> str:
        if position >= len(self.arguments):
            return f"output {position - len(self.arguments)}"
        return f"{'donated ' * self.arguments[position].donated}argument {position}"

    def _refused(self, position: int, cause: Error) -> Error:
        return Error(f"{self._name_of(position)} of '{self.name}': {cause}")

    def _miscounted(self, noun: str, expected: int, actual: int) -> Error:
        plural = "s" * (expected != 1)
        return Error(f"'{self.name}' takes {expected} {noun}{plural}, but got {actual}")
