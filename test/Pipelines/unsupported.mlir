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
  // expected-error @+1 {{has type 'tensor<*xf32>'; expected a rank}}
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

// -----

func.func private @wide(%x: f32) {
  // expected-error @+1 {{'tensor.empty' op has type 'tensor<4xf128>'; expected elements of}}
  %t = tensor.empty() : tensor<4xf128>
  %y = linalg.softmax dimension(0) ins(%t : tensor<4xf128>) outs(%t : tensor<4xf128>) -> tensor<4xf128>
  return
}
func.func @f(%x: f32) {
  call @wide(%x) : (f32) -> ()
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{has type 'tensor<4xi7>'; expected elements of}}
  %y = tensor.empty() : tensor<4xi7>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{'arith.truncf' op has type 'f8E5M2'; expected elements of}}
  %y = arith.truncf %x : f32 to f8E5M2
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{has type 'i256'; expected 1 to 128 bits}}
  %y = arith.fptosi %x : f32 to i256
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{has type 'tensor<2xvector<4xf32>>'; expected elements of}}
  %y = tensor.empty() : tensor<2xvector<4xf32>>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{expected a tensor without an encoding}}
  %y = tensor.empty() : tensor<2xf32, "tiled">
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{the largest rank is 64}}
  %y = tensor.empty() : tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{its size in bytes does not fit in 63 bits}}
  %y = tensor.empty() : tensor<4294967296x0x4294967296xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{expected a vector of a fixed length}}
  %y = vector.broadcast %x : f32 to vector<[4]xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{a vector has at most 4096 elements}}
  %y = vector.broadcast %x : f32 to vector<1000000xf32>
  return
}

// -----

// expected-error @+1 {{expected the default memory space}}
memref.global @far : memref<4xf32, "far"> = uninitialized

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{only a GPU kernel has memory spaces}}
  %y = memref.alloc() : memref<4xf32, #gpu.address_space<workgroup>>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{allocate without a layout}}
  %y = memref.alloc() : memref<4xf32, strided<[3]>>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{'llvm.fadd' op is not supported by tk; no lowering covers its dialect}}
  %y = llvm.fadd %x, %x : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{vectors have fixed lengths}}
  %y = vector.vscale
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{write its elements as dense<...>}}
  %y = arith.constant sparse<[[1]], [2.0]> : tensor<4xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{its resource has no data}}
  %y = arith.constant dense_resource<elided> : tensor<4xf32>
  return
}

// -----

module attributes {gpu.container_module} {
  // expected-error @+1 {{write a kernel as a gpu.launch}}
  gpu.module @kernels {
    func.func @helper() { return }
    gpu.func @kernel() kernel {
      func.call @helper() : () -> ()
      gpu.return
    }
  }
  func.func @f(%n: index) {
    gpu.launch_func @kernels::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}
