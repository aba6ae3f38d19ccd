//===- TkOps.h - The tensor ops and their kernel ops ------------*- C++ -*-===//

#ifndef TK_DIALECT_TK_IR_TKOPS_H
#define TK_DIALECT_TK_IR_TKOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"

namespace mlir::tk {
struct Slicer;
struct TileRange;

/// What a body of a kernel op is for.
struct BodyRole {
  enum Kind { Elements, Indices, Writer };

  /// Of its iteration space.
  int64_t rank;
  /// A writer takes what the body before it has read.
  Kind kind = Elements;
  /// Whether a reader is asked for an element many times.
  bool isReread = false;
  /// Whether what a writer yields goes to destinations.
  bool isStored = true;
  /// Whether it may ask for its segment, as dimension `rank`.
  bool hasSegment = false;
};

namespace detail {
/// A reader and a writer that both have the shape of `inits`.
SmallVector<BodyRole> getDenseRoles(OperandRange inits);
LogicalResult verifyKernelOp(Operation *op);
} // namespace detail
} // namespace mlir::tk

#include "tk/Dialect/Tk/IR/KernelOpInterface.h.inc"
#include "tk/Dialect/Tk/IR/TensorOpInterface.h.inc"

#define GET_OP_CLASSES
#include "tk/Dialect/Tk/IR/TkOps.h.inc"

#endif // TK_DIALECT_TK_IR_TKOPS_H
