tk_add_library(TkToLinalg
  Scan.cpp
  ScatterNd.cpp
  Softmax.cpp
  SparseMatmul.cpp
  Tensors.cpp
  TkToLinalg.cpp
  LINK_LIBS TkConversionCommon)
