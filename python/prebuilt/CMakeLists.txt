# Stands in for the project when a wheel takes its tools from the finished build
# in $TK_BUILD_DIR, which is neither configured nor built again.

cmake_minimum_required(VERSION 3.25)
project(TkPrebuilt NONE)

option(TK_SELF_CONTAINED "Link LLVM and a linker into the tools" OFF)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
cmake_path(ABSOLUTE_PATH TK_BUILD_DIR BASE_DIRECTORY ${root})
foreach(part lib/libtk-compile-main.a python/tk_mlir/_native.abi3.so)
  if(NOT EXISTS "${TK_BUILD_DIR}/${part}")
    message(FATAL_ERROR
      "TK_BUILD_DIR is not a finished build: ${TK_BUILD_DIR} has no ${part}")
  endif()
endforeach()

if(TK_SELF_CONTAINED)
  load_cache(${TK_BUILD_DIR} READ_WITH_PREFIX "" CMAKE_C_COMPILER CMAKE_CXX_COMPILER)
  enable_language(C CXX)
  add_subdirectory(${root}/tools/self-contained self-contained)
else()
  install(CODE "include([==[${TK_BUILD_DIR}/cmake_install.cmake]==])"
    ALL_COMPONENTS)
endif()
