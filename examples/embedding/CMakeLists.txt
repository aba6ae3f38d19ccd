# Builds against an installed tk:
#
#   cmake -S examples/embedding -B example -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build example && example/my-compiler examples/embedding/model.mlir

cmake_minimum_required(VERSION 3.25)
project(MyCompiler LANGUAGES C CXX)

if(TK_SOURCE_DIR)
  add_subdirectory(${TK_SOURCE_DIR} tk EXCLUDE_FROM_ALL)
else()
  find_package(TkMLIR REQUIRED CONFIG)
endif()

add_executable(my-compiler main.cpp)
target_link_libraries(my-compiler PRIVATE TkMLIR::TkPipelines)

add_executable(from-c from-c.c)
target_link_libraries(from-c PRIVATE TkMLIR::TkCAPI)
