# Gives python/, in the build tree and the installed tree, the entry points that
# pip would install: torch.compile finds its back end through one.

set(pyproject ${PROJECT_SOURCE_DIR}/pyproject.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pyproject})
file(READ ${pyproject} text)
string(REGEX MATCH "\\[project\\.entry-points\\.([^\n]+\n)+" table "${text}")
string(REGEX REPLACE "project\\.entry-points\\.|\"" "" table "${table}")

# Under the name tk-mlir, pip would take the package for installed.
set(metadata ${PROJECT_BINARY_DIR}/python/tk_mlir_tree.dist-info)
file(CONFIGURE OUTPUT ${metadata}/entry_points.txt CONTENT "${table}")
file(CONFIGURE OUTPUT ${metadata}/METADATA CONTENT
  "Metadata-Version: 2.1\nName: tk-mlir-tree\nVersion: ${PROJECT_VERSION}\n")
install(DIRECTORY ${metadata} DESTINATION python COMPONENT python)
