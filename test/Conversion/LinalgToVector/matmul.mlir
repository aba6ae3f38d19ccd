// RUN: %python -B %S/Inputs/compare.py %s %t

// Sizes on both sides of a tile and of a block.
// SIZES: m=0 n=3 k=2
// SIZES: m=2 n=3 k=0
// SIZES: m=1 n=1 k=1
// SIZES: m=1 n=700 k=300
// SIZES: m=24 n=48 k=256
// SIZES: m=67 n=531 k=301
// THREADS
func.func @main(%a: tensor<$m x $k x f32>, %b: tensor<$k x $n x f32>, %c: tensor<$m x $n x f32>)
    -> tensor<$m x $n x f32> {
  %y = linalg.matmul ins(%a, %b : tensor<$m x $k x f32>, tensor<$k x $n x f32>)
      outs(%c : tensor<$m x $n x f32>) -> tensor<$m x $n x f32>
  return %y : tensor<$m x $n x f32>
}

// -----

// Batches, in f64, and narrower than a tile.
// SIZES: l=3 m=50 n=140 k=40
// SIZES: l=101 m=5 n=3 k=7
func.func @main(%a: tensor<$l x $m x $k x f64>, %b: tensor<$l x $k x $n x f64>, %c: tensor<$l x $m x $n x f64>)
    -> tensor<$l x $m x $n x f64> {
  %y = linalg.batch_matmul ins(%a, %b : tensor<$l x $m x $k x f64>, tensor<$l x $k x $n x f64>)
      outs(%c : tensor<$l x $m x $n x f64>) -> tensor<$l x $m x $n x f64>
  return %y : tensor<$l x $m x $n x f64>
}

// -----

// Both operands transposed, and widened integers.
// SIZES: m=45 n=71 k=263
func.func @main(%a: tensor<$k x $m x i8>, %b: tensor<$n x $k x i8>, %c: tensor<$m x $n x i32>)
    -> tensor<$m x $n x i32> {
  %y = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (k, m)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<$k x $m x i8>, tensor<$n x $k x i8>)
      outs(%c : tensor<$m x $n x i32>) -> tensor<$m x $n x i32>
  return %y : tensor<$m x $n x i32>
}

// -----

// f16 accumulates in f32 only if the result is f32.
// SIZES: m=13 n=35 k=300
func.func @main(%a: tensor<$m x $k x f16>, %b: tensor<$k x $n x f16>, %c: tensor<$m x $n x f32>)
    -> tensor<$m x $n x f32> {
  %y = linalg.matmul ins(%a, %b : tensor<$m x $k x f16>, tensor<$k x $n x f16>)
      outs(%c : tensor<$m x $n x f32>) -> tensor<$m x $n x f32>
  return %y : tensor<$m x $n x f32>
}

// -----

// Otherwise it rounds at every step.
// SIZES: m=13 n=35 k=3000
func.func @main(%a: tensor<$m x $k x f16>, %b: tensor<$k x $n x f16>, %c: tensor<$m x $n x f16>)
    -> tensor<$m x $n x f16> {
  %y = linalg.matmul ins(%a, %b : tensor<$m x $k x f16>, tensor<$k x $n x f16>)
      outs(%c : tensor<$m x $n x f16>) -> tensor<$m x $n x f16>
  return %y : tensor<$m x $n x f16>
}

// -----

// A transposed result, a scaled operand, and rows in two dimensions.
// SIZES: l=3 m=29 n=17 k=40
func.func @main(%a: tensor<$l x $m x $k x f32>, %b: tensor<$k x $n x f32>, %scale: tensor<$n x f32>, %c: tensor<$n x $m x $l x f32>)
    -> tensor<$n x $m x $l x f32> {
  %y = linalg.generic {
      indexing_maps = [affine_map<(l, m, n, k) -> (l, m, k)>,
                       affine_map<(l, m, n, k) -> (k, n)>,
                       affine_map<(l, m, n, k) -> (n)>,
                       affine_map<(l, m, n, k) -> (n, m, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%a, %b, %scale : tensor<$l x $m x $k x f32>, tensor<$k x $n x f32>, tensor<$n x f32>)
      outs(%c : tensor<$n x $m x $l x f32>) {
  ^bb0(%a0: f32, %b0: f32, %scale0: f32, %c0: f32):
    %0 = arith.mulf %b0, %scale0 : f32
    %1 = arith.mulf %a0, %0 : f32
    %2 = arith.addf %c0, %1 : f32
    linalg.yield %2 : f32
  } -> tensor<$n x $m x $l x f32>
  return %y : tensor<$n x $m x $l x f32>
}

// -----

// A matrix times a vector.
// SIZES: m=203 k=517
func.func @main(%a: tensor<$m x $k x f32>, %b: tensor<$k x f32>, %c: tensor<$m x f32>)
    -> tensor<$m x f32> {
  %y = linalg.matvec ins(%a, %b : tensor<$m x $k x f32>, tensor<$k x f32>)
      outs(%c : tensor<$m x f32>) -> tensor<$m x f32>
  return %y : tensor<$m x f32>
}

// -----

// A vector times a matrix.
// SIZES: n=203 k=1517
func.func @main(%a: tensor<$k x f32>, %b: tensor<$k x $n x f32>, %c: tensor<$n x f32>)
    -> tensor<$n x f32> {
  %y = linalg.vecmat ins(%a, %b : tensor<$k x f32>, tensor<$k x $n x f32>)
      outs(%c : tensor<$n x f32>) -> tensor<$n x f32>
  return %y : tensor<$n x f32>
}
