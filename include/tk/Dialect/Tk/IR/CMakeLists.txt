tk_tablegen(TkBase.td
  TkDialect.h.inc "-gen-dialect-decls -dialect=tk"
  TkDialect.cpp.inc "-gen-dialect-defs -dialect=tk"
  TkEnums.h.inc -gen-enum-decls
  TkEnums.cpp.inc -gen-enum-defs
  TkAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=tk"
  TkAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=tk")
tk_tablegen(SupportOps.td
  SupportOps.h.inc -gen-op-decls
  SupportOps.cpp.inc -gen-op-defs)
tk_tablegen(TkOps.td
  TkOps.h.inc -gen-op-decls
  TkOps.cpp.inc -gen-op-defs)
tk_tablegen(KernelOps.td
  KernelOpInterface.h.inc -gen-op-interface-decls
  KernelOpInterface.cpp.inc -gen-op-interface-defs
  KernelOps.h.inc -gen-op-decls
  KernelOps.cpp.inc -gen-op-defs)
