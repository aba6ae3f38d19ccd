# The package finds the tools in its own bin folder. A wheel holds them there;
# in the build tree and the installed tree, that folder is a link.

file(GLOB sources CONFIGURE_DEPENDS tk_mlir/*.py tk_mlir/py.typed)
set(package ${PROJECT_BINARY_DIR}/python/tk_mlir)

file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
foreach(source ${sources})
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

install(FILES ${sources} ${package}/bin
  DESTINATION python/tk_mlir COMPONENT python)
