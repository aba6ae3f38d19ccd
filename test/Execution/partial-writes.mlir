// What a linalg op does not write keeps the value that it has in `outs`.

// RUN: %python %S/Inputs/run_cases.py %s %{run}

!m = tensor<?x?xi32>
!v = tensor<?xi32>
#each = affine_map<(i) -> (i)>
#diagonal = affine_map<(i) -> (i, i)>
#first_row = affine_map<(i) -> (0, i)>

// CASE: parts | [[1, 2], [3, 4]] | [[5, 6], [7, 8]] | [10, 20]
// GIVES: dense<[[10, 2], [3, 20]]> : tensor<2x2xi32> | dense<[[5, 2], [3, 8]]> : tensor<2x2xi32> | dense<[[20, 40], [10, 20]]> : tensor<2x2xi32> | dense<[[1, 10], [3, 20]]> : tensor<2x2xi32>
func.func @parts(%a: !m, %b: !m, %v: !v) -> (!m, !m, !m, !m) {
  %set = linalg.generic {indexing_maps = [#each, #diagonal], iterator_types = ["parallel"]}
      ins(%v : !v) outs(%a : !m) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> !m

  // Not a copy of %b, though the maps are equal.
  %copied = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
      ins(%b : !m) outs(%a : !m) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> !m

  // The broadcast is needed for more than the row that is read.
  %rows = linalg.broadcast ins(%v : !v) outs(%a : !m) dimensions = [0]
  %doubled = linalg.generic {indexing_maps = [#first_row, #first_row], iterator_types = ["parallel"]}
      ins(%rows : !m) outs(%rows : !m) {
  ^bb0(%x: i32, %old: i32):
    %twice = arith.addi %x, %x : i32
    linalg.yield %twice : i32
  } -> !m

  // Folding takes away the only use of the old value.
  %column = linalg.generic {indexing_maps = [#each, affine_map<(i) -> (i, 1)>], iterator_types = ["parallel"]}
      ins(%v : !v) outs(%a : !m) {
  ^bb0(%x: i32, %old: i32):
    %zero = arith.subi %old, %old : i32
    %sum = arith.addi %x, %zero : i32
    linalg.yield %sum : i32
  } -> !m
  return %set, %copied, %doubled, %column : !m, !m, !m, !m
}

// CASE: spaced | [1, 2, 3, 4, 5] | [10, 20]
// GIVES: dense<[1, 10, 3, 20, 5]> : tensor<5xi32>
func.func @spaced(%a: !v, %v: !v) -> !v {
  %y = linalg.generic {indexing_maps = [#each, affine_map<(i) -> (2 * i + 1)>], iterator_types = ["parallel"]}
      ins(%v : !v) outs(%a : !v) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> !v
  return %y : !v
}

// A reduction over nothing writes nothing.
// CASE: last | dense<> : tensor<2x0xi32> | [10, 20]
// GIVES: dense<[10, 20]> : tensor<2xi32>
func.func @last(%a: !m, %v: !v) -> !v {
  %y = linalg.reduce ins(%a : !m) outs(%v : !v) dimensions = [1] (%x: i32, %old: i32) {
    linalg.yield %x : i32
  }
  return %y : !v
}

// The result is as large as `outs`, and not as the part that is written.
// CASE: sized | [1, 2, 3, 4] | [10, 20] | 3
// GIVES: dense<[1, 11, 14, 34]> : tensor<4xi32> | dense<[2, 20, 6, 40]> : tensor<4xi32> | dense<[1, 10, 3, 20]> : tensor<4xi32> | 20 : i32
// CASE: sized | [1, 2, 3, 4] | [10, 20] | 4
// FAILS: index 4 is out of range for dimension 0 of size 4
func.func @sized(%a: !v, %v: !v, %k: index) -> (!v, !v, !v, i32) {
  %y = linalg.generic {indexing_maps = [#each, affine_map<(i) -> (2 * i + 1)>], iterator_types = ["parallel"]}
      ins(%v : !v) outs(%a : !v) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> !v
  %sums = tk.scan add %y axis(0) : !v
  %doubled = linalg.add ins(%y, %y : !v, !v) outs(%y : !v) -> !v
  %one = tensor.extract %y[%k] : !v
  return %sums, %doubled, %y, %one : !v, !v, !v, i32
}
