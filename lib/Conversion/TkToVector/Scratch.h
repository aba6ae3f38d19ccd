//===- Scratch.h - Scratch memory in another compiler's pipeline -*- C++ -*-==//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SCRATCH_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SCRATCH_H

#include "mlir/IR/Operation.h"

namespace mlir::tk {

/// Turns `memref.alloca`s within `roots` into allocations, since stack memory
/// lasts until its function returns, and moves them out of serial loops. Small
/// ones and those in parallel loops stay if `loopsBecomeFunctions`. Each is
/// freed at the end of its block, unless `deallocationFollows`: upstream's
/// deallocation takes no program that frees memory itself, so then all frees
/// are removed.
void moveScratchToHeap(SmallVectorImpl<Operation *> &roots,
                       bool deallocationFollows, bool loopsBecomeFunctions);

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SCRATCH_H
