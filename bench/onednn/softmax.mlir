// Every softmax is one of these, as [outer, length, inner].

func.func @softmax(%x: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %y = tk.softmax %x axis(1) : tensor<?x?x?xf32>
  return %y : tensor<?x?x?xf32>
}

func.func @log_softmax(%x: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %y = tk.softmax %x axis(1) log : tensor<?x?x?xf32>
  return %y : tensor<?x?x?xf32>
}
