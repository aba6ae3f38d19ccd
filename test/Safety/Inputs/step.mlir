// Counts each index into `counts`, and also gives their running sums, twice.
func.func @step(%counts: tensor<?xi32> {tk.donated}, %indices: tensor<?x1xi32>,
                %ones: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %added = tk.scatter_nd add %counts, %indices, %ones
    : (tensor<?xi32>, tensor<?x1xi32>, tensor<?xi32>) -> tensor<?xi32>
  %sums = tk.scan add %added axis(0) : tensor<?xi32>
  return %added, %sums, %sums : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
}
