"""The MLIR around an op, which tk, IREE and upstream MLIR share."""

import numpy as np

from ..cases import DTYPES, LOGIT_SCALE, Operands, Shape, Softmax

_ELEMENTS = {np.dtype(dtype): name for name, dtype in DTYPES.items()}
_ELEMENTS[np.dtype(bool)] = "i1"


class Function:
    """Builds `@main`, whose arguments are named after the operands."""

    def __init__(self, operands: Operands, is_dynamic: bool = False) -> None:
        self.is_dynamic = is_dynamic
        self.types: dict[str, str] = {}
        self.ranks: dict[str, int] = {}
        self.lines: list[str] = []
        for name, array in operands.items():
            # The last size of the indices is the depth, which is always static.
            element = _ELEMENTS[array.dtype]
            self.declare(name, array.shape, element, name == "indices")
        self.arguments = {name: f"%{name}: {self.types[name]}" for name in operands}

    def declare(
        self, name: str, shape: Shape, element: str, keep_last: bool = False
    ) -> str:
        sizes = ["?" if self.is_dynamic else str(size) for size in shape]
        if keep_last:
            sizes[-1] = str(shape[-1])
        self.types[name] = f"tensor<{'x'.join([*sizes, element])}>"
        self.ranks[name] = len(shape)
        return self.types[name]

    def add(self, *lines: str) -> None:
        self.lines += lines

    def values(self, *names: str) -> str:
        return ", ".join(f"%{name}" for name in names)

    def types_of(self, *names: str) -> str:
        return ", ".join(self.types[name] for name in names)

    def size(self, name: str, axis: int, value: str = "") -> str:
        value = value or f"%size{len(self.lines)}"
        self.add(
            f"{value}_axis = arith.constant {axis} : index",
            f"{value} = tensor.dim %{name}, {value}_axis : {self.types[name]}",
        )
        return value

    def scale_and_mask(self, x: str, element: str) -> str:
        return self._elementwise(
            x,
            "mask",
            element,
            f"%scale = arith.constant {LOGIT_SCALE} : {element}",
            f"%scaled = arith.mulf %left, %scale : {element}",
            f"%value = arith.addf %scaled, %right : {element}",
        )

    def bias_and_relu(self, x: str, element: str) -> str:
        return self._elementwise(
            x,
            "bias",
            element,
            f"%floor = arith.constant 0.0 : {element}",
            f"%sum = arith.addf %left, %right : {element}",
            f"%value = arith.maximumf %sum, %floor : {element}",
        )

    def linalg_softmax(self, case: Softmax) -> None:
        """Defines %y."""
        x = self.scale_and_mask("x", case.type) if case.masked else "x"
        type = self.types["x"]
        self.add(
            f"%out = tensor.empty() : {type}",
            f"%y = linalg.softmax dimension({case.axis % len(case.shape)})",
            f"  ins(%{x} : {type}) outs(%out : {type}) -> {type}",
        )

    def finish(self, result: str = "", type: str = "()") -> str:
        header = f"func.func @main({', '.join(self.arguments.values())}) -> {type} {{"
        end = f"return %{result} : {type}" if result else "return"
        return "\n  ".join([header, *self.lines, end]) + "\n}\n"

    def _elementwise(self, x: str, trailing: str, element: str, *body: str) -> str:
        """`trailing` is broadcast over the leading axes of `x`."""
        type, axes = self.types[x], [f"d{i}" for i in range(self.ranks[x])]
        each, last = (
            f"affine_map<({', '.join(axes)}) -> ({', '.join(axes[-rank:])})>"
            for rank in (len(axes), self.ranks[trailing])
        )
        sizes = [self.size(x, i) for i in range(len(axes)) if self.is_dynamic]
        parallel = ", ".join(['"parallel"'] * len(axes))
        self.add(
            f"%blank = tensor.empty({', '.join(sizes)}) : {type}",
            f"%mapped = linalg.generic {{indexing_maps = [{each}, {last}, {each}],",
            f"    iterator_types = [{parallel}]}}",
            f"    ins({self.values(x, trailing)} : {self.types_of(x, trailing)})",
            f"    outs(%blank : {type}) {{",
            f"^bb0(%left: {element}, %right: {element}, %unused: {element}):",
            *(f"  {line}" for line in body),
            f"  linalg.yield %value : {element}",
            f"}} -> {type}",
        )
        return "mapped"
