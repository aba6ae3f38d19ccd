// RUN: tk-opt %s --split-input-file --verify-diagnostics --convert-tm-tensor-to-tk

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{'tm_tensor.fft' op is not supported by tk; expected attention, scan, scatter, sort or topk}}
  "tm_tensor.fft"(%x) : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected 'operandSegmentSizes' to count its inputs and its outputs}}
  "tm_tensor.sort"(%x) <{operandSegmentSizes = array<i32: 2, -1>}> : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @f(%x: memref<4xf32>) {
  // expected-error @+1 {{expected dense tensors up to rank 64, but operand 0 has type 'memref<4xf32>'}}
  tm_tensor.sort dimension(0) outs(%x : memref<4xf32>)
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected results of the types of its outputs}}
  %y = tm_tensor.sort dimension(0) outs(%x : tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{has dimension 1, which is out of range for rank 1}}
  %y = tm_tensor.sort dimension(1) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected a region of one block}}
  %y = tm_tensor.sort dimension(0) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected its region to end in a tm_tensor.yield of one 'i1'}}
  %y = tm_tensor.sort dimension(0) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %last: tensor<f32>) {
  // expected-error @+1 {{cannot be converted in a program that uses a value before it defines it}}
  %y:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<4xf32>) outs(%x, %last : tensor<4xf32>, tensor<f32>) {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %sum : f32
    tm_tensor.yield %sum : f32
  } -> tensor<4xf32>, tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected one input and two outputs, but got 1 and 1}}
  %y = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected the accumulator to agree with 'tensor<f32>', but got 'tensor<4xf32>'}}
  %y:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<4xf32>) outs(%x, %x : tensor<4xf32>, tensor<4xf32>)
      -> tensor<4xf32>, tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4x4xf32>, %i: tensor<4x2xi32>) {
  // expected-error @+1 {{expected 'dimension_map' to name distinct dimensions below 2, but got [1, 1]}}
  %y = tm_tensor.scatter {dimension_map = array<i64: 1, 1>} unique_indices(false)
      ins(%x, %i : tensor<4x4xf32>, tensor<4x2xi32>) outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%x: tensor<4x4xf32>, %i: tensor<4x1xi32>) {
  // expected-error @+1 {{has neither an index nor a window for dimension 0 of its output}}
  %y = tm_tensor.scatter {dimension_map = array<i64: 1>} unique_indices(false)
      ins(%x, %i : tensor<4x4xf32>, tensor<4x1xi32>) outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%x: tensor<4x3xf32>, %i: tensor<4x1xi32>, %u: tensor<4x4xf32>) {
  // expected-error @+1 {{has a window of size 4 for dimension 1 of 'tensor<4x3xf32>'}}
  %y = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%u, %i : tensor<4x4xf32>, tensor<4x1xi32>) outs(%x : tensor<4x3xf32>) -> tensor<4x3xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %i: tensor<4xi32>) {
  // expected-error @+1 {{expected a matrix of integer indices with a static width, but got 'tensor<4xi32>'}}
  %y = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%x, %i : tensor<4xf32>, tensor<4xi32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %k: tensor<2xf32>, %i: tensor<3xi32>) {
  // expected-error @+1 {{expected the output indices to agree with 'tensor<2xi32>', but got 'tensor<3xi32>'}}
  %y:2 = tm_tensor.topk dimension(0) ins(%x : tensor<4xf32>) outs(%k, %i : tensor<2xf32>, tensor<3xi32>)
      -> tensor<2xf32>, tensor<3xi32>
  return
}

// -----

func.func @f(%q: tensor<3x4xf32>, %k: tensor<5x2xf32>) {
  // expected-error @+1 {{expected the key to agree with 'tensor<5x4xf32>', but got 'tensor<5x2xf32>'}}
  %y = tm_tensor.attention ins(%q, %k, %k : tensor<3x4xf32>, tensor<5x2xf32>, tensor<5x2xf32>) outs(%q : tensor<3x4xf32>)
      -> tensor<3x4xf32>
  return
}

// -----

func.func @f(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{has an unknown attribute 'is_causal'}}
  %y = tm_tensor.attention {a.note, is_causal = true} ins(%x, %x, %x : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{has an unknown attribute 'descending'}}
  %y = "tm_tensor.sort"(%x) <{descending, operandSegmentSizes = array<i32: 0, 1>}> : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xi4>) {
  // expected-error @+1 {{has elements of type 'i4', but tk takes i1, integers of 8}}
  %y = tm_tensor.sort dimension(0) outs(%x : tensor<4xi4>) -> tensor<4xi4>
  return
}
