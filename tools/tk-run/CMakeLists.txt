# Apart, because it calls the runtime, which the self-contained tools keep in
# their shared library.
tk_add_private_library(TkStats Stats.cpp LINK_LIBS TkRuntime)

tk_add_tool(tk-run
  Lists.cpp
  Literal.cpp
  Npy.cpp
  Number.cpp
  Tensor.cpp
  tk-run.cpp
  LINK_LIBS TkStats TkToolSupport)

# Where it finds a target's shared runtime.
set_target_properties(tk-run PROPERTIES
  BUILD_RPATH $ORIGIN/../lib INSTALL_RPATH $ORIGIN/../lib)
