//===- BlockLoops.h - The loops that take the place of a run ----*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_FUSEROWS_BLOCKLOOPS_H
#define TK_LIB_CONVERSION_FUSEROWS_BLOCKLOOPS_H

#include "Run.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tk::rows {

/// Replaces the ops of `run`, unless its sizes show that blocks do not pay.
/// `define` gets the function for one block, and the call of it.
LogicalResult replaceByBlockLoops(
    const Run &run, const Tuning &tuning,
    function_ref<void(OwningOpRef<func::FuncOp>, func::CallOp)> define);

} // namespace mlir::tk::rows

#endif // TK_LIB_CONVERSION_FUSEROWS_BLOCKLOOPS_H
