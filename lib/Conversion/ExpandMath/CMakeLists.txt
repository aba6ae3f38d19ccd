tk_add_library(TkExpandMath
  BFloatToBits.cpp
  ExpandMath.cpp
  HalfFloats.cpp
  Math.cpp
  LINK_LIBS TkConversionCommon TkTarget)
