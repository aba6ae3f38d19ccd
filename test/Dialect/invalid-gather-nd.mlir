// RUN: tk-opt %s --split-input-file --verify-diagnostics

func.func @element(%x: tensor<4xi7>, %i: tensor<2x1xi64>) {
  // expected-error @+1 {{(C1) expected float, integer, complex, i1 or index elements, but got 'i7'}}
  %y = tk.gather_nd %x, %i : (tensor<4xi7>, tensor<2x1xi64>) -> tensor<2xi7>
  return
}

// -----

func.func @mixed_elements(%x: tensor<4xf32>, %i: tensor<2x1xi64>) {
  // expected-error @+1 {{(C2) expected source and the result to have one element type, but got 'f32' and 'f64'}}
  %y = tk.gather_nd %x, %i : (tensor<4xf32>, tensor<2x1xi64>) -> tensor<2xf64>
  return
}

// -----

func.func @index_type(%x: tensor<4xf32>, %i: tensor<2x1xi16>) {
  // expected-error @+1 {{(C3) expected i32, i64 or index indices, but got 'i16'}}
  %y = tk.gather_nd %x, %i : (tensor<4xf32>, tensor<2x1xi16>) -> tensor<2xf32>
  return
}

// -----

func.func @no_depth(%x: tensor<4xf32>, %i: tensor<i64>) {
  // expected-error @+1 {{(C4) expected indices with a static last dimension, but got 'tensor<i64>'}}
  %y = tk.gather_nd %x, %i : (tensor<4xf32>, tensor<i64>) -> tensor<f32>
  return
}

// -----

func.func @dynamic_depth(%x: tensor<4xf32>, %i: tensor<2x?xi64>) {
  // expected-error @+1 {{(C4) expected indices with a static last dimension, but got 'tensor<2x?xi64>'}}
  %y = tk.gather_nd %x, %i : (tensor<4xf32>, tensor<2x?xi64>) -> tensor<2xf32>
  return
}

// -----

func.func @too_deep(%x: tensor<4x5xf32>, %i: tensor<2x2xi64>) {
  // expected-error @+1 {{(C4) expected the last dimension of indices to be at most 1 (the rank of source less the axis), but got 2}}
  %y = tk.gather_nd %x, %i axis(1) : (tensor<4x5xf32>, tensor<2x2xi64>) -> tensor<4x2xf32>
  return
}

// -----

func.func @batch(%x: tensor<4x5xf32>, %i: tensor<3x2x1xi64>) {
  // expected-error @+1 {{(C5) expected indices to have shape [4, 2, 1] (first the batch of source), but got [3, 2, 1]}}
  %y = tk.gather_nd %x, %i axis(1) batch_dims(1) : (tensor<4x5xf32>, tensor<3x2x1xi64>) -> tensor<4x2xf32>
  return
}

// -----

func.func @batch_of_indices(%x: tensor<?x5xf32>, %i: tensor<3x2x1xi64>) {
  // expected-error @+1 {{(C5) expected the result to have shape [3, 2] (source, with the positions of indices at the axis), but got [4, 2]}}
  %y = tk.gather_nd %x, %i axis(1) batch_dims(1) : (tensor<?x5xf32>, tensor<3x2x1xi64>) -> tensor<4x2xf32>
  return
}

// -----

func.func @result_rank(%x: tensor<4x5xf32>, %i: tensor<2x1xi64>) {
  // expected-error @+1 {{(C5) expected the result to have shape [2, 5] (the batch of indices, then a slice of source), but got [2]}}
  %y = tk.gather_nd %x, %i : (tensor<4x5xf32>, tensor<2x1xi64>) -> tensor<2xf32>
  return
}

// -----

func.func @axis(%x: tensor<4xf32>, %i: tensor<2x0xi64>) {
  // expected-error @+1 {{(C6) expected 0 <= batch_dims <= axis <= 1 (the rank of source), but got batch_dims(0) and axis(2)}}
  %y = tk.gather_nd %x, %i axis(2) : (tensor<4xf32>, tensor<2x0xi64>) -> tensor<4x2xf32>
  return
}

// -----

func.func @negative_axis(%x: tensor<4xf32>, %i: tensor<2x1xi64>) {
  // expected-error @+1 {{(C6) expected 0 <= batch_dims <= axis <= 1 (the rank of source), but got batch_dims(0) and axis(-1)}}
  %y = tk.gather_nd %x, %i axis(-1) : (tensor<4xf32>, tensor<2x1xi64>) -> tensor<2xf32>
  return
}

// -----

func.func @batch_past_axis(%x: tensor<4x5xf32>, %i: tensor<4x1xi64>) {
  // expected-error @+1 {{(C6) expected 0 <= batch_dims <= axis <= 2 (the rank of source), but got batch_dims(1) and axis(0)}}
  %y = tk.gather_nd %x, %i batch_dims(1) : (tensor<4x5xf32>, tensor<4x1xi64>) -> tensor<4xf32>
  return
}

// -----

func.func @no_batch(%x: tensor<1x5xf32>, %i: tensor<1xi64>) {
  // expected-error @+1 {{(C6) expected indices with more than 1 dimensions, but got 'tensor<1xi64>'}}
  %y = tk.gather_nd %x, %i axis(1) batch_dims(1) : (tensor<1x5xf32>, tensor<1xi64>) -> tensor<1xf32>
  return
}

// -----

func.func @encoding(%x: tensor<4xf32, "other">, %i: tensor<2x1xi64>) {
  // expected-error @+1 {{(G2) expected a tensor without an encoding}}
  %y = tk.gather_nd %x, %i : (tensor<4xf32, "other">, tensor<2x1xi64>) -> tensor<2xf32>
  return
}
