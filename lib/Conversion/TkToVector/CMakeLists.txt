tk_add_library(TkToVector
  Machine.cpp
  LINK_LIBS TkConversionCommon TkExpandMath TkTarget)
