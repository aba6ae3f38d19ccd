"""tk's programs for the rows suite, as separate ops that the compiler fuses."""

from ..cases import Operands
from ..row_cases import SOFT_CAP, CrossEntropy, DenseAttention, RowCase, SoftmaxScan
from .mlir_text import Function

_AHEAD = """%query = linalg.index 1 : index
    %key = linalg.index 2 : index
    %ahead = arith.subi %key, %query : index
    %is_seen = arith.cmpi sle, %key, %query : index"""
# The positions of the further operand, and %score from %scaled and its %element.
_SCORES = {
    "mask": ("m, n", "%score = arith.addf %scaled, %element : f32"),
    "boolean mask": ("m, n", "%score = arith.select %element, %scaled, %never : f32"),
    "causal": (
        "",
        f"""{_AHEAD}
    %score = arith.select %is_seen, %scaled, %never : f32""",
    ),
    "ALiBi": (
        "h",
        f"""{_AHEAD}
    %steps = arith.index_cast %ahead : index to i32
    %distance = arith.sitofp %steps : i32 to f32
    %bias = arith.mulf %element, %distance : f32
    %biased = arith.addf %scaled, %bias : f32
    %score = arith.select %is_seen, %biased, %never : f32""",
    ),
    "soft-cap": (
        "",
        f"""%cap = arith.constant {SOFT_CAP} : f32
    %ratio = arith.divf %scaled, %cap : f32
    %limited = math.tanh %ratio : f32
    %score = arith.mulf %limited, %cap : f32""",
    ),
}


def _empty(f: Function, name: str, *sizes: tuple[str, int]) -> str:
    values = [f.size(*size) for size in sizes if f.is_dynamic]
    f.add(f"%{name}_room = tensor.empty({', '.join(values)}) : {f.types[name]}")
    return f"%{name}_room : {f.types[name]}"


def _multiply(f: Function, name: str, a: str, b: str, of_b: str) -> None:
    type = f.types[name]
    room = _empty(f, name, (a, 0), (a, 1), (b, of_b.split(", ").index("n")))
    maps = [f"affine_map<(h, m, n, k) -> ({x})>" for x in ("h, m, k", of_b, "h, m, n")]
    f.add(
        f"%{name}_zeros = linalg.fill ins(%zero : f32) outs({room}) -> {type}",
        f"%{name} = linalg.batch_matmul indexing_maps = [{', '.join(maps)}]",
        f"  ins({f.values(a, b)} : {f.types_of(a, b)})",
        f"  outs(%{name}_zeros : {type}) -> {type}",
    )


def _attention(f: Function, case: DenseAttention, operands: Operands) -> None:
    shape = case.heads, case.queries, case.keys
    for name in "products", "scores", "weights":
        type = f.declare(name, shape, case.type)
    f.types["y"] = f.types["q"]
    f.add("%zero = arith.constant 0.0 : f32")
    _multiply(f, "products", "q", "k", "h, n, k")

    positions, body = _SCORES[case.scores]
    inputs = ["products", *list(operands)[3:]]
    maps = [
        f"affine_map<(h, m, n) -> ({x})>"
        for x in ("h, m, n", positions, "h, m, n")
        if x
    ]
    element = "i1" if case.scores == "boolean mask" else "f32"
    room = _empty(f, "scores", *(("products", axis) for axis in range(3)))
    f.add(
        f"%scores = linalg.generic {{indexing_maps = [{', '.join(maps)}],",
        '    iterator_types = ["parallel", "parallel", "parallel"]}',
        f"    ins({f.values(*inputs)} : {f.types_of(*inputs)}) outs({room}) {{",
        f"^bb0(%product: f32, {f'%element: {element}, ' * bool(positions)}%_: f32):",
        "  %never = arith.constant 0xFF800000 : f32",
        f"  %factor = arith.constant {case.factor:.17e} : f32",
        "  %scaled = arith.mulf %product, %factor : f32",
        f"  {body}",
        "  linalg.yield %score : f32",
        f"}} -> {type}",
        f"%weights = tk.softmax %scores axis(2) : {type}",
    )
    _multiply(f, "y", "weights", "v", "h, k, n")


def program(case: RowCase, operands: Operands, is_dynamic: bool) -> str:
    f = Function(operands, is_dynamic)
    match case:
        case DenseAttention():
            _attention(f, case, operands)
        case SoftmaxScan():
            type = f.types["y"] = f.types["x"]
            f.add(
                f"%p = tk.softmax %x axis(1) : {type}",
                f"%y = tk.scan add %p axis(1) : {type}",
            )
        case CrossEntropy():
            type = f.declare("y", case.shape[:1], case.type)
            f.add(
                f"%logs = tk.softmax %x axis(1) log : {f.types['x']}",
                "%picked = tk.gather_nd %logs, %indices axis(1) batch_dims(1)",
                f"  : ({f.types_of('x', 'indices')}) -> {type}",
                f"%y = arith.negf %picked : {type}",
            )
    return f.finish("y", f.types["y"])
