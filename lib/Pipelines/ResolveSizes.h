//===- ResolveSizes.h - Sizes without the tensors they are of ---*- C++ -*-===//

#ifndef TK_LIB_PIPELINES_RESOLVESIZES_H
#define TK_LIB_PIPELINES_RESOLVESIZES_H

#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tk {

/// Computes each `tensor.dim` in `function` from as far back as it can, and
/// deletes what that leaves unused.
inline void resolveSizes(Operation *function) {
  RewritePatternSet patterns(function->getContext());
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  scf::populateSCFForLoopCanonicalizationPatterns(patterns);
  (void)applyPatternsGreedily(function, std::move(patterns));
}

} // namespace mlir::tk

#endif // TK_LIB_PIPELINES_RESOLVESIZES_H
