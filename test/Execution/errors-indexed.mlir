// Gathers, segments and heads fail with the same words on every target, and
// name the same fault where there are several.

// RUN: %python %S/Inputs/run_cases.py %s %{run}

!list = tensor<?xi32>
!matrix = tensor<?x?xf32>
!heads = tensor<?x?x?xf32>

// CASE: gather | dense<1.0> : tensor<2x3xf32> | dense<[[[0], [-3]], [[-4], [3]]]> : tensor<2x2x1xi64>
// FAILS: gather_nd: indices[1, 0] = [-4] is out of bounds for shape [2, 3] on axis 1
// CASE: gather | dense<1.0> : tensor<2x3xf32> | dense<0> : tensor<1x2x1xi64>
// FAILS: gather_nd: indices must have shape [2, 2, 1], but has [1, 2, 1]
// CASE: gather | dense<1.0> : tensor<2x3xf32> | dense<0> : tensor<2x5x1xi64>
// FAILS: gather_nd: the result type must have shape [2, 5], but has [2, 2]
func.func @gather(%x: !matrix, %i: tensor<?x?x1xi64>) -> tensor<?x2xf32> {
  %y = tk.gather_nd %x, %i axis(1) batch_dims(1) wrap_negative
    : (!matrix, tensor<?x?x1xi64>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// With nothing to read, the indices and the ids are checked all the same.
// CASE: empty_slices | dense<[3, 4]> : tensor<2xi32>
// FAILS: gather_nd: indices[1] = [4] is out of bounds for shape [4, 0]
// CASE: empty_slices | dense<[3, 0]> : tensor<2xi32>
// FAILS: segment_softmax: ids[0] = 3 is out of bounds for 3 segments
func.func @empty_slices(%ids: tensor<2xi32>) -> tensor<2x0xf32> {
  %x = tensor.empty() : tensor<4x0xf32>
  %i = tensor.expand_shape %ids [[0, 1]] output_shape [2, 1] : tensor<2xi32> into tensor<2x1xi32>
  %rows = tk.gather_nd %x, %i : (tensor<4x0xf32>, tensor<2x1xi32>) -> tensor<2x0xf32>
  %y = tk.segment_softmax ids(%ids) count(3), %rows : (tensor<2xi32>, tensor<2x0xf32>) -> tensor<2x0xf32>
  return %y : tensor<2x0xf32>
}

// CASE: ids | dense<[0, 1]> : tensor<2xi32> | -1 : index
// FAILS: segment_softmax: the count must be in [0, 2^63 - 1), but is -1
// CASE: ids | dense<0> : tensor<3xi32> | 1 : index
// FAILS: segment_softmax: ids must have shape [2], but has [3]
func.func @ids(%ids: !list, %n: index) -> tensor<2xf32> {
  %x = arith.constant dense<1.0> : tensor<2xf32>
  %y = tk.segment_softmax ids(%ids) count(%n), %x out_of_bounds(skip) : (!list, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CASE: offsets | dense<> : tensor<0xi32>
// FAILS: segment_softmax: offsets must not be empty
// CASE: offsets | dense<[0, 9, 1, 0, 3]> : tensor<5xi32>
// FAILS: segment_softmax: offsets must not decrease, but offsets[2] = 1 follows 9
func.func @offsets(%offsets: !list) -> tensor<2xf32> {
  %x = arith.constant dense<1.0> : tensor<2xf32>
  %y = tk.segment_softmax offsets(%offsets), %x : (!list, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CASE: sampled | dense<[0, 1, 1]> : tensor<3xi32> | dense<1.0> : tensor<2x4xf32>
// FAILS: sampled_matmul: offsets must end at the number of entries, 2, but offsets[2] = 1
// CASE: sampled | dense<[0, 1, 2]> : tensor<3xi32> | dense<1.0> : tensor<2x4xf32>
// FAILS: sampled_matmul: columns[1] = 3 is out of bounds for shape [2, 3]
// CASE: sampled | dense<[0, 1, 2]> : tensor<3xi32> | dense<1.0> : tensor<2x5xf32>
// FAILS: sampled_matmul: b must have shape [3, 5], but has [3, 4]
// CASE: sampled | dense<[0, 2]> : tensor<2xi32> | dense<1.0> : tensor<2x4xf32>
// FAILS: sampled_matmul: offsets must have shape [3], but has [2]
func.func @sampled(%offsets: !list, %a: !matrix) -> tensor<2xf32> {
  %columns = arith.constant dense<[0, 3]> : tensor<2xi32>
  %b = arith.constant dense<1.0> : tensor<3x4xf32>
  %y = tk.sampled_matmul csr(%offsets, %columns), %a, %b
    : (!list, tensor<2xi32>, !matrix, tensor<3x4xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CASE: heads | dense<1.0> : tensor<2x3x1xf32>
// FAILS: sparse_matmul: values has 2 heads, but B has 3
// CASE: heads | dense<1.0> : tensor<3x2x1xf32>
// FAILS: sparse_matmul: cannot multiply op(A) of shape [3, 2] by op(B) of shape [3, 2, 1]
// CASE: heads | dense<1.0> : tensor<2x2x1xf32>
// FAILS: sparse_matmul: entry 1 at [2, 0] is out of bounds for shape [2, 3]
func.func @heads(%b: !heads) -> !heads {
  %indices = arith.constant dense<[[0, 2], [2, 0]]> : tensor<2x2xi64>
  %values = arith.constant dense<1.0> : tensor<2x2xf32>
  %y = tk.sparse_matmul coo(%indices, %values) shape[2, 3], %b adjoint_a
    : (tensor<2x2xi64>, tensor<2x2xf32>, !heads) -> !heads
  return %y : !heads
}
