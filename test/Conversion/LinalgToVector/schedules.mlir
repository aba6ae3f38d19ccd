// RUN: tk-opt %s --tk-vectorize-linalg="triple=x86_64 chip=znver3" --canonicalize \
// RUN: | FileCheck %s -DLANES=8 --implicit-check-not=linalg. --implicit-check-not=math.
// RUN: tk-opt %s --tk-vectorize-linalg="triple=x86_64 chip=znver4" --canonicalize \
// RUN: | FileCheck %s -DLANES=16
// RUN: tk-opt %s --tk-vectorize-linalg="triple=aarch64 chip=generic" --canonicalize \
// RUN: | FileCheck %s -DLANES=4

// CHECK-LABEL: @small_work_stays_on_one_thread
// CHECK-NOT: scf.parallel
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: vector.store {{.*}} vector<[[LANES]]xf32>
func.func @small_work_stays_on_one_thread(%x: memref<16x32xf32>, %y: memref<16x32xf32>) {
  linalg.exp ins(%x : memref<16x32xf32>) outs(%y : memref<16x32xf32>)
  return
}

// CHECK-LABEL: @strided_copy
// CHECK: scf.parallel
// CHECK: vector.load {{.*}} vector<[[LANES]]xf32>
// CHECK-NOT: memref.copy
func.func @strided_copy(%x: memref<?x?xf32, strided<[?, 1], offset: ?>>, %y: memref<?x?xf32>) {
  memref.copy %x, %y : memref<?x?xf32, strided<[?, 1], offset: ?>> to memref<?x?xf32>
  return
}

// CHECK-LABEL: @transposes_in_registers
// CHECK: scf.parallel
// CHECK: vector.shuffle {{.*}} vector<[[LANES]]xf32>
func.func @transposes_in_registers(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  linalg.transpose ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: @many_rows_need_no_scratch
// CHECK-NOT: memref.alloc
// CHECK: scf.parallel
// CHECK: %{{.*}}:4 = scf.for {{.*}} -> (vector<[[LANES]]xf32>,
func.func @many_rows_need_no_scratch(%x: memref<4096x1024xf32>, %y: memref<4096xf32>) {
  linalg.reduce { arith.addf } ins(%x : memref<4096x1024xf32>) outs(%y : memref<4096xf32>) dimensions = [1]
  return
}

// CHECK-LABEL: @one_long_row_is_split
// CHECK-NOT: tk.concurrency
// CHECK: memref.alloc
// CHECK: scf.parallel
// CHECK: memref.dealloc
func.func @one_long_row_is_split(%x: memref<1048576xf32>, %y: memref<f32>) {
  linalg.dot ins(%x, %x : memref<1048576xf32>, memref<1048576xf32>) outs(%y : memref<f32>)
  return
}

// CHECK-LABEL: @matmul_holds_a_tile_in_registers
// CHECK: scf.parallel
// CHECK: %{{.*}}:{{12|24}} = scf.for {{.*}} -> (vector<[[LANES]]xf32>,
func.func @matmul_holds_a_tile_in_registers(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

// CHECK-LABEL: @odd_maps_are_threaded
// CHECK: scf.parallel
// CHECK: memref.store
func.func @odd_maps_are_threaded(%x: memref<?xf32>, %filter: memref<3xf32>, %y: memref<?xf32>) {
  linalg.conv_1d ins(%x, %filter : memref<?xf32>, memref<3xf32>) outs(%y : memref<?xf32>)
  return
}

// CHECK-LABEL: @side_effects_stay_in_order
// CHECK-NOT: scf.parallel
// CHECK: memref.store
func.func @side_effects_stay_in_order(%x: memref<?xf32>, %y: memref<?xf32>, %last: memref<f32>) {
  linalg.map ins(%x : memref<?xf32>) outs(%y : memref<?xf32>) (%value: f32, %old: f32) {
    memref.store %value, %last[] : memref<f32>
    linalg.yield %value : f32
  }
  return
}
