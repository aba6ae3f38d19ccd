tk_add_library(TkToKernels
  BufferKernels.cpp
  FormKernels.cpp
  Fuse.cpp
  Patterns.cpp
  LINK_LIBS TkConversionCommon TkToLinalg)
