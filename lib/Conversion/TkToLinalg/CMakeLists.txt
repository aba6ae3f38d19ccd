tk_add_library(TkToLinalg
  AssociativeScan.cpp
  Scan.cpp
  ScatterNd.cpp
  Softmax.cpp
  SparseMatmul.cpp
  Tensors.cpp
  TkToLinalg.cpp
  LINK_LIBS TkConversionCommon)
