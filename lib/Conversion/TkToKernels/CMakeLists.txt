tk_add_library(TkToKernels
  BufferKernels.cpp
  FormKernels.cpp
  Fuse.cpp
  LINK_LIBS TkConversionCommon TkToLinalg)
