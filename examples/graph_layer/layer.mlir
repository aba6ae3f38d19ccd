// A graph-attention layer (GAT) with 8 heads of 8 features. Edge e goes from node
// columns[e] to node rows[e], and the edges come in any order.

!ends = tensor<?xi64>
!indices = tensor<?x1xi64>
!flat = tensor<?x64xf32>
!features = tensor<?x8x8xf32>
!scores = tensor<?x8xf32>
!parameters = tensor<8x8xf32>

#each = affine_map<(node, head, feature) -> (node, head, feature)>
#score = affine_map<(node, head, feature) -> (node, head)>
#parameter = affine_map<(node, head, feature) -> (head, feature)>

func.func @main(%rows: !ends, %columns: !ends, %input: !flat, %weights: tensor<64x64xf32>,
                %to_query: !parameters, %to_key: !parameters, %bias: !parameters) -> !features {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %slope = arith.constant 0.2 : f32
  %nodes = tensor.dim %input, %c0 : !flat
  %edges = tensor.dim %rows, %c0 : !ends

  // The dense work: each node's features, and its two scores for each head.
  %zeros = tensor.splat %zero[%nodes] : !flat
  %product = linalg.matmul ins(%input, %weights : !flat, tensor<64x64xf32>)
    outs(%zeros : !flat) -> !flat
  %features = tensor.expand_shape %product [[0], [1, 2]] output_shape [%nodes, 8, 8]
    : !flat into !features
  %no_scores = tensor.splat %zero[%nodes] : !scores
  %queries = linalg.contract indexing_maps = [#each, #parameter, #score]
    ins(%features, %to_query : !features, !parameters) outs(%no_scores : !scores) -> !scores
  %keys = linalg.contract indexing_maps = [#each, #parameter, #score]
    ins(%features, %to_key : !features, !parameters) outs(%no_scores : !scores) -> !scores

  // All that follows becomes one kernel. An edge's score comes from its two ends.
  %row_indices = tensor.expand_shape %rows [[0, 1]] output_shape [%edges, 1] : !ends into !indices
  %column_indices = tensor.expand_shape %columns [[0, 1]] output_shape [%edges, 1]
    : !ends into !indices
  %edge_queries = tk.gather_nd %queries, %row_indices : (!scores, !indices) -> !scores
  %edge_keys = tk.gather_nd %keys, %column_indices : (!scores, !indices) -> !scores
  %empty_scores = tensor.empty(%edges) : !scores
  %scores = linalg.map ins(%edge_queries, %edge_keys : !scores, !scores)
    outs(%empty_scores : !scores) (%query: f32, %key: f32, %unused: f32) {
    %sum = arith.addf %query, %key : f32
    %leak = arith.mulf %sum, %slope : f32
    %leaky_relu = arith.maximumf %sum, %leak : f32
    linalg.yield %leaky_relu : f32
  }

  // Each node takes the mean of its neighbours' features, by a softmax of those scores.
  %attention = tk.segment_softmax ids(%rows) count(%nodes), %scores : (!ends, !scores) -> !scores
  %means = tk.sparse_matmul coo(%rows, %columns, %attention) shape[%nodes, %nodes], %features
    : (!ends, !ends, !scores, !features) -> !features

  %empty = tensor.empty(%nodes) : !features
  %output = linalg.generic
      {indexing_maps = [#each, #parameter, #each],
       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%means, %bias : !features, !parameters) outs(%empty : !features) {
  ^bb0(%mean: f32, %offset: f32, %unused: f32):
    %sum = arith.addf %mean, %offset : f32
    %power = math.exp %sum : f32
    %saturated = arith.subf %power, %one : f32
    %is_positive = arith.cmpf ogt, %sum, %zero : f32
    %elu = arith.select %is_positive, %sum, %saturated : f32
    linalg.yield %elu : f32
  } -> !features
  return %output : !features
}
