tk_add_private_library(TkToolSupport
  Advice.cpp
  Installation.cpp
  OutputFiles.cpp
  Screen.cpp
  Signals.cpp
  Source.cpp
  Tool.cpp
  LINK_LIBS TkCompiler)

# The tools find it beside them at run time.
if(TARGET TkOneDNNRuntime)
  add_dependencies(TkToolSupport TkOneDNNRuntime)
endif()

configure_file(Version.h.in Version.h @ONLY)
target_include_directories(TkToolSupport PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
