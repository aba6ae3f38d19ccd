# How tk's TableGen files, libraries and tools are built.

# tk_export(<target> <component>)
# Installs a target, and names it TkMLIR::<target> here as there.
function(tk_export target component)
  install(TARGETS ${target} EXPORT TkMLIRTargets
    RUNTIME DESTINATION bin COMPONENT ${component}
    LIBRARY DESTINATION lib COMPONENT ${component}
    ARCHIVE DESTINATION lib COMPONENT ${component})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(TkMLIR::${target} ALIAS ${target})
  else()
    add_library(TkMLIR::${target} ALIAS ${target})
  endif()
endfunction()

# What everything that includes MLIR needs. The shared MLIR and LLVM libraries
# link in a fraction of a second, and a plugin could not use static ones.
add_library(TkHeaders INTERFACE)
target_include_directories(TkHeaders INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:include>)
target_include_directories(TkHeaders SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>")
target_link_libraries(TkHeaders INTERFACE MLIR LLVM)
target_compile_features(TkHeaders INTERFACE cxx_std_17)
tk_export(TkHeaders development)

set(TK_COMPILE_OPTIONS -Wall -Wextra -Wno-unused-parameter -fno-exceptions)

# MLIR's headers take ten times as long to parse as a typical source file.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(TkPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(TkPrecompiled PRIVATE TkHeaders)
target_compile_options(TkPrecompiled PRIVATE ${TK_COMPILE_OPTIONS})
# An upgraded package's headers look old to Ninja, but changed to Clang.
target_compile_options(TkPrecompiled PRIVATE
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_precompile_headers(TkPrecompiled PRIVATE
  ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)

add_custom_target(TkGeneratedHeaders)

# tk_tablegen(<file.td> <output> <generator> [<output> <generator> ...])
# A generator with flags is one quoted string.
function(tk_tablegen source)
  set(LLVM_TARGET_DEFINITIONS ${source})
  while(ARGN)
    list(POP_FRONT ARGN output generator)
    separate_arguments(generator)
    tablegen(MLIR ${output} ${generator}
      EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  endwhile()
  list(GET TABLEGEN_OUTPUT -1 path)
  file(RELATIVE_PATH path ${PROJECT_BINARY_DIR} ${path})
  string(MAKE_C_IDENTIFIER ${path} target)
  add_custom_target(${target} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(TkGeneratedHeaders ${target})
endfunction()

# For tools/self-contained, which links the archives in its own way.
add_custom_target(TkArchives)
set(TK_ARCHIVES "" CACHE INTERNAL "The compiler's archives")

# tk_add_private_library(<name> <source>... [LINK_LIBS <library>...])
function(tk_add_private_library name)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC TkHeaders ${ARG_LINK_LIBS})
  target_include_directories(${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/tools)
  target_compile_options(${name} PRIVATE ${TK_COMPILE_OPTIONS})
  target_precompile_headers(${name} REUSE_FROM TkPrecompiled)
  add_dependencies(${name} TkGeneratedHeaders)
  add_dependencies(TkArchives ${name})
  set(TK_ARCHIVES ${TK_ARCHIVES} ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/lib${name}.a
    CACHE INTERNAL "")
endfunction()

# tk_add_folder(<folder> <name> [FLAT] [USES <library>...])
# An installed library of the sources in a folder, and unless FLAT in its
# subfolders. A new file thus needs no line here.
function(tk_add_folder folder name)
  cmake_parse_arguments(ARG FLAT "" USES ${ARGN})
  if(ARG_FLAT)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  endif()
  tk_add_private_library(${name} ${sources} LINK_LIBS ${ARG_USES})
  tk_export(${name} development)
endfunction()

# tk_add_tool(<name> <source>... [COMPONENT <name>] [LINK_LIBS <library>...])
function(tk_add_tool name)
  cmake_parse_arguments(ARG "" "COMPONENT" "LINK_LIBS" ${ARGN})
  if(NOT ARG_COMPONENT)
    set(ARG_COMPONENT tools)
  endif()
  # A library in between, because an executable's -fPIE does not match the
  # precompiled header's -fPIC.
  tk_add_private_library(${name}-main ${ARG_UNPARSED_ARGUMENTS}
    LINK_LIBS ${ARG_LINK_LIBS})
  add_executable(${name} $<TARGET_OBJECTS:${name}-main>)
  target_link_libraries(${name} PRIVATE TkHeaders ${ARG_LINK_LIBS})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  tk_export(${name} ${ARG_COMPONENT})
endfunction()
