# The package also builds on its own, without MLIR, to load compiled libraries:
#
#   cmake -S python -B DIR && cmake --build DIR && cmake --install DIR --prefix PREFIX

cmake_minimum_required(VERSION 3.25)
set(severity WARNING)
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  project(TkPython LANGUAGES C)
  set(severity FATAL_ERROR)
elseif(SKBUILD)
  set(severity FATAL_ERROR)
endif()

find_package(Python3 3.10 COMPONENTS Interpreter Development.Module NumPy)
if(NOT Python3_FOUND OR Python3_NumPy_VERSION VERSION_LESS 2)
  message(${severity} "The Python package needs Python 3.10 or later, with its "
    "headers (Debian: python3-dev) and NumPy 2. Set Python3_EXECUTABLE to one.")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/tk_mlir)
# A source that has been deleted must leave no link behind.
file(GLOB_RECURSE links ${package}/*.py)
foreach(link ${links})
  if(NOT EXISTS ${link})
    file(REMOVE ${link})
  endif()
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  tk_mlir/*.py tk_mlir/*.pyi tk_mlir/py.typed)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    ${PROJECT_BINARY_DIR}/python/${source} SYMBOLIC)
  install(FILES ${source} DESTINATION python/${folder} COMPONENT python)
endforeach()

# The package finds the tools in its own bin folder. A wheel holds them there;
# in the build tree and the installed tree, that folder is a link.
if(NOT PROJECT_NAME STREQUAL TkPython)
  file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
  install(FILES ${package}/bin DESTINATION python/tk_mlir COMPONENT python)
endif()

add_subdirectory(native)
