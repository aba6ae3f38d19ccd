// RUN: tk-opt %s --tk-prepare-rows | FileCheck %s

!m = tensor<8x8xf32>

// CHECK-LABEL: @shared_zeros
// CHECK: %[[EMPTY:.*]] = tensor.empty
// CHECK: %[[ZEROS:.*]] = linalg.fill {{.*}} outs(%[[EMPTY]]
// CHECK: linalg.matmul {{.*}} outs(%[[ZEROS]]
// CHECK: %[[OTHER_EMPTY:.*]] = tensor.empty
// CHECK: %[[OTHER_ZEROS:.*]] = linalg.fill {{.*}} outs(%[[OTHER_EMPTY]]
// CHECK: linalg.matmul {{.*}} outs(%[[OTHER_ZEROS]]
func.func @shared_zeros(%a: !m, %b: !m) -> !m {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %ab = linalg.matmul ins(%a, %b : !m, !m) outs(%zeros : !m) -> !m
  %abb = linalg.matmul ins(%ab, %b : !m, !m) outs(%zeros : !m) -> !m
  return %abb : !m
}

#sum = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
        iterator_types = ["reduction"]}

// CHECK-LABEL: @sum_of_picks
// CHECK: %[[PICKS:.*]] = linalg.generic {{.*}} ["parallel"]
// CHECK:   tk.kernel.lookup
// CHECK: linalg.generic {{.*}} ["reduction"]} ins(%{{.*}}, %[[PICKS]] :
// CHECK-NOT: tk.kernel.lookup
// CHECK: return
func.func @sum_of_picks(%x: !m, %labels: tensor<8xindex>, %start: tensor<f32>) -> tensor<f32> {
  %table = linalg.exp ins(%x : !m) outs(%x : !m) -> !m
  %y = linalg.generic #sum ins(%labels : tensor<8xindex>) outs(%start : tensor<f32>) {
  ^bb0(%label: index, %total: f32):
    %row = linalg.index 0 : index
    %pick = tk.kernel.lookup %table[%row, %label] chooses [1] : !m
    %next = arith.addf %total, %pick : f32
    linalg.yield %next : f32
  } -> tensor<f32>
  return %y : tensor<f32>
}

// An argument is in memory anyway.
// CHECK-LABEL: @picks_of_an_argument
// CHECK-NEXT: linalg.generic {{.*}} ["reduction"]
// CHECK: tk.kernel.lookup
func.func @picks_of_an_argument(%table: !m, %labels: tensor<8xindex>, %start: tensor<f32>) -> tensor<f32> {
  %y = linalg.generic #sum ins(%labels : tensor<8xindex>) outs(%start : tensor<f32>) {
  ^bb0(%label: index, %total: f32):
    %row = linalg.index 0 : index
    %pick = tk.kernel.lookup %table[%row, %label] chooses [1] : !m
    %next = arith.addf %total, %pick : f32
    linalg.yield %next : f32
  } -> tensor<f32>
  return %y : tensor<f32>
}
