"""Stock MLIR and OpenMP: a decomposed linalg.softmax, and a sparsified matmul."""

import ctypes
import subprocess
from pathlib import Path

from ..cases import Array, Case, Operands, Softmax, Sparse
from ..dataset import empty, pointer
from . import Forms, compile_once
from .mlir_text import Function


def _run(*command: str, input: str = "") -> str:
    return subprocess.check_output(command, input=input, text=True)


VERSION = _run("mlir-opt-22", "--version").partition("version ")[2].split()[0]

_DECOMPOSE = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.structured.decompose_interface %op
      : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
"""
_PASSES = """
    --transform-interpreter --test-transform-dialect-erase-schedule
    --linalg-generalize-named-ops --eliminate-empty-tensors
    --sparsification-and-bufferization=parallelization-strategy=dense-outer-loop
    --sparse-storage-specifier-to-llvm --canonicalize --buffer-deallocation-pipeline
    --convert-linalg-to-parallel-loops --convert-scf-to-openmp --canonicalize
    --expand-strided-metadata --lower-affine --finalize-memref-to-llvm
    --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts
"""
_CLANG = """
    clang-22 -x ir - -O3 -march=native -fveclib=libmvec -fopenmp -fPIC -shared -lm
"""


def _compile(text: str, file: Path) -> None:
    lowered = _run("mlir-opt-22", *_PASSES.split(), input=text)
    llvm = _run("mlir-translate-22", "--mlir-to-llvmir", input=lowered)
    _run(*_CLANG.split(), "-o", str(file), input=llvm)


def _program(case: Softmax | Sparse, operands: Operands, y: Array) -> str:
    f = Function(operands)
    type = f.declare("y", y.shape, case.type)
    memref = type.replace("tensor", "memref")
    f.arguments["buffer"] = f"%buffer: {memref}"
    if isinstance(case, Softmax):
        f.linalg_softmax(case)
    else:
        a = f.declare("a", case.shape, case.type)[:-1] + (
            ", #sparse_tensor.encoding<{map = (i, j) -> (i: dense, j: compressed),"
            " posWidth = 32, crdWidth = 32}>>"
        )
        f.add(
            "%a = sparse_tensor.assemble (%offsets, %columns), %values",
            f"  : ({f.types_of('offsets', 'columns')}), {f.types['values']} to {a}",
            f"%zero = arith.constant 0.0 : {case.type}",
            "%out = bufferization.to_tensor %buffer restrict writable",
            f"  : {memref} to {type}",
            f"%zeros = linalg.fill ins(%zero : {case.type})",
            f"  outs(%out : {type}) -> {type}",
            f"%y = linalg.matmul ins(%a, %b : {a}, {f.types['b']})",
            f"  outs(%zeros : {type}) -> {type}",
        )
    f.add(
        "bufferization.materialize_in_destination %y in",
        f"  {'restrict' * isinstance(case, Softmax)} writable %buffer",
        f"  : ({type}, {memref}) -> ()",
    )
    return f.finish() + _DECOMPOSE


def forms(case: Case, operands: Operands) -> Forms:
    if case.type not in ("f32", "f64"):
        return
    if isinstance(case, Softmax) and not case.log:
        y = empty(case.shape, operands["x"].dtype)
    elif isinstance(case, Sparse) and case.is_csr and not (case.adjoint or case.relu):
        y = empty(case.result_shape, operands["b"].dtype)
    else:
        return
    file = compile_once(_compile, _program(case, operands, y), VERSION, _PASSES, _CLANG)
    main = ctypes.CDLL(str(file)).main
    # A memref is passed as two pointers, an offset, the sizes and the strides.
    arguments: list[object] = []
    for array in *operands.values(), y:
        strides = (stride // array.itemsize for stride in array.strides)
        arguments += [pointer(array)] * 2
        arguments += map(ctypes.c_int64, [0, *array.shape, *strides])

    def call() -> Array:
        main(*arguments)
        return y

    yield "OpenMP", call
