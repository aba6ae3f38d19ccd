// RUN: tk-opt %s --split-input-file --verify-diagnostics

func.func @kind(%d: tensor<4xf32>, %i: tensor<2x1xi64>, %u: tensor<2xf32>) {
  // expected-error @+1 {{(C1) expected one of the kinds assign, add, sub, mul, min, max, but got logaddexp}}
  %y = tk.scatter_nd logaddexp %d, %i, %u : (tensor<4xf32>, tensor<2x1xi64>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @boolean(%d: tensor<4xi1>, %i: tensor<2x1xi64>, %u: tensor<2xi1>) {
  // expected-error @+1 {{(C1) expected float or integer elements for max, but got 'i1'}}
  %y = tk.scatter_nd max %d, %i, %u : (tensor<4xi1>, tensor<2x1xi64>, tensor<2xi1>) -> tensor<4xi1>
  return
}

// -----

func.func @odd_width(%d: tensor<4xi7>, %i: tensor<2x1xi64>, %u: tensor<2xi7>) {
  // expected-error @+1 {{(C1) expected float, integer, complex, i1 or index elements for assign, but got 'i7'}}
  %y = tk.scatter_nd assign %d, %i, %u : (tensor<4xi7>, tensor<2x1xi64>, tensor<2xi7>) -> tensor<4xi7>
  return
}

// -----

func.func @mixed_elements(%d: tensor<4xf32>, %i: tensor<2x1xi64>, %u: tensor<2xf64>) {
  // expected-error @+1 {{(C2) expected dest and updates to have one element type, but got 'f32' and 'f64'}}
  %y = tk.scatter_nd add %d, %i, %u : (tensor<4xf32>, tensor<2x1xi64>, tensor<2xf64>) -> tensor<4xf32>
  return
}

// -----

func.func @index_type(%d: tensor<4xf32>, %i: tensor<2x1xui32>, %u: tensor<2xf32>) {
  // expected-error @+1 {{(C3) expected i32, i64 or index indices, but got 'ui32'}}
  %y = tk.scatter_nd add %d, %i, %u : (tensor<4xf32>, tensor<2x1xui32>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @no_depth(%d: tensor<4xf32>, %i: tensor<i64>, %u: tensor<f32>) {
  // expected-error @+1 {{(C4) expected indices with a static last dimension, but got 'tensor<i64>'}}
  %y = tk.scatter_nd add %d, %i, %u : (tensor<4xf32>, tensor<i64>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @dynamic_depth(%d: tensor<4xf32>, %i: tensor<2x?xi64>, %u: tensor<2xf32>) {
  // expected-error @+1 {{(C4) expected indices with a static last dimension, but got 'tensor<2x?xi64>'}}
  %y = tk.scatter_nd add %d, %i, %u : (tensor<4xf32>, tensor<2x?xi64>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @too_deep(%d: tensor<4xf32>, %i: tensor<2x2xi64>, %u: tensor<2xf32>) {
  // expected-error @+1 {{(C4) expected the last dimension of indices to be at most 1 (the rank of dest), but got 2}}
  %y = tk.scatter_nd add %d, %i, %u : (tensor<4xf32>, tensor<2x2xi64>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @batch(%d: tensor<4x?xf32>, %i: tensor<2x1xi64>, %u: tensor<3x5xf32>) {
  // expected-error @+1 {{(C5) expected updates to have shape [2, ?] (the batch of indices, then a slice of dest), but got [3, 5]}}
  %y = tk.scatter_nd add %d, %i, %u : (tensor<4x?xf32>, tensor<2x1xi64>, tensor<3x5xf32>) -> tensor<4x?xf32>
  return
}

// -----

func.func @slice_rank(%d: tensor<4x5xf32>, %i: tensor<2x1xi64>, %u: tensor<2xf32>) {
  // expected-error @+1 {{(C5) expected updates to have shape [2, 5]}}
  %y = tk.scatter_nd add %d, %i, %u : (tensor<4x5xf32>, tensor<2x1xi64>, tensor<2xf32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @result(%d: tensor<4xf32>, %i: tensor<2x1xi64>, %u: tensor<2xf32>) {
  // expected-error @+1 {{(C6) expected the result to have the type of dest, 'tensor<4xf32>', but got 'tensor<?xf32>'}}
  %y = tk.scatter_nd add %d, %i, %u : (tensor<4xf32>, tensor<2x1xi64>, tensor<2xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @mode(%d: tensor<4xf32>, %i: tensor<2x1xi64>, %u: tensor<2xf32>) {
  // expected-error @+1 {{expected one of [error, skip] for what a bad index does, got: clamp}}
  %y = tk.scatter_nd add %d, %i, %u out_of_bounds(clamp) : (tensor<4xf32>, tensor<2x1xi64>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @too_deep_for_axis(%d: tensor<4x5xf32>, %i: tensor<2x2xi64>, %u: tensor<4x2xf32>) {
  // expected-error @+1 {{(C4) expected the last dimension of indices to be at most 1 (the rank of dest less the axis), but got 2}}
  %y = tk.scatter_nd add %d, %i, %u axis(1) : (tensor<4x5xf32>, tensor<2x2xi64>, tensor<4x2xf32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @shared_batch(%d: tensor<4x5xf32>, %i: tensor<3x2x1xi64>, %u: tensor<4x2xf32>) {
  // expected-error @+1 {{(C5) expected indices to have shape [4, 2, 1] (first the batch of dest), but got [3, 2, 1]}}
  %y = tk.scatter_nd add %d, %i, %u axis(1) batch_dims(1) : (tensor<4x5xf32>, tensor<3x2x1xi64>, tensor<4x2xf32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @before_axis(%d: tensor<4x5xf32>, %i: tensor<2x1xi64>, %u: tensor<2x4xf32>) {
  // expected-error @+1 {{(C5) expected updates to have shape [4, 2] (dest, with the positions of indices at the axis), but got [2, 4]}}
  %y = tk.scatter_nd add %d, %i, %u axis(1) : (tensor<4x5xf32>, tensor<2x1xi64>, tensor<2x4xf32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @negative_batch(%d: tensor<4xf32>, %i: tensor<2x1xi64>, %u: tensor<2xf32>) {
  // expected-error @+1 {{(C7) expected 0 <= batch_dims <= axis <= 1 (the rank of dest), but got batch_dims(-1) and axis(0)}}
  %y = tk.scatter_nd add %d, %i, %u batch_dims(-1) : (tensor<4xf32>, tensor<2x1xi64>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @no_batch(%d: tensor<1x5xf32>, %i: tensor<1xi64>, %u: tensor<1xf32>) {
  // expected-error @+1 {{(C7) expected indices with more than 1 dimensions, but got 'tensor<1xi64>'}}
  %y = tk.scatter_nd add %d, %i, %u axis(1) batch_dims(1) : (tensor<1x5xf32>, tensor<1xi64>, tensor<1xf32>) -> tensor<1x5xf32>
  return
}
