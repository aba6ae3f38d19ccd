// RUN: tk-opt %s --split-input-file --verify-diagnostics

func.func @unranked(%x: tensor<*xf32>) {
  // expected-error @+1 {{must be ranked tensor}}
  %y = tk.softmax %x axis(0) : tensor<*xf32>
  return
}

// -----

func.func @rank_limit(%x: tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>) {
  // expected-error @+1 {{(G1) expected a rank of at most 64, but got 65}}
  %y = tk.softmax %x axis(0) : tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>
  return
}

// -----

func.func @encoding(%x: tensor<4xf32, "tiled">) {
  // expected-error @+1 {{(G2) expected a tensor without an encoding}}
  %y = tk.softmax %x axis(0) : tensor<4xf32, "tiled">
  return
}

// -----

func.func @integer(%x: tensor<4xi32>) {
  // expected-error @+1 {{(C1) expected f16, bf16, f32 or f64 elements, but got 'i32'}}
  %y = tk.softmax %x axis(0) : tensor<4xi32>
  return
}

// -----

func.func @other_float(%x: tensor<4xf8E5M2>) {
  // expected-error @+1 {{(C1) expected f16, bf16, f32 or f64 elements, but got 'f8E5M2'}}
  %y = tk.softmax %x axis(0) : tensor<4xf8E5M2>
  return
}

// -----

func.func @rank_0(%x: tensor<f32>) {
  // expected-error @+1 {{(C2) expected a rank of 1 or more, but got 0}}
  %y = tk.softmax %x axis(0) : tensor<f32>
  return
}

// -----

func.func @axis_too_high(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{(C3) expected an axis in [-2, 2), but got 2}}
  %y = tk.softmax %x axis(2) : tensor<4x4xf32>
  return
}

// -----

func.func @axis_too_low(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{(C3) expected an axis in [-2, 2), but got -3}}
  %y = tk.softmax %x axis(-3) : tensor<4x4xf32>
  return
}

// -----

func.func @repeated_keyword(%x: tensor<4xf32>) {
  // expected-error @+1 {{`log` clause can appear at most once}}
  %y = tk.softmax %x axis(0) log log : tensor<4xf32>
  return
}
