//===- Fuse.h - Elementwise work moves into kernel ops ----------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_FUSE_H
#define TK_LIB_TRANSFORMS_FUSION_FUSE_H

#include "mlir/IR/Operation.h"

namespace mlir::tk {

/// Moves elementwise linalg ops into the kernel ops beside them, and gathers
/// into what reads them, on tensors. With `explain`, a remark says why a
/// neighbour stays. `sortsRows` is as for
/// `formChains`.
void fuseIntoKernels(Operation *root, bool explain = false,
                     bool sortsRows = false);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_FUSE_H
