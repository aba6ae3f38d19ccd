// RUN: tk-opt %s --tk-form-kernels=explain --canonicalize --cse --verify-diagnostics \
// RUN:   | FileCheck %s

!list = tensor<?xi64>
!column = tensor<?x1xi64>
!pairs = tensor<?x2xi64>
!vector = tensor<?xf32>
!matrix = tensor<?x?xf32>
#all = affine_map<(e, j) -> (e, j)>
#entry = affine_map<(e, j) -> (e)>

// CHECK-DAG: #[[FIRST:.*]] = affine_map<(d0) -> (0, d0)>
// CHECK-DAG: #[[SECOND:.*]] = affine_map<(d0) -> (1, d0)>

// CHECK-LABEL: @concat
// CHECK-NOT: {{linalg|concat}}
// CHECK: tk.kernel.scatter
// CHECK: reads(%arg1, %arg2 :
// CHECK: arith.extsi
func.func @concat(%dest: !matrix, %rows: !column, %columns: tensor<?x1xi32>, %updates: !vector,
                  %room: !column) -> !matrix {
  %wide = linalg.map { arith.extsi } ins(%columns : tensor<?x1xi32>) outs(%room : !column)
  %at = tensor.concat dim(1) %rows, %wide : (!column, !column) -> !pairs
  %y = tk.scatter_nd add %dest, %at, %updates : (!matrix, !pairs, !vector) -> !matrix
  return %y : !matrix
}

// Both the check and the gather read the parts.
// CHECK-LABEL: @insertions
// CHECK-NOT: insert_slice
// CHECK: tk.kernel.check {{.*}} reads(%arg2, %arg1 :
// CHECK: tk.kernel.gather reads(%arg2, %arg1 :
func.func @insertions(%table: !matrix, %rows: !list, %columns: !list, %n: index) -> !vector {
  %room = tensor.empty(%n) : !pairs
  %half = tensor.insert_slice %rows into %room[0, 0] [%n, 1] [1, 1] : !list into !pairs
  %at = tensor.insert_slice %columns into %half[0, 1] [%n, 1] [1, 1] : !list into !pairs
  %y = tk.gather_nd %table, %at : (!matrix, !pairs) -> !vector
  return %y : !vector
}

// CHECK-LABEL: @part_of_a_column
// CHECK: %[[AT:.*]] = tensor.insert_slice
// CHECK: tk.kernel.gather reads(%[[AT]], %arg1 :
func.func @part_of_a_column(%table: !matrix, %old: !pairs, %rows: !list, %n: index) -> !vector {
  %at = tensor.insert_slice %rows into %old[0, 0] [%n, 1] [1, 1] : !list into !pairs
  %y = tk.gather_nd %table, %at out_of_bounds(skip) : (!matrix, !pairs) -> !vector
  return %y : !vector
}

// Each list reads just one side of the select.
// CHECK-LABEL: @select
// CHECK-NOT: linalg
// CHECK: tk.kernel.sparse_matmul
// CHECK-NOT: arith.select
// CHECK: reads(%arg0 :
// CHECK-NOT: arith.select
// CHECK: reads(%arg1 :
// CHECK-NOT: arith.select
// CHECK: return
func.func @select(%rows: !list, %columns: !list, %room: !pairs, %values: !vector,
                  %b: tensor<4x?xf32>) -> tensor<4x?xf32> {
  %c0 = arith.constant 0 : index
  %at = linalg.generic {indexing_maps = [#entry, #entry, #all],
                        iterator_types = ["parallel", "parallel"]}
      ins(%rows, %columns : !list, !list) outs(%room : !pairs) {
  ^bb0(%row: i64, %column: i64, %old: i64):
    %j = linalg.index 1 : index
    %is_first = arith.cmpi eq, %j, %c0 : index
    %new = arith.select %is_first, %row, %column : i64
    linalg.yield %new : i64
  } -> !pairs
  %y = tk.sparse_matmul coo(%at, %values) shape[4, 4], %b
    : (!pairs, !vector, tensor<4x?xf32>) -> tensor<4x?xf32>
  return %y : tensor<4x?xf32>
}

// CHECK-LABEL: @scalars
// CHECK: tk.kernel.scatter
// CHECK: reads(%arg1, %arg2 : i64, i64
func.func @scalars(%dest: !matrix, %row: i64, %column: i64, %update: tensor<f32>) -> !matrix {
  %at = tensor.from_elements %row, %column : tensor<2xi64>
  %y = tk.scatter_nd add %dest, %at, %update : (!matrix, tensor<2xi64>, tensor<f32>) -> !matrix
  return %y : !matrix
}

// CHECK-LABEL: @graph_convolution
// CHECK-NOT: {{linalg|tk.kernel.gather}}
// CHECK: tk.kernel.sparse_matmul
// CHECK: reads(%arg0 : {{.*}}#[[FIRST]]
// CHECK: reads(%arg0 : {{.*}}#[[SECOND]]
// CHECK-COUNT-2: tk.kernel.lookup %arg1
// CHECK: arith.mulf
func.func @graph_convolution(%edges: tensor<2x9xi64>, %scale: !vector, %b: tensor<4x?xf32>)
    -> tensor<4x?xf32> {
  %rows = tensor.extract_slice %edges[0, 0] [1, 9] [1, 1] : tensor<2x9xi64> to tensor<9xi64>
  %columns = tensor.extract_slice %edges[1, 0] [1, 9] [1, 1] : tensor<2x9xi64> to tensor<9xi64>
  %r = tensor.expand_shape %rows [[0, 1]] output_shape [9, 1] : tensor<9xi64> into tensor<9x1xi64>
  %c = tensor.expand_shape %columns [[0, 1]] output_shape [9, 1] : tensor<9xi64> into tensor<9x1xi64>
  %left = tk.gather_nd %scale, %r : (!vector, tensor<9x1xi64>) -> tensor<9xf32>
  %right = tk.gather_nd %scale, %c : (!vector, tensor<9x1xi64>) -> tensor<9xf32>
  %room = tensor.empty() : tensor<9xf32>
  %values = linalg.mul ins(%left, %right : tensor<9xf32>, tensor<9xf32>)
                       outs(%room : tensor<9xf32>) -> tensor<9xf32>
  %y = tk.sparse_matmul coo(%rows, %columns, %values) shape[4, 4], %b
    : (tensor<9xi64>, tensor<9xi64>, tensor<9xf32>, tensor<4x?xf32>) -> tensor<4x?xf32>
  return %y : tensor<4x?xf32>
}

// CHECK-LABEL: @costly
// CHECK: linalg.exp
// CHECK: linalg.div
// CHECK: tk.kernel.sparse_matmul
func.func @costly(%rows: !list, %flat: !list, %x: !vector, %b: tensor<4x?xf32>) -> tensor<4x?xf32> {
  // expected-remark @below {{each element would be computed many times}}
  %values = linalg.exp ins(%x : !vector) outs(%x : !vector) -> !vector
  // expected-remark @below {{each element would be computed many times}}
  %columns = linalg.div ins(%flat, %rows : !list, !list) outs(%flat : !list) -> !list
  %y = tk.sparse_matmul coo(%rows, %columns, %values) shape[4, 4], %b
    : (!list, !list, !vector, tensor<4x?xf32>) -> tensor<4x?xf32>
  return %y : tensor<4x?xf32>
}

// Reading the part any later would cost its update a copy.
// CHECK-LABEL: @part_is_updated
// CHECK: %[[AT:.*]] = tensor.concat
// CHECK: tk.kernel.scatter
// CHECK: reads(%[[AT]], %arg1 :
func.func @part_is_updated(%rows: !column, %columns: !column, %updates: !column) -> !column {
  %at = tensor.concat dim(1) %rows, %columns : (!column, !column) -> !pairs
  %list = tensor.collapse_shape %updates [[0, 1]] : !column into !list
  %y = tk.scatter_nd add %rows, %at, %list : (!column, !pairs, !list) -> !column
  return %y : !column
}
