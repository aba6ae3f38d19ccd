// RUN: tk-opt %s --tk-cpu-pipeline --split-input-file --verify-diagnostics

// expected-error @+1 {{argument 0 of public function 'f' has type 'tensor<*xf32>'; expected a ranked tensor or a scalar}}
func.func @f(%x: tensor<*xf32>) {
  return
}

// -----

// expected-error @+1 {{argument 0 of public function 'f' has type 'tensor<2xi4>'; expected elements of}}
func.func @f(%x: tensor<2xi4>) {
  return
}

// -----

func.func @f(%x: tensor<2xf32>) -> tensor<?xf32> {
  // expected-error @+1 {{has an unranked tensor, which tk does not support}}
  %any = tensor.cast %x : tensor<2xf32> to tensor<*xf32>
  %y = tensor.cast %any : tensor<*xf32> to tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func private @elsewhere()
func.func @f() {
  // expected-error @+1 {{function 'elsewhere' has no body}}
  call @elsewhere() : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{call functions by name}}
  %f = constant @f : () -> ()
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{is not supported by tk}}
  vector.print %x : f32
  return
}

// -----

func.func @f() -> index {
  // expected-error @+1 {{'gpu.thread_id' op is not supported by tk}}
  %id = gpu.thread_id x
  return %id : index
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{'affine.for' op on tensors is not supported by tk}}
  %y = affine.for %i = 0 to 4 iter_args(%t = %x) -> tensor<4xf32> {
    %sum = arith.addf %t, %t : tensor<4xf32>
    // expected-error @+1 {{on tensors is not supported by tk}}
    affine.yield %sum : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}
