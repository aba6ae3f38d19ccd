// RUN: tk-opt %s --tk-form-kernels=explain --canonicalize --cse --verify-diagnostics \
// RUN:   | FileCheck %s
// RUN: tk-opt %s --tk-form-kernels=sort-rows --canonicalize | FileCheck %s --check-prefix=SORTED
// RUN: tk-opt %s --convert-tk-to-vector | FileCheck %s --check-prefix=HOST

// HOST-NOT: tk.kernel

!list = tensor<?xi64>
!tuples = tensor<?x1xi64>
!rows = tensor<?x?xf32>
!vector = tensor<?xf32>
#all = affine_map<(e, f) -> (e, f)>
#entry = affine_map<(e, f) -> (e)>

// CHECK-LABEL: @messages
// CHECK: tk.kernel.check
// CHECK-NOT: {{linalg|tk.kernel.gather}}
// CHECK: tk.kernel.scatter
// CHECK-DAG: math.exp
// CHECK-DAG: tk.kernel.lookup %arg0
// CHECK: arith.mulf
func.func @messages(%h: !rows, %source: !tuples, %target: !tuples, %scores: !vector,
                    %dest: !rows) -> !rows {
  %w = linalg.exp ins(%scores : !vector) outs(%scores : !vector) -> !vector
  %x = tk.gather_nd %h, %source : (!rows, !tuples) -> !rows
  %m = linalg.generic {indexing_maps = [#all, #entry, #all],
                       iterator_types = ["parallel", "parallel"]}
      ins(%x, %w : !rows, !vector) outs(%x : !rows) {
  ^bb0(%a: f32, %b: f32, %old: f32):
    %new = arith.mulf %a, %b : f32
    linalg.yield %new : f32
  } -> !rows
  %y = tk.scatter_nd max %dest, %target, %m : (!rows, !tuples, !rows) -> !rows
  return %y : !rows
}

// The table gives the loop over features its size.
// CHECK-LABEL: @sum_of_features
// CHECK-NOT: tk.kernel.gather
// CHECK: linalg.generic {{.*}}"reduction"{{.*}} ins(%arg1, %arg0 :
// CHECK: tk.kernel.lookup %arg0
func.func @sum_of_features(%h: !rows, %source: !tuples, %zeros: !vector) -> !vector {
  %x = tk.gather_nd %h, %source : (!rows, !tuples) -> !rows
  %y = linalg.reduce { arith.addf } ins(%x : !rows) outs(%zeros : !vector) dimensions = [1]
  return %y : !vector
}

// CHECK-LABEL: @arithmetic_on_indices
// CHECK-NOT: linalg
// CHECK: tk.kernel.check {{.*}} reads(%arg1, %arg2 :
// CHECK: arith.addi
// CHECK: tk.kernel.gather reads(%arg1, %arg2 :
// CHECK: arith.addi
// CHECK: tk.kernel.lookup
// CHECK: math.exp
// CHECK-NOT: linalg
func.func @arithmetic_on_indices(%v: !vector, %a: !list, %b: !list, %n: index) -> !vector {
  %sum = linalg.add ins(%a, %b : !list, !list) outs(%a : !list) -> !list
  %tuples = tensor.expand_shape %sum [[0, 1]] output_shape [%n, 1] : !list into !tuples
  %x = tk.gather_nd %v, %tuples : (!vector, !tuples) -> !vector
  %column = tensor.expand_shape %x [[0, 1]] output_shape [%n, 1] : !vector into tensor<?x1xf32>
  %e = linalg.exp ins(%column : tensor<?x1xf32>) outs(%column : tensor<?x1xf32>) -> tensor<?x1xf32>
  %y = tensor.collapse_shape %e [[0, 1]] : tensor<?x1xf32> into !vector
  return %y : !vector
}

// CHECK-LABEL: @two_hops
// CHECK: tk.kernel.check
// CHECK: tk.kernel.check
// CHECK: tk.kernel.lookup %arg1
// CHECK: tk.kernel.gather
// CHECK: tk.kernel.lookup %arg1
// CHECK: tk.kernel.lookup %arg0
// CHECK-NOT: tk.kernel.gather
func.func @two_hops(%h: !rows, %next: !tuples, %start: !tuples) -> !rows {
  %hop = tk.gather_nd %next, %start : (!tuples, !tuples) -> !tuples
  %y = tk.gather_nd %h, %hop : (!rows, !tuples) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @repeated_in_a_reader_and_a_writer
// CHECK-NOT: tk.kernel.gather
// CHECK: tk.kernel.scan
// CHECK: tk.kernel.lookup
// CHECK: writes(%arg1
// CHECK: tk.kernel.lookup
func.func @repeated_in_a_reader_and_a_writer(%h: !rows, %source: !tuples) -> !rows {
  %x = tk.gather_nd %h, %source : (!rows, !tuples) -> !rows
  %s = tk.scan add %x axis(1) : !rows
  %y = linalg.mul ins(%s, %x : !rows, !rows) outs(%s : !rows) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @stored_for_the_caller
// CHECK: tk.kernel.gather
// CHECK: tk.kernel.scan
// CHECK-NOT: tk.kernel.lookup
func.func @stored_for_the_caller(%h: !rows, %source: !tuples) -> (!rows, !rows) {
  // expected-remark @below {{not fused into tk.kernel.scan: its result has other users}}
  %x = tk.gather_nd %h, %source : (!rows, !tuples) -> !rows
  %y = tk.scan add %x axis(1) : !rows
  return %x, %y : !rows, !rows
}

// CHECK-LABEL: @table_is_the_destination
// CHECK: tk.kernel.gather
// CHECK: tk.kernel.scatter
func.func @table_is_the_destination(%h: !rows {bufferization.writable = true},
                                    %source: !tuples, %target: !tuples) -> !rows {
  // expected-remark @below {{a destination would be read too late to be updated in place}}
  %x = tk.gather_nd %h, %source : (!rows, !tuples) -> !rows
  %y = tk.scatter_nd add %h, %target, %x : (!rows, !tuples, !rows) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @factor_of_a_product
// CHECK: tk.kernel.gather
// CHECK: linalg.matmul
func.func @factor_of_a_product(%h: !rows, %source: !tuples, %w: !rows, %c: !rows) -> !rows {
  // expected-remark @below {{not fused into linalg.matmul: each element would be computed many times}}
  %x = tk.gather_nd %h, %source : (!rows, !tuples) -> !rows
  %y = linalg.matmul ins(%x, %w : !rows, !rows) outs(%c : !rows) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @update_in_place
// CHECK-NOT: tk.kernel.gather
// CHECK: linalg.generic {{.*}} outs(%arg2 :
// CHECK: tk.kernel.lookup
func.func @update_in_place(%h: !rows, %source: !tuples,
                           %acc: !rows {bufferization.writable = true}) -> !rows {
  %x = tk.gather_nd %h, %source out_of_bounds(skip) : (!rows, !tuples) -> !rows
  %y = linalg.add ins(%acc, %x : !rows, !rows) outs(%acc : !rows) -> !rows
  return %y : !rows
}

// The second list, and the first within another size, are checked too.
// CHECK-LABEL: @checked_once
// CHECK-COUNT-3: tk.kernel.check
// CHECK-NOT: tk.kernel.check
func.func @checked_once(%h: !rows, %v: !vector, %source: !tuples, %target: !tuples)
    -> (!rows, !rows, !rows, !vector) {
  %a = tk.gather_nd %h, %source : (!rows, !tuples) -> !rows
  %e = linalg.exp ins(%h : !rows) outs(%h : !rows) -> !rows
  %b = tk.gather_nd %e, %source : (!rows, !tuples) -> !rows
  %c = tk.gather_nd %h, %target : (!rows, !tuples) -> !rows
  %d = tk.gather_nd %v, %source : (!vector, !tuples) -> !vector
  return %a, %b, %c, %d : !rows, !rows, !rows, !vector
}

// CHECK-LABEL: @long_rows
// CHECK: tk.kernel.scatter
// SORTED-LABEL: @long_rows
// SORTED-NOT: {{linalg|tk.kernel.scatter}}
// SORTED: tk.kernel.segments
// SORTED: tk.kernel.lookup
func.func @long_rows(%h: tensor<?x64xf32>, %source: !tuples, %target: !tuples) -> tensor<9x64xf32> {
  %zero = arith.constant 0.0 : f32
  %room = tensor.empty() : tensor<9x64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%room : tensor<9x64xf32>) -> tensor<9x64xf32>
  %x = tk.gather_nd %h, %source : (tensor<?x64xf32>, !tuples) -> tensor<?x64xf32>
  %y = tk.scatter_nd add %zeros, %target, %x : (tensor<9x64xf32>, !tuples, tensor<?x64xf32>) -> tensor<9x64xf32>
  return %y : tensor<9x64xf32>
}

// The slice moves to the table, but collapsing it there would copy all its rows.
// CHECK-LABEL: @views
// CHECK: tensor.extract_slice %arg0[0, 0, 0] [1000, 8, 8]
// CHECK: %[[ROWS:.*]] = tk.kernel.gather
// CHECK: tensor.collapse_shape %[[ROWS]]
func.func @views(%table: tensor<1000x8x16xf32>, %ids: tensor<4x1xi64>) -> tensor<4x64xf32> {
  %rows = tk.gather_nd %table, %ids
    : (tensor<1000x8x16xf32>, tensor<4x1xi64>) -> tensor<4x8x16xf32>
  %half = tensor.extract_slice %rows[0, 0, 0] [4, 8, 8] [1, 1, 1]
    : tensor<4x8x16xf32> to tensor<4x8x8xf32>
  %flat = tensor.collapse_shape %half [[0], [1, 2]] : tensor<4x8x8xf32> into tensor<4x64xf32>
  return %flat : tensor<4x64xf32>
}
