// RUN: tk-opt %s --split-input-file --convert-tm-tensor-to-tk | FileCheck %s --implicit-check-not=tm_tensor

// Rows lose their dimension of size 1, and nothing else is left.

// CHECK-LABEL: func @rows
// CHECK-SAME: (%[[DEST:.*]]: tensor<7x5xf32>, %[[INDICES:.*]]: tensor<9x1xi64>, %[[UPDATES:.*]]: tensor<9x5xf32>)
// CHECK-NEXT: %[[Y:.*]] = tk.scatter_nd max %[[DEST]], %[[INDICES]], %[[UPDATES]] wrap_negative unique :
// CHECK-NEXT: return %[[Y]]
func.func @rows(%dest: tensor<7x5xf32>, %indices: tensor<9x1xi64>, %rows: tensor<9x5xf32>) -> tensor<7x5xf32> {
  %updates = tensor.expand_shape %rows [[0], [1, 2]] output_shape [9, 1, 5] : tensor<9x5xf32> into tensor<9x1x5xf32>
  %y = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true)
      ins(%updates, %indices : tensor<9x1x5xf32>, tensor<9x1xi64>) outs(%dest : tensor<7x5xf32>) {
  ^bb0(%update: f32, %old: f32):
    %new = arith.maximumf %update, %old : f32
    tm_tensor.yield %new : f32
  } -> tensor<7x5xf32>
  return %y : tensor<7x5xf32>
}

// -----

// The first component counts the rows of a 3 x 9 grid. In the second scatter it
// counts the columns of a 9 x 3 one, which the index does not share, so it stays.

#each = affine_map<(i, j) -> (i, j)>
// CHECK-LABEL: func @counting
// CHECK: tk.scatter_nd assign {{.*}} axis(1) batch_dims(1) : (tensor<3x7xf32>, tensor<3x9x1xi32>, tensor<3x9xf32>)
// CHECK: tk.scatter_nd assign {{.*}} : (tensor<3x7xf32>, tensor<27x2xi32>, tensor<27xf32>)
func.func @counting(%dest: tensor<3x7xf32>, %index: tensor<3x9xi32>, %updates: tensor<27xf32>) -> (tensor<3x7xf32>, tensor<3x7xf32>) {
  %given = tensor.collapse_shape %index [[0, 1]] : tensor<3x9xi32> into tensor<27xi32>
  %last = tensor.expand_shape %given [[0, 1]] output_shape [27, 1] : tensor<27xi32> into tensor<27x1xi32>

  %wide = tensor.empty() : tensor<3x9xi32>
  %rows = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel", "parallel"]} outs(%wide : tensor<3x9xi32>) {
  ^bb0(%out: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    linalg.yield %n : i32
  } -> tensor<3x9xi32>
  %flat_rows = tensor.collapse_shape %rows [[0, 1]] : tensor<3x9xi32> into tensor<27xi32>
  %first = tensor.expand_shape %flat_rows [[0, 1]] output_shape [27, 1] : tensor<27xi32> into tensor<27x1xi32>
  %by_row = tensor.concat dim(1) %first, %last : (tensor<27x1xi32>, tensor<27x1xi32>) -> tensor<27x2xi32>
  %y = tm_tensor.scatter {dimension_map = array<i64: 0, 1>} unique_indices(true)
      ins(%updates, %by_row : tensor<27xf32>, tensor<27x2xi32>) outs(%dest : tensor<3x7xf32>) {
  ^bb0(%update: f32, %old: f32):
    tm_tensor.yield %update : f32
  } -> tensor<3x7xf32>

  %tall = tensor.empty() : tensor<9x3xi32>
  %columns = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel", "parallel"]} outs(%tall : tensor<9x3xi32>) {
  ^bb0(%out: i32):
    %j = linalg.index 1 : index
    %n = arith.index_cast %j : index to i32
    linalg.yield %n : i32
  } -> tensor<9x3xi32>
  %flat_columns = tensor.collapse_shape %columns [[0, 1]] : tensor<9x3xi32> into tensor<27xi32>
  %other = tensor.expand_shape %flat_columns [[0, 1]] output_shape [27, 1] : tensor<27xi32> into tensor<27x1xi32>
  %by_column = tensor.concat dim(1) %other, %last : (tensor<27x1xi32>, tensor<27x1xi32>) -> tensor<27x2xi32>
  %z = tm_tensor.scatter {dimension_map = array<i64: 0, 1>} unique_indices(true)
      ins(%updates, %by_column : tensor<27xf32>, tensor<27x2xi32>) outs(%dest : tensor<3x7xf32>) {
  ^bb0(%update: f32, %old: f32):
    tm_tensor.yield %update : f32
  } -> tensor<3x7xf32>
  return %y, %z : tensor<3x7xf32>, tensor<3x7xf32>
}
