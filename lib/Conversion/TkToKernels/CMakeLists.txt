tk_add_library(TkToKernels
  BufferKernels.cpp
  FormKernels.cpp
  Fuse.cpp
  Obstacles.cpp
  Patterns.cpp
  TensorUses.cpp
  LINK_LIBS TkConversionCommon TkToLinalg)
