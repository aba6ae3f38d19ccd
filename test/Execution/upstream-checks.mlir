// What is undefined in upstream ops fails the call, with the values involved.

// RUN: %python %S/Inputs/run_cases.py %s %{run}

!v = tensor<?xi32>
!m = tensor<?x?xi32>

// CASE: elementwise | dense<1> : tensor<2xi32> | dense<1> : tensor<3xi32>
// FAILS: arith.addi at line 11: operand 1 has size 3 in dimension 0, but expected 2
func.func @elementwise(%a: !v, %b: !v) -> !v {
  %sum = arith.addi %a, %b : !v
  return %sum : !v
}

// CASE: matmul | dense<1> : tensor<2x3xi32> | dense<1> : tensor<4x2xi32> | dense<1> : tensor<2x2xi32>
// FAILS: operand 1 has size 4 in dimension 0, but expected 3
func.func @matmul(%a: !m, %b: !m, %c: !m) -> !m {
  %d = linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m) -> !m
  return %d : !m
}

// CASE: convolve | dense<[1, 2, 3]> : tensor<3xi32> | dense<1> : tensor<2xi32> | dense<0> : tensor<2xi32>
// GIVES: dense<[3, 5]> : tensor<2xi32>
// CASE: convolve | dense<[1, 2, 3]> : tensor<3xi32> | dense<1> : tensor<2xi32> | dense<0> : tensor<3xi32>
// FAILS: operand 0 has size 3 in dimension 0, but is indexed from 0 to 3
func.func @convolve(%x: !v, %w: !v, %init: !v) -> !v {
  %y = linalg.conv_1d ins(%x, %w : !v, !v) outs(%init : !v) -> !v
  return %y : !v
}

// The static size must not reach the producer before it has been checked.
// CASE: cast | dense<1> : tensor<1xi32>
// FAILS: the result has size 1 in dimension 0, but expected 100000000
func.func @cast(%a: !v) -> tensor<100000000xi32> {
  %square = arith.muli %a, %a : !v
  %static = tensor.cast %square : !v to tensor<100000000xi32>
  return %static : tensor<100000000xi32>
}

// CASE: gather | dense<[5, 6]> : tensor<2xi32> | dense<[1, 0, 1]> : tensor<3xi64>
// GIVES: dense<[6, 5, 6]> : tensor<3xi32>
// CASE: gather | dense<[5, 6]> : tensor<2xi32> | dense<[1, -1, 2]> : tensor<3xi64>
// FAILS: gather_nd: indices[1] = [-1] is out of bounds for shape [2]
func.func @gather(%table: !v, %indices: tensor<3xindex>) -> tensor<3xi32> {
  %empty = tensor.empty() : tensor<3xi32>
  %y = linalg.map ins(%indices : tensor<3xindex>) outs(%empty : tensor<3xi32>)
    (%i: index, %unused: i32) {
      %element = tensor.extract %table[%i] : !v
      linalg.yield %element : i32
    }
  return %y : tensor<3xi32>
}

// CASE: insert | dense<0> : tensor<2xi32> | 7 | 2
// FAILS: index 2 is out of range for dimension 0 of size 2
func.func @insert(%x: !v, %value: i32, %i: index) -> !v {
  %y = tensor.insert %value into %x[%i] : !v
  return %y : !v
}

// CASE: slice | dense<[0, 1, 2, 3]> : tensor<4xi32> | 3 | 2 | -2
// GIVES: dense<[3, 1]> : tensor<2xi32>
// CASE: slice | dense<0> : tensor<4xi32> | 4 | 0 | 1
// GIVES: dense<> : tensor<0xi32>
// CASE: slice | dense<0> : tensor<4xi32> | 0 | 5 | 4611686018427387904
// FAILS: offset 0, size 5 and stride 4611686018427387904 do not fit in dimension 0 of size 4
func.func @slice(%x: !v, %offset: index, %size: index, %stride: index) -> !v {
  %y = tensor.extract_slice %x[%offset] [%size] [%stride] : !v to !v
  return %y : !v
}

// CASE: insert_slice | dense<0> : tensor<2x3xi32> | dense<1> : tensor<2xi32> | 2
// GIVES: dense<[[0, 0, 0], [0, 1, 1]]> : tensor<2x3xi32>
// CASE: insert_slice | dense<0> : tensor<2x3xi32> | dense<1> : tensor<1xi32> | 2
// FAILS: the source has size 1 in dimension 0, but expected 2
func.func @insert_slice(%x: !m, %row: !v, %size: index) -> !m {
  %y = tensor.insert_slice %row into %x[1, 1] [1, %size] [1, 1] : !v into !m
  return %y : !m
}

// CASE: expand | dense<[0, 1, 2, 3, 4, 5]> : tensor<6xi32> | 3 | 2
// GIVES: dense<[[0, 1], [2, 3], [4, 5]]> : tensor<3x2xi32>
// CASE: expand | dense<> : tensor<0xi32> | 4294967296 | 4294967296
// FAILS: the source has size 0 in dimension 0, but expected 9223372036854775807
func.func @expand(%x: !v, %m: index, %n: index) -> !m {
  %y = tensor.expand_shape %x [[0, 1]] output_shape [%m, %n] : !v into !m
  return %y : !m
}

// CASE: reshape | dense<[0, 1]> : tensor<2xi32> | dense<[2, 1]> : tensor<2xi32>
// GIVES: dense<[[0], [1]]> : tensor<2x1xi32>
// CASE: reshape | dense<[0, 1]> : tensor<2xi32> | dense<[2, 2]> : tensor<2xi32>
// FAILS: the source has 2 elements, but the shape has 4
func.func @reshape(%x: !v, %shape: tensor<2xi32>) -> !m {
  %y = tensor.reshape %x(%shape) : (!v, tensor<2xi32>) -> !m
  return %y : !m
}

// CASE: pad | dense<[1, 2]> : tensor<2xi32> | 2
// GIVES: dense<[9, 9, 1, 2, 9]> : tensor<5xi32>
// CASE: pad | dense<[1, 2]> : tensor<2xi32> | -1
// FAILS: cannot pad dimension 0 by -1 and 1
func.func @pad(%x: !v, %low: index) -> !v {
  %nine = arith.constant 9 : i32
  %y = tensor.pad %x low[%low] high[1] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : !v to !v
  return %y : !v
}

// CASE: concat | dense<1> : tensor<2x1xi32> | dense<2> : tensor<2x2xi32>
// GIVES: dense<[[1, 2, 2], [1, 2, 2]]> : tensor<2x3xi32>
// CASE: concat | dense<1> : tensor<2x1xi32> | dense<2> : tensor<3x2xi32>
// FAILS: operand 1 has size 3 in dimension 0, but expected 2
func.func @concat(%a: !m, %b: !m) -> !m {
  %y = tensor.concat dim(1) %a, %b : (!m, !m) -> !m
  return %y : !m
}

// CASE: unpack | dense<1> : tensor<2x2xi32> | dense<0> : tensor<3xi32>
// GIVES: dense<[1, 1, 1]> : tensor<3xi32>
// CASE: unpack | dense<1> : tensor<2x2xi32> | dense<0> : tensor<5xi32>
// FAILS: size 5 and stride 1 do not fit in dimension 0 of size 4
func.func @unpack(%x: tensor<?x2xi32>, %init: !v) -> !v {
  %y = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [2] into %init : tensor<?x2xi32> -> !v
  return %y : !v
}

// CASE: splat | 7 | -1
// FAILS: size -1 is negative
// CASE: splat | 7 | 4294967296
// FAILS: cannot allocate a tensor of shape 4294967296x4294967296
// CASE: splat | 7 | 1073741824
// FAILS: out of memory: cannot allocate 4611686018427387904 bytes
func.func @splat(%value: i32, %n: index) -> !m {
  %y = tensor.splat %value[%n, %n] : !m
  return %y : !m
}

// CASE: divide | dense<[7, -7]> : tensor<2xi32> | dense<2> : tensor<2xi32>
// GIVES: dense<[3, -3]> : tensor<2xi32>
// CASE: divide | dense<7> : tensor<2xi32> | dense<[1, 0]> : tensor<2xi32>
// FAILS: division by zero
// CASE: divide | dense<-2147483648> : tensor<1xi32> | dense<-1> : tensor<1xi32>
// FAILS: -2147483648 divided by -1 overflows
func.func @divide(%a: !v, %b: !v) -> !v {
  %y = linalg.div ins(%a, %b : !v, !v) outs(%a : !v) -> !v
  return %y : !v
}

// CASE: step | 0
// FAILS: step 0 is not positive
func.func @step(%step: index) -> index {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %last = scf.for %i = %c0 to %c9 step %step iter_args(%unused = %c0) -> index {
    scf.yield %i : index
  }
  return %last : index
}

// CASE: assert | false
// FAILS: error: 100%s {} sure
func.func @assert(%ok: i1) {
  cf.assert %ok, "100%s {} sure"
  return
}
