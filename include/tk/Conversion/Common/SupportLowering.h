//===- SupportLowering.h - tk's support ops as upstream ops -----*- C++ -*-===//

#ifndef TK_CONVERSION_COMMON_SUPPORTLOWERING_H
#define TK_CONVERSION_COMMON_SUPPORTLOWERING_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tk {

/// For compilers without tk's runtime: within `root`, turns `tk.check` into
/// `cf.assert` and `tk.concurrency` into the constant `threads`.
void lowerSupportOps(Operation *root, int64_t threads = 1);

/// The same for `tk.check`, as a pattern.
void populateLowerCheckPatterns(RewritePatternSet &patterns);

/// Turns `memref.alloca`s within `roots` into allocations, since stack memory
/// lasts until its function returns. Small ones and those in parallel loops
/// stay if `loopsBecomeFunctions`. Each is freed at the end of its block,
/// unless `deallocationFollows`: upstream's deallocation takes no program that
/// frees memory itself, so then all frees are removed.
void moveScratchToHeap(SmallVectorImpl<Operation *> &roots,
                       bool deallocationFollows,
                       bool loopsBecomeFunctions = false);

} // namespace mlir::tk

#endif // TK_CONVERSION_COMMON_SUPPORTLOWERING_H
