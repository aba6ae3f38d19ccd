tk_add_library(TkConversionCommon
  Combiner.cpp
  Element.cpp
  Emitter.cpp
  SupportLowering.cpp
  Val.cpp
  LINK_LIBS TkDialect)
