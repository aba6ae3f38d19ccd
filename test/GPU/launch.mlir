// Hand-written kernels that use each feature of the simulator, under several
// orders of blocks, warps and lanes.

// DEFINE: %{run} = tk-run %s --target=cuda-sim
// RUN: %{run} --entry=reverse --input='dense<[1, 2, 3, 4, 5]> : tensor<5xi32>' | FileCheck %s --check-prefix=REVERSE
// RUN: %{run} --entry=shuffles | FileCheck %s --check-prefix=SHUFFLES
// RUN: env TK_SIM_SEED=1 %{run} --entry=chain | FileCheck %s --check-prefix=CHAIN
// RUN: env TK_SIM_SEED=2 %{run} --entry=chain | FileCheck %s --check-prefix=CHAIN
// RUN: %{run} --entry=grid | FileCheck %s --check-prefix=GRID

// The seed alone decides the order in which blocks start.
// RUN: env TK_SIM_SEED=1 %{run} --entry=order > %t.1
// RUN: env TK_SIM_SEED=1 %{run} --entry=order | diff - %t.1
// RUN: env TK_SIM_SEED=2 %{run} --entry=order | not diff - %t.1
// RUN: env TK_SIM_SEED=one not %{run} --entry=order 2>&1 | FileCheck %s --check-prefix=SEED
// SEED: TK_SIM_SEED must be a whole number, but is 'one'

// RUN: tk-compile %s --target=cuda --chip=sm_90 --emit=ptx -o - | FileCheck %s --check-prefix=PTX
// PTX: .target sm_90
// PTX: .entry tk_entry_reverse_{{[0-9]+}}(
// PTX: .maxntid 1024
// PTX: st.shared
// PTX: bar.sync
// PTX: shfl.sync.bfly

!shared = memref<64xi32, #gpu.address_space<workgroup>>

// REVERSE: dense<[5, 4, 3, 2, 1]>
func.func @reverse(%x: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %in = bufferization.to_buffer %x read_only : tensor<?xi32> to memref<?xi32>
  %out = memref.alloc(%n) : memref<?xi32>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    %shared = memref.alloca() : !shared
    %mine = memref.load %in[%t] : memref<?xi32>
    memref.store %mine, %shared[%t] : !shared
    gpu.barrier
    %last = arith.subi %n, %c1 : index
    %mirror = arith.subi %last, %t : index
    %other = memref.load %shared[%mirror] : !shared
    memref.store %other, %out[%t] : memref<?xi32>
    gpu.terminator
  }
  %y = bufferization.to_tensor %out restrict : memref<?xi32> to tensor<?xi32>
  return %y : tensor<?xi32>
}

// A lane with no source keeps its own value.
// SHUFFLES: [3, 2, 1, 0, 7, 6, 5, 4], [0, 1, 2, 0, 1, 2, 3, 4], [3, 4, 5, 6, 7, 5, 6, 7], [3, 3, 3, 3, 3, 3, 3, 3]
func.func @shuffles() -> tensor<4x8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %offset = arith.constant 3 : i32
  %width = arith.constant 8 : i32
  %warp = arith.constant 32 : i32
  %out = memref.alloc() : memref<4x8xi32>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %lane = arith.index_cast %t : index to i32
    %xor:2 = gpu.shuffle xor %lane, %offset, %width : i32
    %up:2 = gpu.shuffle up %lane, %offset, %warp : i32
    %down:2 = gpu.shuffle down %lane, %offset, %width : i32
    %idx:2 = gpu.shuffle idx %lane, %offset, %width : i32
    memref.store %xor#0, %out[%c0, %t] : memref<4x8xi32>
    memref.store %up#0, %out[%c1, %t] : memref<4x8xi32>
    memref.store %down#0, %out[%c2, %t] : memref<4x8xi32>
    memref.store %idx#0, %out[%c3, %t] : memref<4x8xi32>
    gpu.terminator
  }
  %y = bufferization.to_tensor %out restrict : memref<4x8xi32> to tensor<4x8xi32>
  return %y : tensor<4x8xi32>
}

// Each block takes a ticket, and spins until the one before it has had its turn.
// CHAIN: dense<[500, 500]>
func.func @chain() -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %blocks = arith.constant 500 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %state = memref.alloc() : memref<2xi32>
  memref.store %zero, %state[%c0] : memref<2xi32>
  memref.store %zero, %state[%c1] : memref<2xi32>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %ticket = memref.atomic_rmw addi %one, %state[%c0] : (i32, memref<2xi32>) -> i32
    scf.while : () -> () {
      %turn = memref.atomic_rmw maxs %zero, %state[%c1] : (i32, memref<2xi32>) -> i32
      %waits = arith.cmpi ne, %turn, %ticket : i32
      scf.condition(%waits)
    } do {
      scf.yield
    }
    %old = memref.atomic_rmw addi %one, %state[%c1] : (i32, memref<2xi32>) -> i32
    gpu.terminator
  }
  %y = bufferization.to_tensor %state restrict : memref<2xi32> to tensor<2xi32>
  return %y : tensor<2xi32>
}

// GRID{LITERAL}: dense<[[0, 1, 2], [10, 11, 12]]>
func.func @grid() -> tensor<2x3xindex> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %out = memref.alloc() : memref<2x3xindex>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c2)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c3, %sz = %c1) {
    %tens = arith.muli %bz, %c10 : index
    %number = arith.addi %tens, %ty : index
    memref.store %number, %out[%bz, %ty] : memref<2x3xindex>
    gpu.terminator
  }
  %y = bufferization.to_tensor %out restrict : memref<2x3xindex> to tensor<2x3xindex>
  return %y : tensor<2x3xindex>
}

func.func @order() -> tensor<16xi32> {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %tickets = memref.alloc() : memref<i32>
  %out = memref.alloc() : memref<16xi32>
  memref.store %zero, %tickets[] : memref<i32>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c16, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %ticket = memref.atomic_rmw addi %one, %tickets[] : (i32, memref<i32>) -> i32
    memref.store %ticket, %out[%b] : memref<16xi32>
    gpu.terminator
  }
  %y = bufferization.to_tensor %out restrict : memref<16xi32> to tensor<16xi32>
  return %y : tensor<16xi32>
}
