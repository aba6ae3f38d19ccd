# The only part of tk that depends on oneDNN. It also builds on its own, so that
# another version of oneDNN needs no new compiler:
#
#   cmake -S runtime/onednn -B DIR -DCMAKE_PREFIX_PATH=ONEDNN_PREFIX

cmake_minimum_required(VERSION 3.25)
project(TkOneDNNRuntime LANGUAGES CXX)

option(TK_ONEDNN "Build the onednn target's runtime, if oneDNN is found" ON)
if(NOT TK_ONEDNN)
  return()
endif()

# Not find_package: Debian's package file insists on OpenCL's headers.
find_path(TK_ONEDNN_INCLUDE_DIR dnnl.hpp)
find_library(TK_ONEDNN_LIBRARY dnnl)
if(NOT TK_ONEDNN_INCLUDE_DIR OR NOT TK_ONEDNN_LIBRARY)
  if(PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "Cannot find oneDNN; set CMAKE_PREFIX_PATH.")
  endif()
  message(STATUS "oneDNN not found: building without the onednn target")
  return()
endif()

add_library(TkOneDNNRuntime SHARED OneDNN.cpp)
target_include_directories(TkOneDNNRuntime PRIVATE ../include)
target_include_directories(TkOneDNNRuntime SYSTEM PRIVATE
  ${TK_ONEDNN_INCLUDE_DIR})
target_compile_features(TkOneDNNRuntime PRIVATE cxx_std_17)
target_compile_options(TkOneDNNRuntime PRIVATE
  -O2 -Wall -Wextra -Wno-unused-parameter)
# No LLVM here: its folder on the run path would swap libgomp for libomp.
target_link_libraries(TkOneDNNRuntime PRIVATE ${TK_ONEDNN_LIBRARY} pthread)
target_link_options(TkOneDNNRuntime PRIVATE -Wl,-z,nodelete
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(TkOneDNNRuntime PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS TkOneDNNRuntime LIBRARY DESTINATION lib COMPONENT tools)
