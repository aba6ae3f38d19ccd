# Builds against an installed tk:
#
#   cmake -S examples/c -B example -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build example && example/main

cmake_minimum_required(VERSION 3.25)
project(TkExample LANGUAGES C)

find_package(TkMLIR REQUIRED CONFIG)

add_custom_command(OUTPUT model.o model.h
  COMMAND TkMLIR::tk-compile ${PROJECT_SOURCE_DIR}/model.mlir --emit=object
    -o model.o
  DEPENDS model.mlir
  VERBATIM)

add_executable(main main.c model.o)
target_include_directories(main PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(main PRIVATE TkMLIR::TkRuntime)
