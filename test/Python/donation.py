# RUN: %{pytest}
"""A scatter's result is the donated buffer, whatever else reads that."""

import numpy as np
import pytest
import tk_mlir
from numpy.testing import assert_array_equal

X = np.array([1, 2, 4], np.int32)
INDICES = np.array([[2], [0], [1]], np.int32)


def scatter(dest, updates):
    return f"tk.scatter_nd add {dest}, %i, {updates} : (!v, tensor<3x1xi32>, !v) -> !v"


# Each body gives the updated %y and some %other, whose values follow it.
CASES = {
    "own_updates": (
        f"""%y = {scatter("%x", "%x")}
            %other = arith.muli %u, %u : !v""",
        [3, 6, 5],
        [100, 400, 900],
    ),
    "read_later": (
        f"""%y = {scatter("%x", "%u")}
            %other = arith.subi %y, %x : !v""",
        [21, 32, 14],
        [20, 30, 10],
    ),
    "view_read_later": (
        f"""%other = tensor.extract_slice %x[0] [3] [1] : !v to !v
            %y = {scatter("%x", "%u")}""",
        [21, 32, 14],
        X,
    ),
    "intermediate_read_later": (
        f"""%other = {scatter("%x", "%u")}
            %y = {scatter("%other", "%x")}""",
        [23, 36, 15],
        [21, 32, 14],
    ),
    "two_scatters": (
        f"""%other = {scatter("%x", "%x")}
            %y = {scatter("%x", "%u")}""",
        [21, 32, 14],
        [3, 6, 5],
    ),
    "loop": (
        f"""%y, %other = scf.for %k = %c0 to %n step %c1
                iter_args(%now = %x, %sum = %u) -> (!v, !v) {{
              %next = {scatter("%now", "%x")}
              %more = arith.addi %sum, %now : !v
              scf.yield %next, %more : !v, !v
            }}""",
        [5, 10, 6],
        [14, 28, 39],
    ),
    "branch": (
        f"""%go = arith.cmpi sgt, %n, %c1 : index
            %y = scf.if %go -> !v {{
              %next = {scatter("%x", "%x")}
              scf.yield %next : !v
            }} else {{
              scf.yield %x : !v
            }}
            %other = arith.addi %x, %y : !v""",
        [3, 6, 5],
        [4, 8, 9],
    ),
    "fused_reader": (
        f"""%square = arith.muli %x, %x : !v
            %y = {scatter("%x", "%u")}
            %other = arith.addi %square, %y : !v""",
        [21, 32, 14],
        [22, 36, 30],
    ),
    # In the rest, fusion would read or write the buffer at the wrong time.
    "producer_before_loop": (
        f"""%square = arith.muli %x, %x : !v
            %y = scf.for %k = %c0 to %n step %c1 iter_args(%now = %x) -> !v {{
              %next = {scatter("%now", "%u")}
              scf.yield %next : !v
            }}
            %other = tk.scan add %square axis(0) : !v""",
        [41, 62, 24],
        [1, 5, 21],
    ),
    "consumer_after_insert": (
        f"""%sums = tk.scan add %x axis(0) : !v
            %first = tensor.extract %u[%c0] : !v
            %set = tensor.insert %first into %x[%c1] : !v
            %y = {scatter("%set", "%u")}
            %other = arith.muli %sums, %sums : !v""",
        [21, 40, 14],
        [1, 9, 49],
    ),
    "consumer_of_itself": (
        f"""%sums = tk.scan add %x axis(0) : !v
            %square = linalg.mul ins(%sums, %sums : !v, !v) outs(%x : !v) -> !v
            %y = {scatter("%square", "%u")}
            %other = tk.scan add %y axis(0) : !v""",
        [21, 39, 59],
        [21, 60, 119],
    ),
    "consumer_of_another": (
        f"""%sums = tk.scan add %u axis(0) : !v
            %twice = linalg.add ins(%sums, %sums : !v, !v) outs(%x : !v) -> !v
            %y = {scatter("%twice", "%u")}
            %other = arith.addi %u, %u : !v""",
        [40, 90, 130],
        [20, 40, 60],
    ),
    "consumer_without_scatter": (
        """%sums = tk.scan add %u axis(0) : !v
            %y = arith.subi %x, %sums : !v
            %other = arith.addi %u, %u : !v""",
        [-9, -28, -56],
        [20, 40, 60],
    ),
    "read_out_of_step": (
        f"""%squares = arith.muli %x, %x : !v
            %first = linalg.generic {{
              indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (0)>],
              iterator_types = ["reduction"]
            }} ins(%squares : !v) outs(%x : !v) {{
            ^bb0(%square: i32, %old: i32):
              %sum = arith.addi %old, %square : i32
              linalg.yield %sum : i32
            }} -> !v
            %y = {scatter("%first", "%u")}
            %other = arith.addi %u, %u : !v""",
        [42, 32, 14],
        [20, 40, 60],
    ),
    "only_lends_its_shape": (
        f"""%twice = linalg.add ins(%u, %u : !v, !v) outs(%x : !v) -> !v
            %y = {scatter("%x", "%u")}
            %other = arith.muli %twice, %u : !v""",
        [21, 32, 14],
        [200, 800, 1800],
    ),
}


@pytest.fixture(scope="module", params=["reference", "cpu", "cuda-sim"])
def functions(request):
    text = "!v = tensor<3xi32>\n"
    for name, (body, _, _) in CASES.items():
        text += f"""
        func.func @{name}(%x: !v {{tk.donated}}, %i: tensor<3x1xi32>, %u: !v, %n: index)
            -> (!v, !v) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          {body}
          return %y, %other : !v, !v
        }}"""
    return tk_mlir.compile(text, request.param)


@pytest.mark.parametrize("name", CASES)
def test_result_is_the_donated_buffer(functions, name):
    x = X.copy()
    y, other = getattr(functions, name)(x, INDICES, np.int32([10, 20, 30]), 2)
    assert_array_equal(y, CASES[name][1])
    assert_array_equal(other, CASES[name][2])
    assert y.ctypes.data == x.ctypes.data
    assert not np.shares_memory(other, x)
