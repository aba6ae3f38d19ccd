// Ordinary upstream programs compile and run on every target.

// RUN: %python %S/Inputs/run_cases.py %s %{run}

!v = tensor<?xi32>

// An argument is copied before it is written to.
// CASE: arguments | dense<[1, 2]> : tensor<2xi32>
// GIVES: dense<[9, 2]> : tensor<2xi32> | dense<[1, 2]> : tensor<2xi32> | dense<[9, 2]> : tensor<2xi32> | dense<[3, 4]> : tensor<2xi32>
func.func @arguments(%x: !v) -> (!v, !v, !v, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %constant = arith.constant dense<[3, 4]> : tensor<2xi32>
  %y = tensor.insert %nine into %x[%c0] : !v
  return %y, %x, %y, %constant : !v, !v, !v, tensor<2xi32>
}

// CASE: power | dense<[2, 3]> : tensor<2xi32> | 3
// GIVES: dense<[8, 27]> : tensor<2xi32>
// CASE: power | dense<[2, 3]> : tensor<2xi32> | 1
// GIVES: dense<[2, 3]> : tensor<2xi32>
// CASE: power | dense<[2, 3]> : tensor<2xi32> | 0
// FAILS: the recursion is too deep for the stack
func.func @power(%x: !v, %n: i32) -> !v {
  %one = arith.constant 1 : i32
  %done = arith.cmpi eq, %n, %one : i32
  %y = scf.if %done -> !v {
    scf.yield %x : !v
  } else {
    %less = arith.subi %n, %one : i32
    %rest = func.call @power(%x, %less) : (!v, i32) -> !v
    %product = arith.muli %rest, %x : !v
    scf.yield %product : !v
  }
  return %y : !v
}

// A loop that carries a new buffer, of a new size, each time round.
// CASE: grow | dense<[1, 2]> : tensor<2xi32> | 2
// GIVES: dense<[1, 2, 1, 2, 1, 2]> : tensor<6xi32>
// CASE: grow | dense<[1, 2]> : tensor<2xi32> | 0
// GIVES: dense<[1, 2]> : tensor<2xi32>
func.func @grow(%x: !v, %n: index) -> !v {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %x) -> !v {
    %longer = tensor.concat dim(0) %so_far, %x : (!v, !v) -> !v
    scf.yield %longer : !v
  }
  return %y : !v
}

// A loop that carries a strided view.
// CASE: halve | dense<[0, 1, 2, 3, 4, 5, 6, 7]> : tensor<8xi32>
// GIVES: dense<[3, 7]> : tensor<2xi32>
func.func @halve(%x: !v) -> !v {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %y = scf.while (%now = %x) : (!v) -> !v {
    %size = tensor.dim %now, %c0 : !v
    %more = arith.cmpi sgt, %size, %c2 : index
    scf.condition(%more) %now : !v
  } do {
  ^bb0(%now: !v):
    %size = tensor.dim %now, %c0 : !v
    %half = arith.divui %size, %c2 : index
    %odd = tensor.extract_slice %now[1] [%half] [2] : !v to !v
    scf.yield %odd : !v
  }
  return %y : !v
}

// CASE: choose | false | dense<1> : tensor<2xi32> | dense<2> : tensor<2xi32>
// GIVES: dense<[2, 2]> : tensor<2xi32>
func.func @choose(%first: i1, %a: !v, %b: !v) -> !v {
  %y = arith.select %first, %a, %b : !v
  return %y : !v
}

// CASE: blocks | true | dense<3> : tensor<1xi32>
// GIVES: dense<[9]> : tensor<1xi32>
func.func @blocks(%square: i1, %x: !v) -> !v {
  cf.cond_br %square, ^square, ^done(%x : !v)
^square:
  %y = arith.muli %x, %x : !v
  cf.br ^done(%y : !v)
^done(%result: !v):
  return %result : !v
}

// CASE: generate | 2
// GIVES: dense<[[true, false], [false, true]]> : tensor<2x2xi1>
func.func @generate(%n: index) -> tensor<?x?xi1> {
  %y = tensor.generate %n, %n {
  ^bb0(%i: index, %j: index):
    %same = arith.cmpi eq, %i, %j : index
    tensor.yield %same : i1
  } : tensor<?x?xi1>
  return %y : tensor<?x?xi1>
}

// CASE: constants
// GIVES: dense<[255, 1]> : tensor<2xui8> | dense<[true, false, true]> : tensor<3xi1> | dense<[(1.0, -2.0)]> : tensor<1xcomplex<f32>> | dense<[1.5, -2.0]> : tensor<2xbf16> | dense<> : tensor<0x3xf32> | dense<10000> : tensor<i32>
func.func @constants() -> (tensor<2xui8>, tensor<3xi1>, tensor<1xcomplex<f32>>, tensor<2xbf16>, tensor<0x3xf32>, tensor<i32>) {
  %unsigned = arith.constant dense<[255, 1]> : tensor<2xui8>
  %bool = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %complex = arith.constant dense<(1.0, -2.0)> : tensor<1xcomplex<f32>>
  %bfloat = arith.constant dense<[1.5, -2.0]> : tensor<2xbf16>
  %empty = arith.constant dense<> : tensor<0x3xf32>
  %ones = arith.constant dense<1> : tensor<10000xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %sum = linalg.reduce { arith.addi } ins(%ones : tensor<10000xi32>) outs(%zero : tensor<i32>) dimensions = [0]
  return %unsigned, %bool, %complex, %bfloat, %empty, %sum
    : tensor<2xui8>, tensor<3xi1>, tensor<1xcomplex<f32>>, tensor<2xbf16>, tensor<0x3xf32>, tensor<i32>
}

// CASE: bitcast | dense<[1065353216]> : tensor<1xui32>
// GIVES: dense<[1.0]> : tensor<1xf32>
func.func @bitcast(%x: tensor<?xui32>) -> tensor<?xf32> {
  %y = tensor.bitcast %x : tensor<?xui32> to tensor<?xf32>
  return %y : tensor<?xf32>
}

// CASE: complex | dense<[(3.0, 4.0)]> : tensor<1xcomplex<f64>> | (0, 1)
// GIVES: dense<[(-7.0, 24.0)]> : tensor<1xcomplex<f64>> | 1.0 : f64
!z = tensor<?xcomplex<f64>>
func.func @complex(%x: !z, %z: complex<f64>) -> (!z, f64) {
  %y = linalg.mul ins(%x, %x : !z, !z) outs(%x : !z) -> !z
  %length = complex.abs %z : complex<f64>
  return %y, %length : !z, f64
}

// The program's `sin` does not replace libm's.
// CASE: sin | dense<[0, 8]> : tensor<2xf16> | 3
// GIVES: dense<[0.0, 0.9892578]> : tensor<2xf16> | dense<[0.0, 2.0]> : tensor<2xf16> | 27 : i32
func.func @sin(%x: tensor<2xf16>, %n: i32) -> (tensor<2xf16>, tensor<2xf16>, i32) {
  %sin = math.sin %x : tensor<2xf16>
  %root = math.cbrt %x : tensor<2xf16>
  %power = math.ipowi %n, %n : i32
  return %sin, %root, %power : tensor<2xf16>, tensor<2xf16>, i32
}

// CASE: softmax | dense<[[1, 1], [0, -inf]]> : tensor<2x2xf32>
// GIVES: dense<[[0.5, 0.5], [1.0, 0.0]]> : tensor<2x2xf32>
!m = tensor<?x?xf32>
func.func @softmax(%x: !m) -> !m {
  %y = linalg.softmax dimension(1) ins(%x : !m) outs(%x : !m) -> !m
  return %y : !m
}

// CASE: pack | dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>
// GIVES: dense<[[[1, 2], [5, 6]], [[3, 4], [7, 8]]]> : tensor<2x2x2xi32>
func.func @pack(%x: tensor<2x4xi32>) -> tensor<2x2x2xi32> {
  %empty = tensor.empty() : tensor<2x2x2xi32>
  %y = linalg.pack %x outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
    into %empty : tensor<2x4xi32> -> tensor<2x2x2xi32>
  return %y : tensor<2x2x2xi32>
}

// CASE: flatten | dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32> | 1
// GIVES: dense<[2, 5]> : tensor<2xi32>
// CASE: flatten | dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32> | 2
// GIVES: dense<[2, 3, 5, 6]> : tensor<4xi32>
func.func @flatten(%x: tensor<2x3xi32>, %n: index) -> !v {
  %columns = tensor.extract_slice %x[0, 1] [2, %n] [1, 1] : tensor<2x3xi32> to tensor<2x?xi32>
  %y = tensor.collapse_shape %columns [[0, 1]] : tensor<2x?xi32> into !v
  return %y : !v
}

// CASE: clamp | [-3, 0.5, 3] | -1 | 1
// GIVES: dense<[-1.0, 0.5, 1.0]> : tensor<3xbf16>
!h = tensor<3xbf16>
func.func @clamp(%x: !h, %low: !h, %high: !h) -> !h {
  %y = math.clampf %x to [%low, %high] : !h
  return %y : !h
}

// CASE: gather_columns | dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32> | dense<[[2], [0]]> : tensor<2x1xi32>
// GIVES: dense<[[3, 6], [1, 4]]> : tensor<2x2xi32> | dense<[[[3], [6]], [[1], [4]]]> : tensor<2x2x1xi32>
// CASE: gather_columns | dense<1> : tensor<2x3xi32> | dense<3> : tensor<1x1xi32>
// FAILS: gather_nd: indices[0] = [3] is out of bounds for shape [2, 3] on axis 1
func.func @gather_columns(%x: tensor<?x?xi32>, %i: tensor<?x1xi32>) -> (tensor<?x?xi32>, tensor<?x?x1xi32>) {
  %flat = tensor.gather %x[%i] gather_dims([1]) : (tensor<?x?xi32>, tensor<?x1xi32>) -> tensor<?x?xi32>
  %kept = tensor.gather %x[%i] gather_dims([1]) : (tensor<?x?xi32>, tensor<?x1xi32>) -> tensor<?x?x1xi32>
  return %flat, %kept : tensor<?x?xi32>, tensor<?x?x1xi32>
}

// Nearly a softmax, but the sum takes the only element four times.
// CASE: repeated_terms | [3]
// GIVES: dense<[0.25]> : tensor<1xf32>
!one = tensor<1xf32>
func.func @repeated_terms(%x: !one) -> !one {
  %lowest = arith.constant dense<0xFF800000> : tensor<f32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %room = tensor.empty() : tensor<4xf32>
  %max = linalg.reduce { arith.maximumf } ins(%x : !one) outs(%lowest : tensor<f32>) dimensions = [0]
  %maxima = tensor.expand_shape %max [] output_shape [1] : tensor<f32> into !one
  %shifted = arith.subf %x, %maxima : !one
  %exp = math.exp %shifted : !one
  %term = tensor.collapse_shape %exp [] : !one into tensor<f32>
  %terms = linalg.broadcast ins(%term : tensor<f32>) outs(%room : tensor<4xf32>) dimensions = [0]
  %sum = linalg.reduce { arith.addf } ins(%terms : tensor<4xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  %sums = tensor.expand_shape %sum [] output_shape [1] : tensor<f32> into !one
  %y = arith.divf %exp, %sums : !one
  return %y : !one
}

// The results do not depend on the elements, but their size is not constant.
// CASE: same_operands | [4, 5]
// GIVES: dense<[0, 0]> : tensor<2xi32> | dense<[true, true]> : tensor<2xi1>
func.func @same_operands(%x: !v) -> (!v, tensor<?xi1>) {
  %zeros = arith.subi %x, %x : !v
  %equal = arith.cmpi eq, %x, %x : !v
  return %zeros, %equal : !v, tensor<?xi1>
}
