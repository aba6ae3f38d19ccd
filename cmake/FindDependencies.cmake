# Finds the compilers and MLIR, or says what to install.

function(tk_report_missing what)
  message(FATAL_ERROR "Cannot find ${what}. Building tk needs\n"
    "  on Debian 12:     apt install clang-22 libmlir-22-dev llvm-22-dev "
    "mlir-22-tools python3-dev\n"
    "  from conda-forge: micromamba install clangxx=22 gcc mlir=22 zlib\n"
    "For an MLIR elsewhere, set MLIR_DIR; for other compilers, CC and "
    "CXX. See docs/installing.md.")
endfunction()

# tk_require_compiler(<language> <environment variable> <usual name>...)
function(tk_require_compiler language variable)
  if(CMAKE_${language}_COMPILER)
    list(GET CMAKE_${language}_COMPILER 0 names)
  elseif(NOT "$ENV{${variable}}" STREQUAL "")
    return() # It may hold arguments, and CMake names it if it is missing.
  else()
    set(names ${ARGN})
  endif()
  find_program(TK_COMPILER NAMES ${names} NO_CACHE)
  if(NOT TK_COMPILER)
    list(JOIN names " or " names)
    tk_report_missing("the compiler ${names}")
  endif()
endfunction()

tk_require_compiler(C CC cc gcc clang)
tk_require_compiler(CXX CXX c++ g++ clang++)
enable_language(C CXX)

set(debian /usr/lib/llvm-22)

# Without these two, MLIR's package file stops with no word of what to install.
find_path(TK_MLIR_DIR MLIRConfig.cmake NO_CACHE
  HINTS ${MLIR_DIR} ${MLIR_ROOT} ${debian} PATH_SUFFIXES lib/cmake/mlir)
if(TK_MLIR_DIR)
  find_package(LLVM 22.1 QUIET CONFIG HINTS ${TK_MLIR_DIR}/../llvm)
  if(NOT LLVM_FOUND)
    tk_report_missing("LLVM 22 for the MLIR in ${TK_MLIR_DIR}")
  endif()
  find_program(TK_TABLEGEN mlir-tblgen NO_CACHE HINTS ${TK_MLIR_DIR}/../../../bin)
  if(NOT TK_TABLEGEN)
    tk_report_missing(mlir-tblgen)
  endif()
endif()

find_package(MLIR QUIET CONFIG HINTS ${debian})
if(NOT MLIR_FOUND)
  tk_report_missing("MLIR 22")
elseif(NOT LLVM_VERSION_MAJOR EQUAL 22)
  tk_report_missing("MLIR 22, only ${LLVM_PACKAGE_VERSION} in ${MLIR_DIR}")
endif()
