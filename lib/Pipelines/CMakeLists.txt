tk_add_library(TkPipelines
  DecomposeBufferOps.cpp
  DecomposeTensorOps.cpp
  Entries.cpp
  InitAll.cpp
  InsertChecks.cpp
  Pipelines.cpp
  Signature.cpp
  LINK_LIBS
  TkConversionCommon
  TkDialect
  TkExpandMath
  TkLinalgToVector
  TkRuntimeHeaders
  TkTarget
  TkToLLVM TkToLinalg)
