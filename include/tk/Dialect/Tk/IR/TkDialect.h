//===- TkDialect.h - The tk dialect and its enums ---------------*- C++ -*-===//

#ifndef TK_DIALECT_TK_IR_TKDIALECT_H
#define TK_DIALECT_TK_IR_TKDIALECT_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "tk/Dialect/Tk/IR/TkDialect.h.inc"
#include "tk/Dialect/Tk/IR/TkEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "tk/Dialect/Tk/IR/TkAttrs.h.inc"

#endif // TK_DIALECT_TK_IR_TKDIALECT_H
