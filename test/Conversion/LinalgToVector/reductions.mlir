// RUN: %python -B %S/Inputs/compare.py %s %t

// Along the last dimension.
// SIZES: m=3 n=0
// SIZES: m=9001 n=5
// SIZES: m=3 n=100003
// THREADS
func.func @main(%x: tensor<$m x $n x f32>, %init: tensor<$m x f32>)
    -> tensor<$m x f32> {
  %y = linalg.reduce { arith.addf } ins(%x : tensor<$m x $n x f32>)
      outs(%init : tensor<$m x f32>) dimensions = [1]
  return %y : tensor<$m x f32>
}

// -----

// Along the first.
// SIZES: m=0 n=3
// SIZES: m=19 n=4099
// SIZES: m=50021 n=13
// THREADS
func.func @main(%x: tensor<$m x $n x f32>, %init: tensor<$n x f32>)
    -> tensor<$n x f32> {
  %y = linalg.reduce { arith.addf } ins(%x : tensor<$m x $n x f32>)
      outs(%init : tensor<$n x f32>) dimensions = [0]
  return %y : tensor<$n x f32>
}

// -----

// Along all.
// SIZES: m=1 n=1
// SIZES: m=301 n=517
// THREADS
func.func @main(%x: tensor<$m x $n x f64>, %init: tensor<f64>)
    -> tensor<f64> {
  %y = linalg.reduce { arith.addf } ins(%x : tensor<$m x $n x f64>)
      outs(%init : tensor<f64>) dimensions = [0, 1]
  return %y : tensor<f64>
}

// -----

// Around a dimension that stays.
// SIZES: l=1301 m=3 n=77
func.func @main(%x: tensor<$l x $m x $n x i32>, %init: tensor<$m x i32>)
    -> tensor<$m x i32> {
  %y = linalg.reduce { arith.addi } ins(%x : tensor<$l x $m x $n x i32>)
      outs(%init : tensor<$m x i32>) dimensions = [0, 2]
  return %y : tensor<$m x i32>
}

// -----

// Between two that stay.
// SIZES: l=3 m=5003 n=21
func.func @main(%x: tensor<$l x $m x $n x i8>, %init: tensor<$l x $n x i8>)
    -> tensor<$l x $n x i8> {
  %y = linalg.reduce { arith.xori } ins(%x : tensor<$l x $m x $n x i8>)
      outs(%init : tensor<$l x $n x i8>) dimensions = [1]
  return %y : tensor<$l x $n x i8>
}

// -----

// Rows too short for lanes.
// SIZES: m=1001 n=3
func.func @main(%x: tensor<$m x $n x f32>, %init: tensor<$m x f32>)
    -> tensor<$m x f32> {
  %y = linalg.reduce { arith.minimumf } ins(%x : tensor<$m x $n x f32>)
      outs(%init : tensor<$m x f32>) dimensions = [1]
  return %y : tensor<$m x f32>
}

// -----

// A maximum in f16.
// SIZES: m=2000 n=11
func.func @main(%x: tensor<$m x $n x f16>, %init: tensor<$m x f16>)
    -> tensor<$m x f16> {
  %y = linalg.reduce { arith.maxnumf } ins(%x : tensor<$m x $n x f16>)
      outs(%init : tensor<$m x f16>) dimensions = [1]
  return %y : tensor<$m x f16>
}

// -----

// Booleans.
// SIZES: m=200 n=21
func.func @main(%x: tensor<$m x $n x i1>, %init: tensor<$m x i1>)
    -> tensor<$m x i1> {
  %y = linalg.reduce { arith.ori } ins(%x : tensor<$m x $n x i1>)
      outs(%init : tensor<$m x i1>) dimensions = [1]
  return %y : tensor<$m x i1>
}

// -----

// A sum in f16 rounds at every step, in order.
// SIZES: m=11 n=9001
func.func @main(%x: tensor<$m x $n x f16>, %init: tensor<$m x f16>)
    -> tensor<$m x f16> {
  %y = linalg.reduce { arith.addf } ins(%x : tensor<$m x $n x f16>)
      outs(%init : tensor<$m x f16>) dimensions = [1]
  return %y : tensor<$m x f16>
}

// -----

// Complex numbers.
// SIZES: m=37 n=11
func.func @main(%x: tensor<$m x $n x complex<f32>>, %init: tensor<$n x complex<f32>>)
    -> tensor<$n x complex<f32>> {
  %y = linalg.reduce { complex.add } ins(%x : tensor<$m x $n x complex<f32>>)
      outs(%init : tensor<$n x complex<f32>>) dimensions = [0]
  return %y : tensor<$n x complex<f32>>
}

// -----

// Two results, from computed terms.
// SIZES: m=5 n=40003
func.func @main(%x: tensor<$m x $n x f32>, %mean: tensor<$m x f32>, %sum: tensor<$m x f64>, %low: tensor<$m x f32>)
    -> (tensor<$m x f64>, tensor<$m x f32>) {
  %y0, %y1 = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (m)>,
                       affine_map<(m, n) -> (m)>,
                       affine_map<(m, n) -> (m)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %mean : tensor<$m x $n x f32>, tensor<$m x f32>)
      outs(%sum, %low : tensor<$m x f64>, tensor<$m x f32>) {
  ^bb0(%x0: f32, %mean0: f32, %sum0: f64, %low0: f32):
    %0 = arith.subf %x0, %mean0 : f32
    %1 = arith.mulf %0, %0 : f32
    %2 = arith.extf %1 : f32 to f64
    %3 = arith.addf %2, %sum0 : f64
    %4 = arith.minimumf %low0, %0 : f32
    linalg.yield %3, %4 : f64, f32
  } -> (tensor<$m x f64>, tensor<$m x f32>)
  return %y0, %y1 : tensor<$m x f64>, tensor<$m x f32>
}

// -----

// An argmax, where the first of equals wins.
// SIZES: m=1 n=77
// SIZES: m=403 n=211
func.func @main(%x: tensor<$m x $n x f32>, %best: tensor<$m x f32>, %where: tensor<$m x i32>)
    -> (tensor<$m x f32>, tensor<$m x i32>) {
  %y0, %y1 = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (m)>,
                       affine_map<(m, n) -> (m)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<$m x $n x f32>)
      outs(%best, %where : tensor<$m x f32>, tensor<$m x i32>) {
  ^bb0(%x0: f32, %best0: f32, %where0: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpf ogt, %x0, %best0 : f32
    %0 = arith.select %wins, %x0, %best0 : f32
    %1 = arith.select %wins, %here, %where0 : i32
    linalg.yield %0, %1 : f32, i32
  } -> (tensor<$m x f32>, tensor<$m x i32>)
  return %y0, %y1 : tensor<$m x f32>, tensor<$m x i32>
}

// -----

// A body that depends on the order of two dimensions.
// SIZES: l=19 m=23 n=31
func.func @main(%x: tensor<$n x $m x $l x i32>, %hash: tensor<$m x i32>)
    -> tensor<$m x i32> {
  %y = linalg.generic {
      indexing_maps = [affine_map<(l, m, n) -> (n, m, l)>,
                       affine_map<(l, m, n) -> (m)>],
      iterator_types = ["reduction", "parallel", "reduction"]}
      ins(%x : tensor<$n x $m x $l x i32>)
      outs(%hash : tensor<$m x i32>) {
  ^bb0(%x0: i32, %hash0: i32):
    %prime = arith.constant 31 : i32
    %0 = arith.muli %hash0, %prime : i32
    %1 = arith.addi %0, %x0 : i32
    linalg.yield %1 : i32
  } -> tensor<$m x i32>
  return %y : tensor<$m x i32>
}
