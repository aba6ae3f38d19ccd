// RUN: tk-opt %s --convert-upstream-to-tk \
// RUN:   | FileCheck %s --implicit-check-not=sparse_tensor --implicit-check-not='= linalg.matmul'
// RUN: %{cases} %s tk-run

// CHECK: func.func @csr(%arg0: tensor<?xi32>, %arg1: tensor<?xi32>, %arg2: tensor<?xf32>, %arg3: tensor<3x?xf32>,

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32, crdWidth = 32}>
#CSC = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed), posWidth = 8, crdWidth = 8}>
#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
#SOA = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton(soa))}>

// The matrix is [[1, 0, 2], [0, 3, 0]] throughout.

// CASE: csr | dense<[0, 2, 3]> : tensor<3xi32> | dense<[0, 2, 1]> : tensor<3xi32> | dense<[1, 2, 3]> : tensor<3xf32> | dense<[[1], [10], [100]]> : tensor<3x1xf32> | dense<[[0.5], [7]]> : tensor<2x1xf32>
// GIVES: dense<[[201.5], [37.0]]> : tensor<2x1xf32>

// The components may be longer than what is in use, but not shorter.
// CASE: csr | dense<[0, 2, 3, 9]> : tensor<4xi32> | dense<[0, 2, 1, 9]> : tensor<4xi32> | dense<[1, 2, 3, 9, 9]> : tensor<5xf32> | dense<[[1], [10], [100]]> : tensor<3x1xf32> | dense<0> : tensor<2x1xf32>
// GIVES: dense<[[201.0], [30.0]]> : tensor<2x1xf32>
// CASE: csr | dense<[0, 2, 3]> : tensor<3xi32> | dense<[0, 2, 1]> : tensor<3xi32> | dense<1> : tensor<2xf32> | dense<1> : tensor<3x1xf32> | dense<0> : tensor<2x1xf32>
// FAILS: the sparse operand needs 3 values, but has 2
// CASE: csr | dense<[0, 2]> : tensor<2xi32> | dense<[0, 2, 1]> : tensor<3xi32> | dense<1> : tensor<3xf32> | dense<1> : tensor<3x1xf32> | dense<0> : tensor<2x1xf32>
// FAILS: the sparse operand needs 3 positions, but has 2
// CASE: csr | dense<[0, 2, 3]> : tensor<3xi32> | dense<[0, 2, 1]> : tensor<3xi32> | dense<1> : tensor<3xf32> | dense<1> : tensor<3x1xf32> | dense<0> : tensor<2x2xf32>
// FAILS: has size 2 in dimension 1, but expected 1
func.func @csr(%a: tensor<2x3xf32, #CSR>, %b: tensor<3x?xf32>, %c: tensor<2x?xf32>) -> tensor<2x?xf32> {
  %d = linalg.matmul ins(%a, %b : tensor<2x3xf32, #CSR>, tensor<3x?xf32>)
                     outs(%c : tensor<2x?xf32>) -> tensor<2x?xf32>
  return %d : tensor<2x?xf32>
}

// CASE: coo | dense<[0, 3]> : tensor<2xindex> | dense<[[0, 0], [0, 2], [1, 1]]> : tensor<3x2xindex> | dense<[1, 2, 3]> : tensor<3xi8> | dense<[[1], [10], [100]]> : tensor<3x1xi8>
// GIVES: dense<[[201], [30]]> : tensor<2x1xi32>
func.func @coo(%a: tensor<2x3xi8, #COO>, %b: tensor<3x1xi8>) -> tensor<2x1xi32> {
  %zeros = arith.constant dense<0> : tensor<2x1xi32>
  %d = linalg.matmul ins(%a, %b : tensor<2x3xi8, #COO>, tensor<3x1xi8>)
                     outs(%zeros : tensor<2x1xi32>) -> tensor<2x1xi32>
  return %d : tensor<2x1xi32>
}

// As upstream's --sparse-assembler leaves it: assembled, and passed to a call.
// CASE: on_the_right
// GIVES: dense<[[2.0, 31.0, 3.0]]> : tensor<1x3xf64>
func.func private @multiply(%b: tensor<1x2xf64>, %a: tensor<2x3xf64, #SOA>) -> tensor<1x3xf64> {
  %ones = arith.constant dense<1.0> : tensor<1x3xf64>
  %d = linalg.matmul ins(%b, %a : tensor<1x2xf64>, tensor<2x3xf64, #SOA>)
                     outs(%ones : tensor<1x3xf64>) -> tensor<1x3xf64>
  return %d : tensor<1x3xf64>
}
func.func @on_the_right() -> tensor<1x3xf64> {
  %positions = arith.constant dense<[0, 3]> : tensor<2xindex>
  %rows = arith.constant dense<[0, 0, 1]> : tensor<3xindex>
  %columns = arith.constant dense<[0, 2, 1]> : tensor<3xindex>
  %values = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %a = sparse_tensor.assemble (%positions, %rows, %columns), %values
    : (tensor<2xindex>, tensor<3xindex>, tensor<3xindex>), tensor<3xf64> to tensor<2x3xf64, #SOA>
  %b = arith.constant dense<[[1.0, 10.0]]> : tensor<1x2xf64>
  %d = call @multiply(%b, %a) : (tensor<1x2xf64>, tensor<2x3xf64, #SOA>) -> tensor<1x3xf64>
  return %d : tensor<1x3xf64>
}

// A transpose is no adjoint. Both factors are multiplied by i.
// CASE: transposed
// GIVES: dense<[[(-201.0, 0.0)], [(-30.0, 0.0)]]> : tensor<2x1xcomplex<f32>>
!c = complex<f32>
func.func @transposed() -> tensor<2x1x!c> {
  %positions = arith.constant dense<[0, 1, 2, 3]> : tensor<4xi8>
  %rows = arith.constant dense<[0, 1, 0]> : tensor<3xi8>
  %values = arith.constant dense<[(0.0, 1.0), (0.0, 3.0), (0.0, 2.0)]> : tensor<3x!c>
  %a = sparse_tensor.assemble (%positions, %rows), %values
    : (tensor<4xi8>, tensor<3xi8>), tensor<3x!c> to tensor<2x3x!c, #CSC>
  %b = arith.constant dense<[[(0.0, 1.0), (0.0, 10.0), (0.0, 100.0)]]> : tensor<1x3x!c>
  %zeros = arith.constant dense<(0.0, 0.0)> : tensor<2x1x!c>
  %d = linalg.matmul
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                     affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %b : tensor<2x3x!c, #CSC>, tensor<1x3x!c>) outs(%zeros : tensor<2x1x!c>) -> tensor<2x1x!c>
  return %d : tensor<2x1x!c>
}
