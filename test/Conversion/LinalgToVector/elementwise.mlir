// RUN: %python -B %S/Inputs/compare.py %s %t

// A broadcast along each dimension, and a function.
// SIZES: m=0 n=5
// SIZES: m=1 n=1
// SIZES: m=20001 n=3
// SIZES: m=3 n=70001
func.func @main(%x: tensor<$m x $n x f32>, %row: tensor<$n x f32>, %column: tensor<$m x f32>, %init: tensor<$m x $n x f32>)
    -> tensor<$m x $n x f32> {
  %y = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (n)>,
                       affine_map<(m, n) -> (m)>,
                       affine_map<(m, n) -> (m, n)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %row, %column : tensor<$m x $n x f32>, tensor<$n x f32>, tensor<$m x f32>)
      outs(%init : tensor<$m x $n x f32>) {
  ^bb0(%x0: f32, %row0: f32, %column0: f32, %init0: f32):
    %0 = arith.mulf %x0, %row0 : f32
    %1 = arith.subf %0, %column0 : f32
    %2 = math.powf %1, %init0 : f32
    linalg.yield %2 : f32
  } -> tensor<$m x $n x f32>
  return %y : tensor<$m x $n x f32>
}

// -----

// Positions, booleans, and two results of different widths.
// SIZES: m=131 n=517
func.func @main(%mask: tensor<$m x $n x i1>, %flags: tensor<$m x $n x i1>, %init: tensor<$m x $n x i64>)
    -> (tensor<$m x $n x i1>, tensor<$m x $n x i64>) {
  %y0, %y1 = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (m, n)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%mask : tensor<$m x $n x i1>)
      outs(%flags, %init : tensor<$m x $n x i1>, tensor<$m x $n x i64>) {
  ^bb0(%mask0: i1, %flags0: i1, %init0: i64):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %0 = arith.cmpi ule, %j, %i : index
    %1 = arith.xori %0, %mask0 : i1
    %2 = arith.index_cast %j : index to i64
    %3 = arith.select %1, %2, %init0 : i64
    linalg.yield %1, %3 : i1, i64
  } -> (tensor<$m x $n x i1>, tensor<$m x $n x i64>)
  return %y0, %y1 : tensor<$m x $n x i1>, tensor<$m x $n x i64>
}

// -----

// Each rounding to 16 bits is kept.
// SIZES: n=1003
func.func @main(%x: tensor<$n x f16>, %init: tensor<$n x f16>)
    -> tensor<$n x f16> {
  %y = linalg.generic {
      indexing_maps = [affine_map<(n) -> (n)>,
                       affine_map<(n) -> (n)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<$n x f16>)
      outs(%init : tensor<$n x f16>) {
  ^bb0(%x0: f16, %init0: f16):
    %third = arith.constant 0.333 : f16
    %0 = arith.mulf %x0, %third : f16
    %1 = arith.extf %0 : f16 to f32
    %2 = arith.truncf %1 : f32 to bf16
    %3 = arith.mulf %2, %2 : bf16
    %4 = arith.extf %3 : bf16 to f32
    %5 = arith.truncf %4 : f32 to f16
    %6 = arith.addf %5, %init0 : f16
    linalg.yield %6 : f16
  } -> tensor<$n x f16>
  return %y : tensor<$n x f16>
}

// -----

// A transposition, of unsigned bytes.
// SIZES: l=2 m=1 n=3
// SIZES: l=67 m=5 n=301
func.func @main(%x: tensor<$l x $m x $n x ui8>, %init: tensor<$n x $m x $l x ui8>)
    -> tensor<$n x $m x $l x ui8> {
  %y = linalg.transpose ins(%x : tensor<$l x $m x $n x ui8>)
      outs(%init : tensor<$n x $m x $l x ui8>) permutation = [2, 1, 0]
  return %y : tensor<$n x $m x $l x ui8>
}

// -----

// A transposition of floats.
// SIZES: m=5 n=3
// SIZES: m=203 n=517
func.func @main(%x: tensor<$m x $n x f32>, %init: tensor<$n x $m x f32>)
    -> tensor<$n x $m x f32> {
  %y = linalg.transpose ins(%x : tensor<$m x $n x f32>)
      outs(%init : tensor<$n x $m x f32>) permutation = [1, 0]
  return %y : tensor<$n x $m x f32>
}

// -----

// Complex numbers.
// SIZES: m=9 n=13
func.func @main(%x: tensor<$m x $n x complex<f32>>, %z: tensor<$m x $n x complex<f32>>, %init: tensor<$m x $n x complex<f32>>)
    -> tensor<$m x $n x complex<f32>> {
  %y = linalg.mul ins(%x, %z : tensor<$m x $n x complex<f32>>, tensor<$m x $n x complex<f32>>)
      outs(%init : tensor<$m x $n x complex<f32>>) -> tensor<$m x $n x complex<f32>>
  return %y : tensor<$m x $n x complex<f32>>
}

// -----

// A strided copy, a fill and a broadcast, into slices.
// SIZES: m=40 n=50
func.func @main(%x: tensor<$m x $n x f64>, %init: tensor<$m x $n x f64>)
    -> (tensor<$m x $n x f64>, tensor<11x13xf64>) {
  %seven = arith.constant 7.0 : f64
  %part = tensor.extract_slice %x[1, 2] [11, 13] [2, 3] : tensor<$m x $n x f64> to tensor<11x13xf64>
  %0 = tensor.insert_slice %part into %init[3, 1] [11, 13] [3, 2] : tensor<11x13xf64> into tensor<$m x $n x f64>
  %hole = tensor.extract_slice %0[5, 7] [4, 19] [1, 1] : tensor<$m x $n x f64> to tensor<4x19xf64>
  %filled = linalg.fill ins(%seven : f64) outs(%hole : tensor<4x19xf64>) -> tensor<4x19xf64>
  %1 = tensor.insert_slice %filled into %0[5, 7] [4, 19] [1, 1] : tensor<4x19xf64> into tensor<$m x $n x f64>
  %column = tensor.extract_slice %x[0, 4] [11, 1] [1, 1] : tensor<$m x $n x f64> to tensor<11xf64>
  %2 = linalg.broadcast ins(%column : tensor<11xf64>) outs(%part : tensor<11x13xf64>) dimensions = [1]
  return %1, %2 : tensor<$m x $n x f64>, tensor<11x13xf64>
}

// -----

// Scalar loops: a gather.
// SIZES: m=1 n=40001
// SIZES: m=301 n=203
func.func @main(%x: tensor<$m x $n x i32>, %init: tensor<$m x $n x f32>, %table: tensor<8 x f32>)
    -> tensor<$m x $n x f32> {
  %y = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (m, n)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<$m x $n x i32>)
      outs(%init : tensor<$m x $n x f32>) {
  ^bb0(%x0: i32, %init0: f32):
    %low = arith.constant 7 : i32
    %0 = arith.andi %x0, %low : i32
    %i = arith.index_cast %0 : i32 to index
    %1 = tensor.extract %table[%i] : tensor<8 x f32>
    linalg.yield %1 : f32
  } -> tensor<$m x $n x f32>
  return %y : tensor<$m x $n x f32>
}

// -----

// Scalar loops: a convolution.
// SIZES: m=0 n=70 i=2 j=72
// SIZES: m=150 n=70 i=152 j=72
func.func @main(%x: tensor<$i x $j x f32>, %filter: tensor<3 x 3 x f32>, %init: tensor<$m x $n x f32>)
    -> tensor<$m x $n x f32> {
  %y = linalg.conv_2d ins(%x, %filter : tensor<$i x $j x f32>, tensor<3 x 3 x f32>)
      outs(%init : tensor<$m x $n x f32>) -> tensor<$m x $n x f32>
  return %y : tensor<$m x $n x f32>
}

// -----

// Work on a batch of transposed matrices, with a broadcast and a position.
// SIZES: l=2 m=0 n=9
// SIZES: l=3 m=131 n=77
func.func @main(%x: tensor<$l x $n x $m x i32>, %bias: tensor<$n x i32>, %init: tensor<$l x $m x $n x f64>)
    -> tensor<$l x $m x $n x f64> {
  %y = linalg.generic {
      indexing_maps = [affine_map<(l, m, n) -> (l, n, m)>,
                       affine_map<(l, m, n) -> (n)>,
                       affine_map<(l, m, n) -> (l, m, n)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x, %bias : tensor<$l x $n x $m x i32>, tensor<$n x i32>)
      outs(%init : tensor<$l x $m x $n x f64>) {
  ^bb0(%x0: i32, %bias0: i32, %init0: f64):
    %i = linalg.index 1 : index
    %row = arith.index_cast %i : index to i32
    %0 = arith.muli %x0, %row : i32
    %1 = arith.addi %0, %bias0 : i32
    %2 = arith.sitofp %1 : i32 to f64
    linalg.yield %2 : f64
  } -> tensor<$l x $m x $n x f64>
  return %y : tensor<$l x $m x $n x f64>
}

// -----

// Rank 0, and functions that are left to libm.
// SIZES: n=21
func.func @main(%x: tensor<f32>, %z: tensor<$n x f32>) -> (tensor<f32>, tensor<$n x f32>) {
  %0 = arith.negf %x : tensor<f32>
  %1 = math.cbrt %z : tensor<$n x f32>
  %2 = math.sin %1 : tensor<$n x f32>
  %3 = math.atan2 %2, %z : tensor<$n x f32>
  %4 = math.erfc %3 : tensor<$n x f32>
  %5 = math.asinh %4 : tensor<$n x f32>
  return %0, %5 : tensor<f32>, tensor<$n x f32>
}
