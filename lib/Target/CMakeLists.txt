tk_add_library(TkTarget Processor.cpp)
