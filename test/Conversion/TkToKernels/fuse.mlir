// RUN: tk-opt %s --tk-form-kernels=explain --canonicalize --verify-diagnostics \
// RUN:   | FileCheck %s
// RUN: tk-opt %s --tk-form-kernels=fuse=false | FileCheck %s --check-prefix=OFF

!scores = tensor<?x16x16xf32>
!row = tensor<?xf32>
#all = affine_map<(b, i, j) -> (b, i, j)>
#mask = affine_map<(b, i, j) -> (i, j)>

// CHECK-LABEL: @scale_and_mask
// CHECK-NOT: linalg
// CHECK: tk.kernel.softmax axis(2) reads(%arg0, %arg1 :
// CHECK: arith.mulf
// CHECK: arith.addf
// CHECK-NOT: linalg
// OFF-LABEL: @scale_and_mask
// OFF: linalg.generic
// OFF: tk.kernel.softmax
func.func @scale_and_mask(%x: !scores, %mask: tensor<16x16xf32>, %scale: f32) -> !scores {
  %s = linalg.generic {indexing_maps = [#all, #mask, #all],
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x, %mask : !scores, tensor<16x16xf32>) outs(%x : !scores) {
  ^bb0(%a: f32, %m: f32, %out: f32):
    %scaled = arith.mulf %a, %scale : f32
    %masked = arith.addf %scaled, %m : f32
    linalg.yield %masked : f32
  } -> !scores
  %y = tk.softmax %s axis(-1) : !scores
  return %y : !scores
}

// An op between two kernels goes to the writer of the first.
// CHECK-LABEL: @between
// CHECK: tk.kernel.scan
// CHECK: writes(%arg1 : tensor<?xf32>)
// CHECK: arith.addf
// CHECK-NOT: linalg
// CHECK: tk.kernel.softmax
func.func @between(%x: !row, %bias: !row) -> !row {
  %sums = tk.scan add %x axis(0) : !row
  %biased = linalg.add ins(%sums, %bias : !row, !row) outs(%x : !row) -> !row
  %y = tk.softmax %biased axis(0) : !row
  return %y : !row
}

// CHECK-LABEL: @other_users
// CHECK: linalg.exp
func.func @other_users(%x: !row) -> (!row, !row) {
  // expected-remark @below {{not fused into tk.kernel.scan: its result has other users}}
  %e = linalg.exp ins(%x : !row) outs(%x : !row) -> !row
  %y = tk.scan add %e axis(0) : !row
  return %e, %y : !row, !row
}

// CHECK-LABEL: @transposes
// CHECK: linalg.transpose
func.func @transposes(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  // expected-remark @below {{not fused into tk.kernel.softmax: it transposes}}
  %t = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%x : tensor<8x8xf32>)
         permutation = [1, 0]
  %y = tk.softmax %t axis(1) : tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// CHECK-LABEL: @after_scatter
// CHECK: tk.kernel.scatter
// CHECK: linalg.exp
func.func @after_scatter(%x: !row, %indices: tensor<?x1xi64>, %updates: !row) -> !row {
  %y = tk.scatter_nd add %x, %indices, %updates
    : (!row, tensor<?x1xi64>, !row) -> !row
  // expected-remark @below {{scatter_nd does not write every element}}
  %e = linalg.exp ins(%y : !row) outs(%y : !row) -> !row
  return %e : !row
}

// CHECK-LABEL: @reads_destination
// CHECK: linalg.negf
// CHECK: tk.kernel.scatter
func.func @reads_destination(%x: !row, %indices: tensor<?x1xi64>, %init: !row) -> !row {
  // expected-remark @below {{destination would be read too late}}
  %negated = linalg.negf ins(%x : !row) outs(%init : !row) -> !row
  %y = tk.scatter_nd assign %x, %indices, %negated
    : (!row, tensor<?x1xi64>, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @reads_before_scatter
// CHECK: linalg.negf
// CHECK: tk.kernel.scatter
// CHECK: tk.kernel.scan
func.func @reads_before_scatter(%x: !row, %indices: tensor<?x1xi64>, %updates: !row)
    -> (!row, !row) {
  // expected-remark @below {{destination would be read too late}}
  %negated = linalg.negf ins(%x : !row) outs(%updates : !row) -> !row
  %y = tk.scatter_nd assign %x, %indices, %updates
    : (!row, tensor<?x1xi64>, !row) -> !row
  %z = tk.scan add %negated axis(0) : !row
  return %y, %z : !row, !row
}

// CHECK-LABEL: @reshapes
// CHECK: linalg.broadcast
// CHECK: tk.kernel.scan
// CHECK: linalg.add
func.func @reshapes(%row: tensor<4xf32>, %x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  // expected-remark @below {{a reshape between them merges or splits dimensions}}
  %rows = linalg.broadcast ins(%row : tensor<4xf32>) outs(%x : tensor<4x4xf32>) dimensions = [0]
  %flat = tensor.collapse_shape %rows [[0, 1]] : tensor<4x4xf32> into tensor<16xf32>
  %sums = tk.scan add %flat axis(0) : tensor<16xf32>
  %square = tensor.expand_shape %sums [[0, 1]] output_shape [4, 4]
    : tensor<16xf32> into tensor<4x4xf32>
  // expected-remark @below {{a reshape between them merges or splits dimensions}}
  %y = linalg.add ins(%square, %x : tensor<4x4xf32>, tensor<4x4xf32>)
         outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @donated
// CHECK: tk.kernel.scan
// CHECK: linalg.exp
// CHECK: tk.kernel.scan
// CHECK: math.exp
// CHECK: into %arg1
func.func @donated(%x: !row {bufferization.writable = true},
                   %out: !row {bufferization.writable = true}) -> (!row, !row) {
  %a = tk.scan add %x axis(0) : !row
  // expected-remark @below {{it would no longer update a donated argument in place}}
  %y = linalg.exp ins(%a : !row) outs(%x : !row) -> !row
  %viewed = tensor.extract_slice %y[0] [4] [1] : !row to tensor<4xf32>
  %any = tensor.cast %viewed : tensor<4xf32> to !row
  %b = tk.scan add %any axis(0) : !row
  %z = linalg.exp ins(%b : !row) outs(%out : !row) -> !row
  return %y, %z : !row, !row
}
