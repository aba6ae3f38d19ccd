//===- ResolveSizes.h - Sizes without the tensors they are of ---*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_UTILS_RESOLVESIZES_H
#define TK_LIB_TRANSFORMS_UTILS_RESOLVESIZES_H

#include "mlir/IR/Operation.h"

namespace mlir::tk {

/// Replaces the sizes of the only result of `op` by formulas of its operands.
void resolveResultSizes(Operation *op);

/// Computes each `tensor.dim` in `function` from as far back as it can, and
/// deletes what that leaves unused.
void resolveSizes(Operation *function);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_UTILS_RESOLVESIZES_H
