// One program for each linalg schedule.

func.func @elementwise(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = math.exp %x : tensor<?xf32>
  %1 = math.sqrt %0 : tensor<?xf32>
  %2 = math.sin %1 : tensor<?xf32>
  %3 = math.absf %2 : tensor<?xf32>
  %4 = math.fma %3, %x, %y : tensor<?xf32>
  %5 = arith.maxnumf %4, %y : tensor<?xf32>
  %6 = math.powf %5, %y : tensor<?xf32>
  %7 = math.round %6 : tensor<?xf32>
  return %7 : tensor<?xf32>
}

func.func @reduce(%x: tensor<?x?xf64>, %init: tensor<?xf64>) -> tensor<?xf64> {
  %y = linalg.reduce { arith.maximumf } ins(%x : tensor<?x?xf64>) outs(%init : tensor<?xf64>) dimensions = [1]
  return %y : tensor<?xf64>
}

func.func @matmul(%a: tensor<?x?xbf16>, %b: tensor<?x?xf16>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<?x?xbf16>, tensor<?x?xf16>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

func.func @gather(%table: tensor<?xf32>, %indices: tensor<?xindex>, %init: tensor<?xf32>) -> tensor<?xf32> {
  %y = linalg.map ins(%indices : tensor<?xindex>) outs(%init : tensor<?xf32>) (%i: index, %old: f32) {
    %element = tensor.extract %table[%i] : tensor<?xf32>
    linalg.yield %element : f32
  }
  return %y : tensor<?xf32>
}
