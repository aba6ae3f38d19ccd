tk_add_library(TkDialect
  SupportOps.cpp
  TkDialect.cpp)
