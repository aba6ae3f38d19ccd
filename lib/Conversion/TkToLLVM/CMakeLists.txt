tk_add_library(TkToLLVM
  HostBuilder.cpp
  OutlineParallelLoops.cpp
  RuntimeCalls.cpp
  TkToLLVM.cpp
  LINK_LIBS TkConversionCommon)
