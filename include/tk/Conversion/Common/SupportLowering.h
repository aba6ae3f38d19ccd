//===- SupportLowering.h - tk's support ops as upstream ops -----*- C++ -*-===//

#ifndef TK_CONVERSION_COMMON_SUPPORTLOWERING_H
#define TK_CONVERSION_COMMON_SUPPORTLOWERING_H

#include "mlir/IR/Operation.h"

namespace mlir::tk {

/// For compilers without tk's runtime: within `root`, turns `tk.check` into
/// `cf.assert` and `tk.concurrency` into the constant `threads`.
void lowerSupportOps(Operation *root, int64_t threads = 1);

/// Turns each `memref.alloca` within `roots` into an allocation that is freed
/// at the end of its block. Upstream's lowering of a loop would pile them up on
/// the stack.
void moveScratchToHeap(MutableArrayRef<Operation *> roots);

} // namespace mlir::tk

#endif // TK_CONVERSION_COMMON_SUPPORTLOWERING_H
