tk_add_library(TkTransforms TilingInterfaceImpl.cpp
  LINK_LIBS TkConversionCommon)
