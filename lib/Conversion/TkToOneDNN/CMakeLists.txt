tk_add_library(TkToOneDNN
  Library.cpp
  Matmul.cpp
  Softmax.cpp
  SoftmaxRepair.cpp
  SparseMatmul.cpp
  TkToOneDNN.cpp
  LINK_LIBS TkRuntimeHeaders TkToLLVM TkToVector)
