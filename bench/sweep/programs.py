"""Trials that no single op of the Python package spells: linalg, and exported forms."""

from functools import cache, partial

import numpy as np
import tk_mlir

from ..cpu import dataset
from ..cpu.cases import Array, Shape
from .trials import Trial, draw, pick

_PRELUDE = """
!vector = tensor<?xf32>
!matrix = tensor<?x?xf32>
func.func @main({arguments}) -> {result} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : !matrix
  %columns = tensor.dim %x, %c1 : !matrix
  {body}
  return %y : {result}
}}"""


@cache
def _compile(arguments: str, result: str, body: str) -> tk_mlir.Function:
    text = _PRELUDE.format(arguments=arguments, result=result, body=body)
    return tk_mlir.compile(text)["main"]


def _transpose(result: str, source: str) -> str:
    return f"""
  {result}.rows = tensor.dim {source}, %c1 : !matrix
  {result}.columns = tensor.dim {source}, %c0 : !matrix
  {result}.empty = tensor.empty({result}.rows, {result}.columns) : !matrix
  {result} = linalg.transpose ins({source} : !matrix)
      outs({result}.empty : !matrix) permutation = [1, 0]"""


def transpose(shape: Shape) -> Trial:
    function, x = (
        _compile("%x: !matrix", "!matrix", _transpose("%y", "%x")),
        draw(shape),
    )
    return Trial(partial(function, x), x.T.copy, x.size)


def total(shape: Shape, axis: int) -> Trial:
    body = f"""
  %empty = tensor.empty({"%rows" if axis else "%columns"}) : !vector
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !vector) -> !vector
  %y = linalg.reduce {{ arith.addf }} ins(%x : !matrix) outs(%zeros : !vector)
      dimensions = [{axis}]"""
    function, x = _compile("%x: !matrix", "!vector", body), draw(shape)
    return Trial(partial(function, x), partial(x.sum, axis), x.size)


def add_bias(shape: Shape) -> Trial:
    body = """
  %empty = tensor.empty(%rows, %columns) : !matrix
  %all = linalg.broadcast ins(%bias : !vector) outs(%empty : !matrix) dimensions = [0]
  %y = linalg.add ins(%x, %all : !matrix, !matrix) outs(%empty : !matrix) -> !matrix"""
    function = _compile("%x: !matrix, %bias: !vector", "!matrix", body)
    x, bias = draw(shape), draw(shape[1:])
    return Trial(partial(function, x, bias), partial(np.add, x, bias), x.size)


def matmul(m: int, k: int, n: int, transposed: bool = False) -> Trial:
    """A Linear layer holds its weights `transposed`."""
    b = "%b" if transposed else "%w"
    body = f"""{_transpose(b, "%w") * transposed}
  %n = tensor.dim {b}, %c1 : !matrix
  %empty = tensor.empty(%rows, %n) : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  %y = linalg.matmul ins(%x, {b} : !matrix, !matrix)
      outs(%zeros : !matrix) -> !matrix"""
    function = _compile("%x: !matrix, %w: !matrix", "!matrix", body)
    x, w = draw((m, k)), draw((n, k) if transposed else (k, n), seed=1)
    # Reading or writing an element takes as long as some eight multiply-adds.
    elements = m * k * n // 8 + m * k + k * n + m * n
    rival = partial(np.matmul, x, w.T if transposed else w)
    return Trial(partial(function, x, w), rival, elements, rival_spins=True)


def assign_columns_by_transposes(shape: Shape, count: int) -> Trial:
    """`x[:, at] = u`, as an exporter spells it whose scatter has no axis."""
    body = f"""{_transpose("%xt", "%x")}{_transpose("%ut", "%u")}
  %yt = tk.scatter_nd assign %xt, %at, %ut
      : (!matrix, tensor<?x1xi64>, !matrix) -> !matrix{_transpose("%y", "%yt")}"""
    arguments = "%x: !matrix {tk.donated}, %at: tensor<?x1xi64>, %u: !matrix"
    function = _compile(arguments, "!matrix", body)
    x, at, updates = draw(shape), pick(shape[1], count), draw((shape[0], count), seed=1)
    other = dataset.copy(x)

    def rival() -> Array:
        other[:, at] = updates
        return other

    return Trial(partial(function, x, at[:, None], updates), rival, updates.size)


def scatter_by_stacked_indices(shape: Shape, axis: int) -> Trial:
    """PyTorch's `scatter_add`, with each element's own position stacked beside it."""
    body = f"""
  %empty = tensor.empty(%rows, %columns) : tensor<?x?x2xi64>
  %stacked = linalg.generic {{
      indexing_maps = [affine_map<(i, j, k) -> (i, j)>,
                       affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}}
      ins(%at : tensor<?x?xi64>) outs(%empty : tensor<?x?x2xi64>) {{
  ^bb0(%given: i64, %unused: i64):
    %position = linalg.index {1 - axis} : index
    %own = arith.index_cast %position : index to i64
    %k = linalg.index 2 : index
    %is_given = arith.cmpi eq, %k, %c{axis} : index
    %number = arith.select %is_given, %given, %own : i64
    linalg.yield %number : i64
  }} -> tensor<?x?x2xi64>
  %y = tk.scatter_nd add %x, %stacked, %u
      : (!matrix, tensor<?x?x2xi64>, !matrix) -> !matrix"""
    arguments = "%x: !matrix {tk.donated}, %at: tensor<?x?xi64>, %u: !matrix"
    function = _compile(arguments, "!matrix", body)
    x, updates = draw(shape), draw(shape, seed=1)
    at, other = pick(shape[axis], x.size).reshape(shape), dataset.copy(x)
    stacked = list(np.indices(shape, sparse=True))
    stacked[axis] = at

    def rival() -> Array:
        np.add.at(other, tuple(stacked), updates)
        return other

    return Trial(partial(function, x, at, updates), rival, x.size)
