tk_add_library(TkLinalgToVector
  LanesAcross.cpp
  LanesAlong.cpp
  Matmul.cpp
  ScalarLoops.cpp
  Tiling.cpp
  Transpose.cpp
  VectorizeLinalg.cpp
  LINK_LIBS TkConversionCommon TkExpandMath TkToVector)
