// A linalg op reads the operands that its body uses, and no others.

// RUN: %python %S/Inputs/run_cases.py %s %{run}

!v = tensor<?xi32>
#each = affine_map<(i) -> (i)>

// CASE: ignored | [1, 2, 3] | [10, 20, 30]
// GIVES: dense<[20, 40, 60]> : tensor<3xi32> | dense<[1, 3, 6]> : tensor<3xi32>
func.func @ignored(%x: !v, %z: !v) -> (!v, !v) {
  %sums = tk.scan add %x axis(0) : !v
  %y = linalg.map ins(%sums, %z : !v, !v) outs(%z : !v) (%unused: i32, %w: i32, %old: i32) {
    %twice = arith.addi %w, %w : i32
    linalg.yield %twice : i32
  }
  return %y, %sums : !v, !v
}

// CASE: ignored_broadcast | [1] | [10, 20, 30]
// GIVES: dense<[20, 40, 60]> : tensor<3xi32>
func.func @ignored_broadcast(%x: !v, %z: !v) -> !v {
  %sums = tk.scan add %x axis(0) : !v
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (0)>, #each, #each], iterator_types = ["parallel"]}
      ins(%sums, %z : !v, !v) outs(%z : !v) {
  ^bb0(%unused: i32, %w: i32, %old: i32):
    %twice = arith.addi %w, %w : i32
    linalg.yield %twice : i32
  } -> !v
  return %y : !v
}

// CASE: map_reads_outs | [1, 2, 3] | [10, 20, 30]
// GIVES: dense<[11, 23, 36]> : tensor<3xi32> | dense<[10, 40, 90]> : tensor<3xi32>
func.func @map_reads_outs(%x: !v, %z: !v) -> (!v, !v) {
  %sums = tk.scan add %x axis(0) : !v
  %in_kernel = linalg.map ins(%sums : !v) outs(%z : !v) (%u: i32, %old: i32) {
    %sum = arith.addi %u, %old : i32
    linalg.yield %sum : i32
  }
  %alone = linalg.map ins(%x : !v) outs(%z : !v) (%u: i32, %old: i32) {
    %product = arith.muli %u, %old : i32
    linalg.yield %product : i32
  }
  return %in_kernel, %alone : !v, !v
}
