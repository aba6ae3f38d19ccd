"""A case's tensors on the device, and the judge of its results."""

import math

import torch

from .ops import Call, Case, Random, Tensor
from .results import Result

# JSON has no NaN.
_LARGEST_ERROR = 1e9


class Trial:
    def __init__(self, case: Case, place: str, seed: int = 0) -> None:
        self.case = case
        self.operands = case.operands(Random(place, seed))
        exact = case.exact(self.operands)
        self._exact = exact.values
        self._bound = 1e-5 * exact.magnitude + 1e-37
        first = self.operands[0]
        if first.dtype == torch.bfloat16:
            self._bound += 2**-7 * exact.values.abs()

        self._first = first.clone() if case.is_donated else None
        shape, dtype = exact.values.shape, case.result_type(self.operands)
        self.out = None if case.is_donated else first.new_empty(shape, dtype=dtype)
        # Where tk's result is after a call.
        self.result = first if case.is_donated else self.out
        self.least_bytes = case.least_bytes(self.operands, self.result)

    def restore(self) -> None:
        """Undoes a call's writes to a donated operand."""
        if self._first is not None:
            self.operands[0].copy_(self._first)

    def measure_error(self, result: Tensor) -> float:
        """The largest error, as a fraction of its bound."""
        if result.shape != self._exact.shape:
            return _LARGEST_ERROR
        error = float(((result.double() - self._exact).abs_() / self._bound).max())
        return error if error < _LARGEST_ERROR else _LARGEST_ERROR

    def check(self, name: str, call: Call) -> Result:
        """Spoils the output first, so that an element that is not written shows."""
        self.restore()
        if self.out is not None:
            self.out.fill_(math.nan if self.out.is_floating_point() else -(2**31))
        call()
        error = self.measure_error(self.result)
        if error <= 1:
            return Result(self.case.name, name, error=error)
        return Result(self.case.name, name, "failed", "wrong result", error)
