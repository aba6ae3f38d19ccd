// Each token's probability, and the total of those before it.
func.func @rank(%logits: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %p = tk.softmax %logits axis(-1) : tensor<?x?xf32>
  %before = tk.scan add %p axis(-1) exclusive : tensor<?x?xf32>
  return %p, %before : tensor<?x?xf32>, tensor<?x?xf32>
}

func.func @count(%counts: tensor<?xi32> {tk.donated}, %tokens: tensor<?x1xi64>,
                 %ones: tensor<?xi32>) -> tensor<?xi32> {
  %sum = tk.scatter_nd add %counts, %tokens, %ones
    : (tensor<?xi32>, tensor<?x1xi64>, tensor<?xi32>) -> tensor<?xi32>
  return %sum : tensor<?xi32>
}
