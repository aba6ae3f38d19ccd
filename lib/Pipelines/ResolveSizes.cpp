//===- ResolveSizes.cpp - Sizes without the tensors they are of -----------===//

#include "ResolveSizes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

/// Replaces the sizes of the result of `op` by formulas of its operands.
static void resolveResultSizes(Operation *op) {
  SmallVector<tensor::DimOp> dims;
  for (Operation *user : op->getUsers())
    if (auto dim = dyn_cast<tensor::DimOp>(user);
        dim && dim.getConstantIndex() &&
        static_cast<uint64_t>(*dim.getConstantIndex()) <
            cast<ShapedType>(dim.getSource().getType()).getShape().size())
      dims.push_back(dim);

  IRRewriter rewriter(op);
  ReifiedRankedShapedTypeDims sizes;
  if (dims.empty() || failed(reifyResultShapes(rewriter, op, sizes)))
    return;
  for (tensor::DimOp dim : dims) {
    rewriter.replaceOp(dim, getValueOrCreateConstantIndexOp(
                                rewriter, op->getLoc(),
                                sizes.front()[*dim.getConstantIndex()]));
  }
}

void tk::resolveSizes(Operation *function) {
  // From the last op up, each is asked once. The patterns alone would follow
  // every size through the whole chain of ops before it.
  SmallVector<Operation *> producers;
  function->walk([&](ReifyRankedShapedTypeOpInterface op) {
    if (op->getNumResults() == 1)
      producers.push_back(op);
  });
  for (Operation *op : llvm::reverse(producers))
    resolveResultSizes(op);

  RewritePatternSet patterns(function->getContext());
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  scf::populateSCFForLoopCanonicalizationPatterns(patterns);
  (void)applyPatternsGreedily(function, std::move(patterns));
}
