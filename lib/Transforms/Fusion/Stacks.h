//===- Stacks.h - Indices, read where they come from ------------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_STACKS_H
#define TK_LIB_TRANSFORMS_FUSION_STACKS_H

#include "mlir/IR/Operation.h"

namespace mlir::tk {

/// Makes the kernel ops on tensors read integers from their sources, past the
/// ops that only stack, slice, cast or reshape them. Returns whether any input
/// has changed, so that more may fuse.
bool lookThroughStacks(Operation *root);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_STACKS_H
