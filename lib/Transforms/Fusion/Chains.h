//===- Chains.h - Ops over one pattern, joined into one ---------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_CHAINS_H
#define TK_LIB_TRANSFORMS_FUSION_CHAINS_H

#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk {

/// Joins the ops within `root` that hand on a result for each entry. An op that
/// becomes a stage is first shown to `fuseNeighbours`. With `sortsRows`, a
/// scatter of long gathered rows becomes a stage even by itself.
void formChains(Operation *root, bool explain, bool sortsRows,
                function_ref<void(KernelOpInterface)> fuseNeighbours);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_CHAINS_H
