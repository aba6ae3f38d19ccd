tk_add_library(TkConversionCommon
  Access.cpp
  Buffer.cpp
  Checks.cpp
  Combiner.cpp
  Element.cpp
  Emitter.cpp
  Isolate.cpp
  Lanewise.cpp
  Nest.cpp
  Reader.cpp
  SupportLowering.cpp
  Val.cpp
  Views.cpp
  LINK_LIBS TkDialect)
