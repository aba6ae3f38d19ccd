tk_add_tool(tk-run
  Literal.cpp
  Npy.cpp
  Tensor.cpp
  tk-run.cpp
  LINK_LIBS TkCompiler)
