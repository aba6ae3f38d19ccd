// RUN: tk-opt %s --convert-upstream-to-tk=explain --verify-diagnostics | FileCheck %s

#all = affine_map<(i, j) -> (i, j)>
#first = affine_map<(i, j) -> (i)>
#second = affine_map<(i, j) -> (j)>
#each = affine_map<(i) -> (i)>

// CHECK-LABEL: @embedding
// CHECK-NEXT: %[[TUPLES:.*]] = tensor.expand_shape %arg1
// CHECK-NEXT: %[[Y:.*]] = tk.gather_nd %arg0, %[[TUPLES]] :
// CHECK-NEXT: return %[[Y]]
func.func @embedding(%table: tensor<9x4xf32>, %ids: tensor<5xi64>) -> tensor<5x4xf32> {
  %size = arith.constant 9 : index
  %zero = arith.constant 0 : i64
  %init = tensor.empty() : tensor<5x4xf32>
  %y = linalg.generic {indexing_maps = [#first, #all], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<5xi64>) outs(%init : tensor<5x4xf32>) {
  ^bb0(%id: i64, %old: f32):
    %row = arith.index_cast %id : i64 to index
    %column = linalg.index 1 : index
    %below = arith.cmpi slt, %row, %size : index
    cf.assert %below, "index must be smaller than dim size"
    %above = arith.cmpi sge, %id, %zero : i64
    cf.assert %above, "index must be larger or equal to 0"
    %x = tensor.extract %table[%row, %column] : tensor<9x4xf32>
    linalg.yield %x : f32
  } -> tensor<5x4xf32>
  return %y : tensor<5x4xf32>
}

// CHECK-LABEL: @negative_columns
// CHECK-NOT: {{linalg|extract_slice|tk.check}}
// CHECK: tk.gather_nd %arg0, %{{.*}} axis(1) wrap_negative :
// CHECK-NOT: linalg
func.func @negative_columns(%x: tensor<?x?xf32>, %ids: tensor<?xi64>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %count = tensor.dim %ids, %c0 : tensor<?xi64>
  %init = tensor.empty(%rows, %count) : tensor<?x?xf32>
  %y = linalg.generic {indexing_maps = [#second, #all], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<?xi64>) outs(%init : tensor<?x?xf32>) {
  ^bb0(%id: i64, %old: f32):
    %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
    %size = arith.index_cast %columns : index to i64
    %negative = arith.cmpi slt, %id, %zero : i64
    %sum = arith.addi %id, %size : i64
    %wrapped = arith.select %negative, %sum, %id : i64
    %column = arith.index_cast %wrapped : i64 to index
    %row = linalg.index 0 : index
    %e = tensor.extract %x[%row, %column] : tensor<?x?xf32>
    linalg.yield %e : f32
  } -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// x[arange(3), ids], which reads only the first rows.
// CHECK-LABEL: @iota_is_a_batch
// CHECK-NOT: linalg
// CHECK: %[[ROWS:.*]] = tensor.extract_slice %arg0[0, 0] [3, 7]
// CHECK: tk.gather_nd %[[ROWS]], %{{.*}} axis(1) batch_dims(1) :
func.func @iota_is_a_batch(%x: tensor<4x7xf32>, %ids: tensor<3xi64>) -> tensor<3xf32> {
  %iota = arith.constant dense<[0, 1, 2]> : tensor<3xi64>
  %init = tensor.empty() : tensor<3xf32>
  %y = linalg.map ins(%iota, %ids : tensor<3xi64>, tensor<3xi64>) outs(%init : tensor<3xf32>)
      (%i: i64, %j: i64, %old: f32) {
    %row = arith.index_cast %i : i64 to index
    %column = arith.index_cast %j : i64 to index
    %e = tensor.extract %x[%row, %column] : tensor<4x7xf32>
    linalg.yield %e : f32
  }
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @broadcast_indices_name_rows
// CHECK-NOT: linalg
// CHECK: tk.gather_nd {{.*}} : (tensor<9x4xf32>, tensor<5x1xi32>) -> tensor<5x4xf32>
func.func @broadcast_indices_name_rows(%x: tensor<9x4xf32>, %ids: tensor<5xi32>) -> tensor<5x4xf32> {
  %room = tensor.empty() : tensor<5x4xi32>
  %wide = linalg.broadcast ins(%ids : tensor<5xi32>) outs(%room : tensor<5x4xi32>) dimensions = [1]
  %init = tensor.empty() : tensor<5x4xf32>
  %y = linalg.map ins(%wide : tensor<5x4xi32>) outs(%init : tensor<5x4xf32>) (%id: i32, %old: f32) {
    %row = arith.index_cast %id : i32 to index
    %column = linalg.index 1 : index
    %e = tensor.extract %x[%row, %column] : tensor<9x4xf32>
    linalg.yield %e : f32
  }
  return %y : tensor<5x4xf32>
}

// CHECK-LABEL: @within_a_reduction
// CHECK: %[[ROWS:.*]] = tk.gather_nd %arg0
// CHECK: linalg.generic {{.*}}"reduction"{{.*}} ins(%[[ROWS]] :
// CHECK-NOT: tensor.extract
func.func @within_a_reduction(%x: tensor<9x4xf32>, %ids: tensor<5xindex>, %w: tensor<5xf32>,
                              %sums: tensor<4xf32>) -> tensor<4xf32> {
  %y = linalg.generic {indexing_maps = [#first, #second], iterator_types = ["reduction", "parallel"]}
      ins(%w : tensor<5xf32>) outs(%sums : tensor<4xf32>) {
  ^bb0(%unused: f32, %old: f32):
    %entry = linalg.index 0 : index
    %column = linalg.index 1 : index
    %row = tensor.extract %ids[%entry] : tensor<5xindex>
    %e = tensor.extract %x[%row, %column] : tensor<9x4xf32>
    %new = arith.addf %old, %e : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @with_a_message_of_its_own
// CHECK-NOT: tk.gather_nd
// CHECK: cf.assert
func.func @with_a_message_of_its_own(%x: tensor<9xf32>, %ids: tensor<5xindex>) -> tensor<5xf32> {
  %size = arith.constant 9 : index
  %init = tensor.empty() : tensor<5xf32>
  // expected-remark @below {{not raised to tk.gather_nd: its body has other checks or effects}}
  %y = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
      ins(%ids : tensor<5xindex>) outs(%init : tensor<5xf32>) {
  ^bb0(%id: index, %old: f32):
    %below = arith.cmpi slt, %id, %size : index
    cf.assert %below, "no such token"
    %e = tensor.extract %x[%id] : tensor<9xf32>
    linalg.yield %e : f32
  } -> tensor<5xf32>
  return %y : tensor<5xf32>
}

// CHECK-LABEL: @tensor_gather
// CHECK: tk.gather_nd %arg0, %arg1 : (tensor<?x6x4xf32>, tensor<?x2xindex>) -> tensor<?x4xf32>
// CHECK: tk.gather_nd %arg0, %arg1 axis(1) : {{.*}} -> tensor<?x?xf32>
// CHECK: tensor.concat
// CHECK: tk.gather_nd {{.*}} : (tensor<?x6x4xf32>, tensor<?x6x3xindex>) -> tensor<?x6xf32>
// CHECK-NOT: tensor.gather
func.func @tensor_gather(%x: tensor<?x6x4xf32>, %at: tensor<?x2xindex>)
    -> (tensor<?x1x1x4xf32>, tensor<?x?xf32>, tensor<?x6xf32>) {
  %a = tensor.gather %x[%at] gather_dims([0, 1]) : (tensor<?x6x4xf32>, tensor<?x2xindex>) -> tensor<?x1x1x4xf32>
  %b = tensor.gather %x[%at] gather_dims([1, 2]) : (tensor<?x6x4xf32>, tensor<?x2xindex>) -> tensor<?x?xf32>
  %c = tensor.gather %x[%at] gather_dims([0, 2]) : (tensor<?x6x4xf32>, tensor<?x2xindex>) -> tensor<?x6xf32>
  return %a, %b, %c : tensor<?x1x1x4xf32>, tensor<?x?xf32>, tensor<?x6xf32>
}
