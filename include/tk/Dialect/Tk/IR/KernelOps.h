//===- KernelOps.h - The form that schedules start from ---------*- C++ -*-===//

#ifndef TK_DIALECT_TK_IR_KERNELOPS_H
#define TK_DIALECT_TK_IR_KERNELOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"

namespace mlir::tk {
LogicalResult verifyKernelOp(Operation *op);
} // namespace mlir::tk

#include "tk/Dialect/Tk/IR/KernelOpInterface.h.inc"

#define GET_OP_CLASSES
#include "tk/Dialect/Tk/IR/KernelOps.h.inc"

namespace mlir::tk {

/// Builds the form of `op` that has `operands` and no result. It takes the
/// regions away from `op`.
KernelOpInterface cloneOnBuffers(OpBuilder &builder, KernelOpInterface op,
                                 ValueRange operands);

} // namespace mlir::tk

#endif // TK_DIALECT_TK_IR_KERNELOPS_H
