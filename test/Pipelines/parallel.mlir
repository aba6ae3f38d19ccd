// Parallel loops, and checks within them.

// DEFINE: %{run} = tk-run %s --target=cpu
// RUN: env TK_NUM_THREADS=3 %{run} --entry=forall --input=3 --input=2 | FileCheck %s --check-prefix=FORALL
// RUN: tk-run %s --target=reference --entry=forall --input=3 --input=2 | FileCheck %s --check-prefix=FORALL
// FORALL: dense<{{\[}}[0, 1], [10, 11], [20, 21]]> : tensor<3x2xindex>
// RUN: %{run} --entry=forall --input=3 --input=0 | FileCheck %s --check-prefix=EMPTY
// EMPTY: dense<> : tensor<3x0xindex>
func.func @forall(%m: index, %n: index) -> tensor<?x?xindex> {
  %c10 = arith.constant 10 : index
  %empty = tensor.empty(%m, %n) : tensor<?x?xindex>
  %result = scf.forall (%i, %j) in (%m, %n) shared_outs(%out = %empty) -> tensor<?x?xindex> {
    %tens = arith.muli %i, %c10 : index
    %value = arith.addi %tens, %j : index
    %tile = tensor.from_elements %value : tensor<1x1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i, %j] [1, 1] [1, 1]
        : tensor<1x1xindex> into tensor<?x?xindex>
    }
  }
  return %result : tensor<?x?xindex>
}

// Each task has its own stack buffer, and a loop does not grow the stack.
// RUN: env TK_NUM_THREADS=16 %{run} --entry=scratch --input=1000000 | FileCheck %s --check-prefix=SCRATCH
// SCRATCH: 1999998000000 : i64
// SCRATCH: 16 : index
func.func @scratch(%n: index) -> (i64, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %total = memref.alloca() : memref<i64>
  memref.store %zero, %total[] : memref<i64>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %scratch = memref.alloca() : memref<64xi64>
    %value = arith.index_cast %i : index to i64
    %lanes = vector.broadcast %value : i64 to vector<4xi64>
    vector.store %lanes, %scratch[%c0] : memref<64xi64>, vector<4xi64>
    %loaded = vector.load %scratch[%c0] : memref<64xi64>, vector<4xi64>
    %sum = vector.reduction <add>, %loaded : vector<4xi64> into i64
    %old = memref.atomic_rmw addi %sum, %total[] : (i64, memref<i64>) -> i64
  }
  %result = memref.load %total[] : memref<i64>
  %threads = tk.concurrency
  return %result, %threads : i64, index
}

// The lowest failing iteration is reported, however the loop is divided.
// RUN: env TK_NUM_THREADS=1 not %{run} --entry=failing --input=100000 2>&1 | FileCheck %s --check-prefix=FAIL
// RUN: env TK_NUM_THREADS=16 not %{run} --entry=failing --input=100000 2>&1 | FileCheck %s --check-prefix=FAIL
// FAIL: tk-run: error: 40002 is not under 40000
func.func @failing(%n: index) {
  %c3 = arith.constant 3 : index
  %limit = arith.constant 40000 : i64
  scf.parallel (%i) = (%c3) to (%n) step (%c3) {
    %value = arith.index_cast %i : index to i64
    %ok = arith.cmpi slt, %value, %limit : i64
    tk.check %ok, "{} is not under {}" (%value, %limit)
  }
  return
}

// RUN: env TK_NUM_THREADS=many not %{run} --entry=failing --input=1 2>&1 | FileCheck %s --check-prefix=THREADS
// THREADS: error: TK_NUM_THREADS must be a number from 1 to 1024, but is 'many'
