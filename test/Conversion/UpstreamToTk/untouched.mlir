// What tk cannot compute stays exactly as it is, even if it is dead or folds.
// RUN: tk-opt %s > %t
// RUN: tk-opt %s --convert-upstream-to-tk | diff %t -
// RUN: tk-opt %s --convert-tk-to-linalg | diff %t -
// RUN: tk-opt %s --convert-tk-to-vector | diff %t -

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#DCSR = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed, j : compressed)}>
!m = tensor<4x4xf32>

func.func @other_format(%a: tensor<4x4xf32, #DCSR>, %b: !m) -> !m {
  %c = linalg.matmul ins(%a, %b : tensor<4x4xf32, #DCSR>, !m) outs(%b : !m) -> !m
  return %c : !m
}

func.func @other_user(%a: tensor<4x4xf32, #CSR>, %b: !m) -> (!m, index) {
  %c = linalg.matmul ins(%a, %b : tensor<4x4xf32, #CSR>, !m) outs(%b : !m) -> !m
  %count = sparse_tensor.number_of_entries %a : tensor<4x4xf32, #CSR>
  return %c, %count : !m, index
}

func.func @both_sparse(%a: tensor<4x4xf32, #CSR>, %b: !m) -> !m {
  %c = linalg.matmul ins(%a, %a : tensor<4x4xf32, #CSR>, tensor<4x4xf32, #CSR>) outs(%b : !m) -> !m
  return %c : !m
}

func.func @other_types(%x: tensor<4xf128>, %buffer: memref<4xf32>) -> tensor<4xf128> {
  %one = arith.constant 1 : i32
  %two = arith.addi %one, %one : i32
  linalg.softmax dimension(0) ins(%buffer : memref<4xf32>) outs(%buffer : memref<4xf32>)
  %y = linalg.softmax dimension(0) ins(%x : tensor<4xf128>) outs(%x : tensor<4xf128>) -> tensor<4xf128>
  return %y : tensor<4xf128>
}

// This one does broadcast when %x has size 1.
func.func @real_broadcast(%x: tensor<?xf32>, %size: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %own = tensor.dim %x, %c0 : tensor<?xf32>
  %larger = arith.maxui %own, %size : index
  %is_one = arith.cmpi eq, %own, %c1 : index
  %y = scf.if %is_one -> tensor<?xf32> {
    %init = tensor.empty(%larger) : tensor<?xf32>
    %repeated = linalg.generic {indexing_maps = [affine_map<(i) -> (0)>, affine_map<(i) -> (i)>],
                                iterator_types = ["parallel"]}
        ins(%x : tensor<?xf32>) outs(%init : tensor<?xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?xf32>
    scf.yield %repeated : tensor<?xf32>
  } else {
    scf.yield %x : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}
