// The probabilities of each row's classes, and their running sum.
func.func @main(%logits: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %p = tk.softmax %logits axis(-1) : tensor<?x?xf32>
  %sum = tk.scan add %p axis(-1) : tensor<?x?xf32>
  return %p, %sum : tensor<?x?xf32>, tensor<?x?xf32>
}
