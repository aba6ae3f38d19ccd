// RUN: tk-opt %s --convert-upstream-to-tk | FileCheck %s

!m = tensor<?x4xf32>
#fill = {indexing_maps = [affine_map<(i, j) -> (i, j)>],
         iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @asserted
// CHECK: cf.assert
// CHECK-NOT: linalg.generic
// CHECK: return %arg0
func.func @asserted(%x: !m, %rows: index) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %c0 : !m
  %same = arith.cmpi eq, %size, %rows : index
  cf.assert %same, "mismatched size for broadcast"
  %empty = tensor.empty(%rows) : !m
  %y = linalg.generic #fill outs(%empty : !m) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %repeats = arith.cmpi eq, %size, %c1 : index
    %row = arith.select %repeats, %c0, %i : index
    %element = tensor.extract %x[%row, %j] : !m
    linalg.yield %element : f32
  } -> !m
  return %y : !m
}

// CHECK-LABEL: @may_repeat
// CHECK: %[[Y:.*]] = linalg.generic
// CHECK: return %[[Y]]
func.func @may_repeat(%x: !m, %rows: index) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %c0 : !m
  %empty = tensor.empty(%rows) : !m
  %y = linalg.generic #fill outs(%empty : !m) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %repeats = arith.cmpi eq, %size, %c1 : index
    %row = arith.select %repeats, %c0, %i : index
    %element = tensor.extract %x[%row, %j] : !m
    linalg.yield %element : f32
  } -> !m
  return %y : !m
}

// CHECK-LABEL: @tests_another_size
// CHECK: %[[Y:.*]] = linalg.generic
// CHECK: return %[[Y]]
func.func @tests_another_size(%x: !m, %other: index) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %c0 : !m
  %empty = tensor.empty(%size) : !m
  %y = linalg.generic #fill outs(%empty : !m) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %repeats = arith.cmpi eq, %other, %c1 : index
    %row = arith.select %repeats, %c0, %i : index
    %element = tensor.extract %x[%row, %j] : !m
    linalg.yield %element : f32
  } -> !m
  return %y : !m
}
