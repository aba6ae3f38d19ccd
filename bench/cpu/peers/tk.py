"""tk, through tk_mlir, with its default bounds checks, static and dynamic.

The dynamic form of a prepared product is `tk_mlir.prepare(a) @ b`.
"""

import time
from contextlib import suppress
from functools import partial
from operator import matmul

import numpy as np
import tk_mlir

from ..cases import Operands, Recurrence, Scan, Scatter, Shape, Softmax, Sparse
from ..dataset import copy
from ..graph_cases import AnyCase, GraphCase
from ..row_cases import RowCase
from . import Call, Forms, tk_graphs, tk_rows
from .mlir_text import Function

VERSION = ""
_IS_DYNAMIC = {"static": False, "dynamic": True}
# Cases may share a dynamic program, which only the first of them compiles.
_first_times: dict[str, float] = {}


def _recurrence(case: Recurrence, type: str) -> str:
    t = case.type
    add, mul, constant = "arith.addf", "arith.mulf", "arith.constant {}"
    if t.startswith("complex"):
        add, mul = "complex.add", "complex.mul"
        constant = "complex.constant [{} : f32, 0.0 : f32]"
    return f"""%one = {constant.format(1.0)} : {t}
  %zero = {constant.format(0.0)} : {t}
  %products, %y = tk.associative_scan ins(%a, %x : {type}, {type})
      identity(%one, %zero : {t}, {t}) axis({case.axis})
      (%a1: {t}, %x1: {t}, %a2: {t}, %x2: {t}) {{
    %product = {mul} %a1, %a2 : {t}
    %scaled = {mul} %x1, %a2 : {t}
    %state = {add} %scaled, %x2 : {t}
    tk.yield %product, %state : {t}, {t}
  }}"""


def program(case: AnyCase, operands: Operands, is_dynamic: bool) -> str:
    if isinstance(case, GraphCase):
        return tk_graphs.program(case, operands, is_dynamic)
    if isinstance(case, RowCase):
        return tk_rows.program(case, operands, is_dynamic)
    f, result = Function(operands, is_dynamic), "y"
    match case:
        case Softmax():
            x = f.scale_and_mask("x", case.type) if case.masked else "x"
            type = f.types["x"]
            f.add(f"%y = tk.softmax %{x} axis({case.axis}){' log' * case.log} : {type}")
        case Scan():
            type = f.types["x"]
            flags = " exclusive" * case.exclusive + " reverse" * case.reverse
            f.add(f"%y = tk.scan {case.kind} %x axis({case.axis}){flags} : {type}")
        case Recurrence():
            type = f.types["x"]
            f.add(_recurrence(case, type))
        case Scatter():
            type = f.types["dest"]
            f.arguments["dest"] += " {tk.donated}"
            f.add(
                f"%y = tk.scatter_nd {case.kind} {f.values(*operands)}",
                f"  : ({f.types_of(*operands)}) -> {type}",
            )
        case Sparse():
            type = f.declare("y", case.result_shape, case.type)
            a = [name for name in operands if name not in ("b", "bias")]
            shape = "%m, %k" if is_dynamic else "{}, {}".format(*case.shape)
            if is_dynamic:
                f.arguments["shape"] = "%m: index, %k: index"
            f.add(
                f"%y = tk.sparse_matmul {case.format[:3].lower()}({f.values(*a)})",
                f"  shape[{shape}], %b{' adjoint_a' * case.adjoint}",
                f"  : ({f.types_of(*a, 'b')}) -> {type}",
            )
            if case.relu:
                result = f.bias_and_relu("y", case.type)
    return f.finish(result, type)


def _prepare_static(case: Sparse, operands: Operands) -> Call:
    """As a C program would: one function lays out A, and another multiplies."""
    f = Function(operands, is_dynamic=False)
    words, slots = "tensor<?xi32>", f"tensor<?x{case.type}>"
    b, y = f.types["b"], f.declare("y", case.result_shape, case.type)
    module = tk_mlir.compile(f"""
      func.func @prepare(%offsets: {f.types["offsets"]}, %columns: {f.types["columns"]},
          %values: {f.types["values"]}) -> ({words}, {slots}) {{
        %bytes = arith.constant {operands["b"][:1].nbytes} : index
        %layout, %order = tk.sparse_layout csr(%offsets, %columns)
          shape{list(case.shape)} row_bytes(%bytes)
          : ({f.types_of("offsets", "columns")}) -> ({words}, {words})
        %c0 = arith.constant 0 : index
        %size = tensor.dim %order, %c0 : {words}
        %indices = tensor.expand_shape %order [[0, 1]] output_shape [%size, 1]
          : {words} into tensor<?x1xi32>
        %slots = tk.gather_nd %values, %indices out_of_bounds(skip)
          : ({f.types["values"]}, tensor<?x1xi32>) -> {slots}
        return %layout, %slots : {words}, {slots}
      }}
      func.func @main(%layout: {words}, %slots: {slots}, %b: {b}) -> {y} {{
        %y = tk.prepared_matmul %layout, %slots, %b : ({words}, {slots}, {b}) -> {y}
        return %y : {y}
      }}""")
    matrix = module.prepare(*(operands[x] for x in ("offsets", "columns", "values")))
    return partial(module.main, *matrix, operands["b"])


def _prepare_dynamic(case: Sparse, operands: Operands) -> Call:
    # SciPy has no 16-bit floats.
    a = case.to_scipy(operands, np.ones(len(operands["values"]), np.float32))
    matrix = tk_mlir.prepare(a, columns=case.n).with_values(operands["values"])
    return partial(matmul, matrix, operands["b"])


_PREPARE = {"static": _prepare_static, "dynamic": _prepare_dynamic}


def precompile(case: AnyCase, operands: Operands) -> dict[str, float]:
    seconds = {}
    if isinstance(case, Sparse) and case.prepared:
        for form, prepare in _PREPARE.items():
            start = time.perf_counter()
            prepare(case, operands)()
            seconds[form] = time.perf_counter() - start
        return seconds
    for form, is_dynamic in _IS_DYNAMIC.items():
        text = program(case, operands, is_dynamic)
        start = time.perf_counter()
        tk_mlir.compile(text)
        seconds[form] = _first_times.setdefault(text, time.perf_counter() - start)
    return seconds


def drop_cached_memory() -> None:
    """The runtime frees the blocks that it keeps before it refuses a request."""
    allocate = tk_mlir.compile("""func.func @main(%n: index) -> tensor<?xi8> {
      %bytes = tensor.empty(%n) : tensor<?xi8>
      return %bytes : tensor<?xi8>
    }""").main
    with suppress(tk_mlir.Error):
        allocate(2**60)


def _sizes(case: AnyCase) -> Shape:
    """The further arguments of the dynamic program."""
    if isinstance(case, GraphCase):
        return tk_graphs.sizes(case)
    return case.shape if isinstance(case, Sparse) else ()


def forms(case: AnyCase, operands: Operands) -> Forms:
    if isinstance(case, Sparse) and case.prepared:
        yield from ((form, make(case, operands)) for form, make in _PREPARE.items())
        return
    # Both forms share their buffers, so that only the code differs.
    original = copy(operands["dest"]) if "dest" in operands else None
    for form, is_dynamic in _IS_DYNAMIC.items():
        if original is not None:
            operands["dest"][...] = original
        main = tk_mlir.compile(program(case, operands, is_dynamic)).main
        sizes = _sizes(case) if is_dynamic else ()
        yield form, partial(main, *operands.values(), *map(np.array, sizes))
