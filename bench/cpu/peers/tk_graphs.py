"""tk's programs for the graphs suite: tensor ops and linalg, with nothing fused."""

import math

from ..cases import Operands, Shape
from ..graph_cases import (
    SLOPE,
    Attention,
    EdgeCase,
    GraphCase,
    HeadsMatmul,
    Indexing,
    Messages,
    SampledMatmul,
    SegmentSoftmax,
)
from .mlir_text import Function

_MINUS_INFINITY = "0xFF800000"


class _Layer(Function):
    """Names each axis by a letter: n for nodes, e edges, h heads and d features."""

    def __init__(self, case: EdgeCase, operands: Operands, is_dynamic: bool) -> None:
        super().__init__(operands, is_dynamic)
        self.is_csr = case.is_csr
        self.sizes = {"n": case.graph.nodes, "e": len(operands["rows"])}
        self.axes = {"rows": "e", "columns": "e"}
        heads = "" if isinstance(case, Messages) else "h"
        features = f"n{heads}d"
        for name, axes in {
            "x": features,
            "query": features,
            "key": features,
            "vector": "hd",
            "weights": f"e{heads}",
            "scores": "eh",
        }.items():
            if name in operands:
                self.axes[name] = axes[: self.ranks[name]]
                self.sizes.update(zip(axes, operands[name].shape, strict=False))
        for axis in self.sizes:
            self._define_size(axis)

    def _define_size(self, axis: str) -> None:
        holder = next((k for k, axes in self.axes.items() if axis in axes), None)
        if not self.is_dynamic:
            self.add(f"%{axis} = arith.constant {self.sizes[axis]} : index")
        elif holder:
            self.size(holder, self.axes[holder].index(axis), f"%{axis}")
        else:
            self.arguments[axis] = f"%{axis}: index"

    def new(self, name: str, axes: str) -> str:
        self.axes[name] = axes
        return self.declare(name, tuple(self.sizes[axis] for axis in axes), "f32")

    def op(self, name: str, axes: str, text: str, *operands: str) -> str:
        """A tk op, whose text lacks only the types."""
        types = f"({self.types_of(*operands)}) -> {self.new(name, axes)}"
        self.add(f"%{name} = tk.{text}", f"  : {types}")
        return name

    def empty(self, name: str, axes: str) -> str:
        sizes = self.values(*axes) * self.is_dynamic
        self.add(f"%{name} = tensor.empty({sizes}) : {self.new(name, axes)}")
        return name

    def fill(self, name: str, axes: str, value: object) -> str:
        empty, type = self.empty(f"{name}_empty", axes), self.new(name, axes)
        self.add(
            f"%{name}_value = arith.constant {value} : f32",
            f"%{name} = linalg.fill ins(%{name}_value : f32)",
            f"  outs(%{empty} : {type}) -> {type}",
        )
        return name

    def generic(self, name: str, axes: str, inputs: list[str], *body: str) -> str:
        """`body` makes %value of %a, %b and so on. It is summed over missing axes."""
        loops = max((self.axes[input] for input in inputs), key=len)
        out = f"{name}_out"
        if loops == axes:
            self.empty(out, axes)
            body += ("linalg.yield %value : f32",)
        else:
            self.fill(out, axes, 0.0)
            body += (
                "%total = arith.addf %out, %value : f32",
                "linalg.yield %total : f32",
            )
        maps = ", ".join(
            f"affine_map<({', '.join(loops)}) -> ({', '.join(self.axes[operand])})>"
            for operand in [*inputs, out]
        )
        kinds = ", ".join('"parallel"' if x in axes else '"reduction"' for x in loops)
        elements = ", ".join(f"%{x}: f32" for x in [*"abc"[: len(inputs)], "out"])
        self.add(
            f"%{name} = linalg.generic {{indexing_maps = [{maps}],",
            f"    iterator_types = [{kinds}]}}",
            f"    ins({self.values(*inputs)} : {self.types_of(*inputs)})",
            f"    outs(%{out} : {self.types[out]}) {{",
            f"^bb0({elements}):",
            *(f"  {line}" for line in body),
            f"}} -> {self.new(name, axes)}",
        )
        return name

    def indices(self, ends: str) -> str:
        """The rows or the columns, as indices of depth 1."""
        name = f"{ends}_indices"
        if name not in self.types:
            self.types[name] = self.types[ends].replace("x", "x1x")
            edges = "%e" if self.is_dynamic else self.sizes["e"]
            self.add(
                f"%{name} = tensor.expand_shape %{ends} [[0, 1]]",
                f"  output_shape [{edges}, 1]",
                f"  : {self.types[ends]} into {self.types[name]}",
            )
        return name

    def gather(self, x: str, ends: str) -> str:
        operands = x, self.indices(ends)
        text = f"gather_nd {self.values(*operands)}"
        return self.op(f"{x}_at_{ends}", f"e{self.axes[x][1:]}", text, *operands)

    def scatter(self, kind: str, updates: str) -> str:
        name, axes = f"{updates}_{kind}", f"n{self.axes[updates][1:]}"
        identity = _MINUS_INFINITY if kind == "max" else 0.0
        dest = self.fill(f"{name}_dest", axes, identity)
        operands = dest, self.indices("rows"), updates
        text = f"scatter_nd {kind} {self.values(*operands)}"
        return self.op(name, axes, text, *operands)

    def softmax(self, x: str) -> str:
        by = "offsets" if self.is_csr else "rows"
        segments = "offsets(%offsets)" if self.is_csr else "ids(%rows) count(%n)"
        return self.op("softmax", "eh", f"segment_softmax {segments}, %{x}", by, x)

    def dots(self) -> str:
        form, pattern = self._pattern()
        text = f"sampled_matmul {form}({self.values(*pattern)}), %query, %key"
        return self.op("dots", "eh", text, *pattern, "query", "key")

    def aggregate(self, weights: str) -> str:
        form, pattern = self._pattern()
        text = (
            f"sparse_matmul {form}({self.values(*pattern, weights)}) shape[%n, %n], %x"
        )
        return self.op("sums", "nhd", text, *pattern, weights, "x")

    def _pattern(self) -> tuple[str, list[str]]:
        form, rows = ("csr", "offsets") if self.is_csr else ("coo", "rows")
        return form, [rows, "columns"]


def _leaky_relu_of_sum(result: str) -> list[str]:
    return [
        f"%slope = arith.constant {SLOPE} : f32",
        "%sum = arith.addf %a, %b : f32",
        "%leak = arith.mulf %sum, %slope : f32",
        f"%{result} = arith.maximumf %sum, %leak : f32",
    ]


def _scores(f: _Layer, case: Attention) -> str:
    if case.score == "dot":
        return f.generic(
            "scores",
            "eh",
            [f.dots()],
            f"%scale = arith.constant {1 / math.sqrt(case.width):.9e} : f32",
            "%value = arith.mulf %a, %scale : f32",
        )
    query = f.gather("query", "rows")
    if case.score == "GAT":
        inputs = [query, f.gather("key", "columns")]
        return f.generic("scores", "eh", inputs, *_leaky_relu_of_sum("value"))
    return f.generic(
        "scores",
        "eh",
        [query, f.gather("x", "columns"), "vector"],
        *_leaky_relu_of_sum("hidden"),
        "%value = arith.mulf %hidden, %c : f32",
    )


def _messages(f: _Layer, case: Messages) -> str:
    inputs = [f.gather("x", "columns"), "weights"]
    messages = f.generic("messages", "ed", inputs, "%value = arith.mulf %a, %b : f32")
    match case.kind:
        case "sum":
            return f.scatter("add", messages)
        case "mean":
            return f.generic(
                "means",
                "nd",
                [
                    f.scatter("add", messages),
                    f.scatter("add", f.fill("ones", "e", 1.0)),
                ],
                "%one = arith.constant 1.0 : f32",
                "%degree = arith.maximumf %b, %one : f32",
                "%value = arith.divf %a, %degree : f32",
            )
        case "max":
            return f.generic(
                "largest",
                "nd",
                [f.scatter("max", messages)],
                "%zero = arith.constant 0.0 : f32",
                f"%none = arith.constant {_MINUS_INFINITY} : f32",
                "%is_alone = arith.cmpf oeq, %a, %none : f32",
                "%value = arith.select %is_alone, %zero, %a : f32",
            )


def _indexing(case: Indexing, operands: Operands, is_dynamic: bool) -> str:
    f = Function(operands, is_dynamic)
    if case.op == "gather":
        op, type = "gather_nd", f.declare("y", case.moved, case.type)
    else:
        op, type = "scatter_nd add", f.types["dest"]
        f.arguments["dest"] += " {tk.donated}"
    f.add(
        f"%y = tk.{op} {f.values(*operands)}",
        f"  axis({case.axis}) batch_dims({case.batch_dims})",
        f"  : ({f.types_of(*operands)}) -> {type}",
    )
    return f.finish("y", type)


def program(case: GraphCase, operands: Operands, is_dynamic: bool) -> str:
    if isinstance(case, Indexing):
        return _indexing(case, operands, is_dynamic)
    f = _Layer(case, operands, is_dynamic)
    match case:
        case Attention():
            result = f.aggregate(f.softmax(_scores(f, case)))
        case Messages():
            result = _messages(f, case)
        case SegmentSoftmax():
            result = f.softmax("scores")
        case SampledMatmul():
            result = f.dots()
        case HeadsMatmul():
            result = f.aggregate("weights")
    return f.finish(result, f.types[result])


def sizes(case: GraphCase) -> Shape:
    """The further arguments of the dynamic program: sizes that no operand has."""
    return (case.graph.nodes,) if isinstance(case, SegmentSoftmax) else ()
