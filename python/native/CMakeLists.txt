# tk_mlir._native. Built with NumPy 2's headers, one binary serves Python 3.10
# and later, and NumPy 1.25 and later. Py_RETURN_NONE and its kin would break
# that: newer headers leave out the reference that an older Python needs.

file(GLOB sources CONFIGURE_DEPENDS *.c)
Python3_add_library(TkPython MODULE ${sources})
set_target_properties(TkPython PROPERTIES
  OUTPUT_NAME _native
  SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package}
  C_STANDARD 11
  C_VISIBILITY_PRESET hidden)
target_compile_definitions(TkPython PRIVATE Py_LIMITED_API=0x030A0000)
target_compile_options(TkPython PRIVATE -O2 -Wall -Wextra -Wno-unused-parameter)
target_include_directories(TkPython PRIVATE ../../runtime ../../runtime/include)
target_link_libraries(TkPython PRIVATE Python3::NumPy pthread ${CMAKE_DL_LIBS})

install(TARGETS TkPython DESTINATION python/tk_mlir COMPONENT python)
# A wheel's prefix is the package.
install(TARGETS TkPython DESTINATION . COMPONENT wheel EXCLUDE_FROM_ALL)
