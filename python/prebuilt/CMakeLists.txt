# Stands in for the project when a wheel takes its tools from the finished build
# in $TK_BUILD_DIR, which is neither configured nor built again.

cmake_minimum_required(VERSION 3.25)
project(TkPrebuilt NONE)

cmake_path(ABSOLUTE_PATH TK_BUILD_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/../..)
if(NOT EXISTS "${TK_BUILD_DIR}/bin/tk-compile")
  message(FATAL_ERROR "TK_BUILD_DIR is not a finished build: ${TK_BUILD_DIR}")
endif()
install(CODE "include([==[${TK_BUILD_DIR}/cmake_install.cmake]==])" ALL_COMPONENTS)
