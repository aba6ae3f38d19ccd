//===- TkOps.h - The tensor ops ---------------------------------*- C++ -*-===//

#ifndef TK_DIALECT_TK_IR_TKOPS_H
#define TK_DIALECT_TK_IR_TKOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"

#define GET_OP_CLASSES
#include "tk/Dialect/Tk/IR/TkOps.h.inc"

#endif // TK_DIALECT_TK_IR_TKOPS_H
