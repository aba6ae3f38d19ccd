// One graph-convolution layer that scores 32 ordered classes for each node, and
// cuts each node's probabilities off where they reach a given total.

!edges = tensor<?x2xi64>
!vector = tensor<?xf32>
!features = tensor<?x64xf32>
!scores = tensor<?x32xf32>

#each = affine_map<(node, class) -> (node, class)>
#node = affine_map<(node, class) -> (node)>

func.func @main(%edges: !edges, %strengths: !vector, %features: !features,
                %weights: tensor<64x32xf32>, %total: f32) -> (!scores, !scores) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %nodes = tensor.dim %features, %c0 : !features
  %count = tensor.dim %edges, %c0 : !edges
  %empty = tensor.empty(%nodes) : !scores

  // A node's degree: its own weight of 1, plus the strengths of its edges.
  %rows = tensor.extract_slice %edges[0, 0] [%count, 1] [1, 1] : !edges to tensor<?x1xi64>
  %ones = tensor.splat %one[%nodes] : !vector
  %degrees = tk.scatter_nd add %ones, %rows, %strengths
    : (!vector, tensor<?x1xi64>, !vector) -> !vector

  // The weighted mean of a node's own scores and its neighbours'.
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !scores) -> !scores
  %own = linalg.matmul ins(%features, %weights : !features, tensor<64x32xf32>)
    outs(%zeros : !scores) -> !scores
  %gathered = tk.sparse_matmul coo(%edges, %strengths) shape[%nodes, %nodes], %own
    : (!edges, !vector, !scores) -> !scores
  %means = linalg.generic
      {indexing_maps = [#each, #each, #node, #each], iterator_types = ["parallel", "parallel"]}
      ins(%own, %gathered, %degrees : !scores, !scores, !vector) outs(%empty : !scores) {
  ^bb0(%mine: f32, %theirs: f32, %degree: f32, %unused: f32):
    %sum = arith.addf %mine, %theirs : f32
    %mean = arith.divf %sum, %degree : f32
    linalg.yield %mean : f32
  } -> !scores

  // Each class keeps as much of its probability as still fits in the total.
  %probabilities = tk.softmax %means axis(1) : !scores
  %taken = tk.scan add %probabilities axis(1) exclusive : !scores
  %kept = linalg.map ins(%probabilities, %taken : !scores, !scores) outs(%empty : !scores)
    (%probability: f32, %before: f32, %unused: f32) {
    %left = arith.subf %total, %before : f32
    %room = arith.maximumf %left, %zero : f32
    %share = arith.minimumf %probability, %room : f32
    linalg.yield %share : f32
  }
  return %probabilities, %kept : !scores, !scores
}
