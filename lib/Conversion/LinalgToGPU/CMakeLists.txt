tk_add_library(TkLinalgToGPU
  LinalgToGPU.cpp
  Matmul.cpp
  Reduction.cpp
  ThreadPerOutput.cpp
  LINK_LIBS TkConversionCommon TkToGPU)
