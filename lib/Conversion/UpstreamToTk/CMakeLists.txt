tk_add_library(TkUpstreamToTk
  Broadcasts.cpp
  Matmul.cpp
  Scatter.cpp
  Softmax.cpp
  SparseArguments.cpp
  UpstreamToTk.cpp
  LINK_LIBS TkConversionCommon)
