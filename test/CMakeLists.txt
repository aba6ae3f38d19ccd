find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check-tk
  COMMAND ${Python3_EXECUTABLE} ${LLVM_TOOLS_BINARY_DIR}/lit -sv
    ${CMAKE_CURRENT_BINARY_DIR}
  USES_TERMINAL)
add_dependencies(check-tk tk-compile tk-lsp-server tk-opt tk-run
  TkCAPI TkPlugin)
if(TARGET TkPython)
  add_dependencies(check-tk TkPython)
endif()
