// RUN: tk-opt %s --split-input-file --verify-diagnostics

func.func @element(%s: tensor<3xi32>, %x: tensor<4xi32>) {
  // expected-error @+1 {{(C1) expected f16, bf16, f32 or f64 elements, but got 'i32'}}
  %y = tk.segment_softmax offsets(%s), %x : (tensor<3xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @scalar(%s: tensor<1xi32>, %x: tensor<f32>) {
  // expected-error @+1 {{(C2) expected a rank of 1 or more, but got 0}}
  %y = tk.segment_softmax ids(%s) count(3), %x : (tensor<1xi32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @matrix(%s: tensor<4x1xi32>, %x: tensor<4xf32>) {
  // expected-error @+1 {{(C3) expected ids to be a vector of i32, i64 or index, but got 'tensor<4x1xi32>'}}
  %y = tk.segment_softmax ids(%s) count(3), %x : (tensor<4x1xi32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @index_type(%s: tensor<3xui32>, %x: tensor<4xf32>) {
  // expected-error @+1 {{(C3) expected offsets to be a vector of i32, i64 or index, but got 'tensor<3xui32>'}}
  %y = tk.segment_softmax offsets(%s), %x : (tensor<3xui32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @no_offsets(%s: tensor<0xi32>, %x: tensor<0xf32>) {
  // expected-error @+1 {{(C4) expected at least one offset}}
  %y = tk.segment_softmax offsets(%s), %x : (tensor<0xi32>, tensor<0xf32>) -> tensor<0xf32>
  return
}

// -----

func.func @ids(%s: tensor<5xi32>, %x: tensor<4x2xf32>) {
  // expected-error @+1 {{(C4) expected ids to have shape [4] (one for each entry), but got [5]}}
  %y = tk.segment_softmax ids(%s) count(3), %x : (tensor<5xi32>, tensor<4x2xf32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @no_count(%s: tensor<4xi32>, %x: tensor<4xf32>) {
  // expected-error @+1 {{(C5) expected one count with ids}}
  %y = tk.segment_softmax ids(%s), %x : (tensor<4xi32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @counted_offsets(%s: tensor<3xi32>, %x: tensor<4xf32>, %n: index) {
  // expected-error @+1 {{(C5) expected no count with offsets}}
  %y = tk.segment_softmax offsets(%s) count(%n), %x : (tensor<3xi32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @negative_count(%s: tensor<4xi32>, %x: tensor<4xf32>) {
  // expected-error @+1 {{(C5) expected a count in [0, 2^63 - 1), but got -1}}
  %y = tk.segment_softmax ids(%s) count(-1), %x : (tensor<4xi32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @result(%s: tensor<3xi32>, %x: tensor<4xf32>) {
  // expected-error @+1 {{(C6) expected the result to have the type of the input, 'tensor<4xf32>', but got 'tensor<?xf32>'}}
  %y = tk.segment_softmax offsets(%s), %x : (tensor<3xi32>, tensor<4xf32>) -> tensor<?xf32>
  return
}
