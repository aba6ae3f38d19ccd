// What shows only at run time fails with the same words on every target.

// DEFINE: %{fail} = not %{run} %s
// DEFINE: %{with} = 2>&1 | FileCheck %s --check-prefix

// RUN: %{fail} --entry=scan --input='2 : i32' %{with}=AXIS-HIGH
// AXIS-HIGH: error: scan: axis 2 is out of range; expected one in [-2, 2)
// RUN: %{fail} --entry=scan --input='-3 : i32' %{with}=AXIS-LOW
// AXIS-LOW: error: scan: axis -3 is out of range
func.func @scan(%axis: i32) -> tensor<2x0xi32> {
  %x = tensor.empty() : tensor<2x0xi32>
  %y = tk.scan add %x axis(%axis : i32) : tensor<2x0xi32>
  return %y : tensor<2x0xi32>
}

// RUN: %{fail} --entry=scatter --input='dense<0.0> : tensor<3xf32>' \
// RUN:   --input='dense<[[0], [3]]> : tensor<2x1xi64>' %{with}=PAST-THE-END
// PAST-THE-END: error: scatter_nd: indices[1] = [3] is out of bounds for shape [3]
// RUN: %{fail} --entry=scatter --input='dense<0.0> : tensor<3xf32>' \
// RUN:   --input='dense<[[-1], [9]]> : tensor<2x1xi64>' %{with}=NEGATIVE
// NEGATIVE: error: scatter_nd: indices[0] = [-1] is out of bounds for shape [3]
func.func @scatter(%dest: tensor<3xf32> {tk.donated}, %indices: tensor<2x1xi64>) -> tensor<3xf32> {
  %updates = arith.constant dense<1.0> : tensor<2xf32>
  %y = tk.scatter_nd add %dest, %indices, %updates
    : (tensor<3xf32>, tensor<2x1xi64>, tensor<2xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// The index is in range as a flat offset, and there is nothing to write.
// RUN: %{fail} --entry=component %{with}=COMPONENT
// COMPONENT: error: scatter_nd: indices[0, 1] = [2, -5] is out of bounds for shape [3, 4, 0]
func.func @component() -> tensor<3x4x0xi8> {
  %dest = tensor.empty() : tensor<3x4x0xi8>
  %indices = arith.constant dense<[[[-3, -4], [2, -5]]]> : tensor<1x2x2xi32>
  %updates = tensor.empty() : tensor<1x2x0xi8>
  %y = tk.scatter_nd assign %dest, %indices, %updates wrap_negative
    : (tensor<3x4x0xi8>, tensor<1x2x2xi32>, tensor<1x2x0xi8>) -> tensor<3x4x0xi8>
  return %y : tensor<3x4x0xi8>
}

// However the work is divided, the first bad index is the one reported.
// RUN: %{fail} --entry=first_of_many %{with}=FIRST
// FIRST: error: scatter_nd: indices[70001] = [70001] is out of bounds for shape [70001]
func.func @first_of_many() -> tensor<70001xi32> {
  %dest = arith.constant dense<0> : tensor<70001xi32>
  %updates = arith.constant dense<1> : tensor<1000000xi32>
  %indices = tensor.generate {
  ^bb0(%i: index, %j: index):
    tensor.yield %i : index
  } : tensor<1000000x1xindex>
  %y = tk.scatter_nd add %dest, %indices, %updates
    : (tensor<70001xi32>, tensor<1000000x1xindex>, tensor<1000000xi32>) -> tensor<70001xi32>
  return %y : tensor<70001xi32>
}

// RUN: %{fail} --entry=scatter_sizes --input='dense<0> : tensor<3xi32>' \
// RUN:   --input='dense<1> : tensor<5xi32>' %{with}=UPDATES
// UPDATES: error: scatter_nd: updates must have shape [2], but has [5]
func.func @scatter_sizes(%dest: tensor<?xi32>, %updates: tensor<?xi32>) -> tensor<?xi32> {
  %indices = arith.constant dense<0> : tensor<2x1xi32>
  %y = tk.scatter_nd add %dest, %indices, %updates out_of_bounds(skip)
    : (tensor<?xi32>, tensor<2x1xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}

// RUN: %{fail} --entry=coo --input='dense<[[0, 2], [2, 0]]> : tensor<2x2xi64>' %{with}=ROW
// ROW: error: sparse_matmul: entry 1 at [2, 0] is out of bounds for shape [2, 3]
// RUN: %{fail} --entry=coo --input='dense<[[1, -1], [0, 3]]> : tensor<2x2xi64>' %{with}=COLUMN
// COLUMN: error: sparse_matmul: entry 0 at [1, -1] is out of bounds for shape [2, 3]
// RUN: %{fail} --entry=coo --input='dense<0> : tensor<2x3xi64>' %{with}=PAIRS
// PAIRS: error: sparse_matmul: indices must have shape [2, 2], but has [2, 3]
func.func @coo(%indices: tensor<2x?xi64>) -> tensor<3x4xf32> {
  %values = arith.constant dense<1.0> : tensor<2xf32>
  %b = arith.constant dense<1.0> : tensor<2x4xf32>
  %c = tk.sparse_matmul coo(%indices, %values) shape[2, 3], %b adjoint_a
    : (tensor<2x?xi64>, tensor<2xf32>, tensor<2x4xf32>) -> tensor<3x4xf32>
  return %c : tensor<3x4xf32>
}

// RUN: %{fail} --entry=csr --input='dense<[1, 1, 2]> : tensor<3xi32>' %{with}=START
// START: error: sparse_matmul: offsets must start at 0, but offsets[0] = 1
// RUN: %{fail} --entry=csr --input='dense<[0, 2000000000, 2]> : tensor<3xi32>' %{with}=DECREASE
// DECREASE: error: sparse_matmul: offsets must not decrease, but offsets[2] = 2 follows 2000000000
// RUN: %{fail} --entry=csr --input='dense<[0, 1, 1]> : tensor<3xi32>' %{with}=END
// END: error: sparse_matmul: offsets must end at the number of entries, 2, but offsets[2] = 1
// RUN: %{fail} --entry=csr --input='dense<[0, 1, 2]> : tensor<3xi32>' %{with}=CSR-COLUMN
// CSR-COLUMN: error: sparse_matmul: columns[1] = 3 is out of bounds for shape [2, 3]
// RUN: %{fail} --entry=csr --input='dense<[0, 2]> : tensor<2xi32>' %{with}=OFFSETS
// OFFSETS: error: sparse_matmul: offsets must have shape [3], but has [2]
func.func @csr(%offsets: tensor<?xi32>) -> tensor<2x4xf32> {
  %columns = arith.constant dense<[0, 3]> : tensor<2xi32>
  %values = arith.constant dense<1.0> : tensor<2xf32>
  %b = arith.constant dense<1.0> : tensor<3x4xf32>
  %c = tk.sparse_matmul csr(%offsets, %columns, %values) shape[2, 3], %b
    : (tensor<?xi32>, tensor<2xi32>, tensor<2xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %c : tensor<2x4xf32>
}

// RUN: %{fail} --entry=shape --input='-1 : index' --input='3 : index' %{with}=SHAPE
// SHAPE: error: sparse_matmul: shape [-1, 3] has a negative size
// RUN: %{fail} --entry=shape --input='2 : index' --input='5 : index' %{with}=INNER
// INNER: error: sparse_matmul: cannot multiply op(A) of shape [2, 5] by op(B) of shape [3, 4]
func.func @shape(%m: index, %k: index) -> tensor<?x4xi32> {
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %b = arith.constant dense<1> : tensor<3x4xi32>
  %c = tk.sparse_matmul coo(%zeros, %zeros, %zeros) shape[%m, %k], %b out_of_bounds(skip)
    : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<3x4xi32>) -> tensor<?x4xi32>
  return %c : tensor<?x4xi32>
}

// A message gives a computed index as the op sees it.
// RUN: %{fail} --entry=stacked --input='dense<[[1], [2], [0]]> : tensor<3x1xi32>' %{with}=STACKED
// STACKED: error: scatter_nd: indices[1] = [2, 4] is out of bounds for shape [3, 3]
func.func @stacked(%rows: tensor<3x1xi32>) -> tensor<3x3xf32> {
  %dest = arith.constant dense<0.0> : tensor<3x3xf32>
  %updates = arith.constant dense<1.0> : tensor<3xf32>
  %columns = arith.addi %rows, %rows : tensor<3x1xi32>
  %at = tensor.concat dim(1) %rows, %columns : (tensor<3x1xi32>, tensor<3x1xi32>) -> tensor<3x2xi32>
  %y = tk.scatter_nd add %dest, %at, %updates
    : (tensor<3x3xf32>, tensor<3x2xi32>, tensor<3xf32>) -> tensor<3x3xf32>
  return %y : tensor<3x3xf32>
}
