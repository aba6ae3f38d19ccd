//===- SparseMatmulHeads.h - sparse_matmul as a stage -----------*- C++ -*-===//

#ifndef TK_LIB_DIALECT_TK_IR_SPARSEMATMULHEADS_H
#define TK_LIB_DIALECT_TK_IR_SPARSEMATMULHEADS_H

#include "Emit/Emitter.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk::detail {

/// Builds the kernel ops of `op`, which has heads, into `init`.
Value buildHeadsKernel(Emitter &e, SparseMatmulOp op, Value init);

/// Conjugates a scalar, if it is complex.
Val conjugateElement(Val element);

/// Within a stage's reader, the two factors of an entry's term: `value`, and
/// the element of B in `row`. Its heads and columns are the reader's dimensions
/// from 1 on. Both are 0 unless `exists`, so that no infinite value counts.
Vals buildFactors(Val value, Value dense, bool adjointB, Val row, Val exists);

} // namespace mlir::tk::detail

#endif // TK_LIB_DIALECT_TK_IR_SPARSEMATMULHEADS_H
