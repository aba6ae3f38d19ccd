tk_add_library(TkToLLVM
  OutlineParallelLoops.cpp
  RuntimeCalls.cpp
  TkToLLVM.cpp
  LINK_LIBS TkConversionCommon)
