//===- ResolveSizes.cpp - Sizes without the tensors they are of -----------===//

#include "ResolveSizes.h"

#include "Analysis/Order.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

/// A result has the sizes of its destination. Those that upstream finds for a
/// linalg op are of the part that it writes.
static LogicalResult takeSizeOfDestination(tensor::DimOp dim,
                                           PatternRewriter &rewriter) {
  auto op = dim.getSource().getDefiningOp<DestinationStyleOpInterface>();
  if (!op)
    return failure();
  Value init = op.getTiedOpOperand(cast<OpResult>(dim.getSource()))->get();
  rewriter.modifyOpInPlace(dim, [&] { dim.getSourceMutable().assign(init); });
  return success();
}

void tk::resolveResultSizes(Operation *op) {
  SmallVector<tensor::DimOp> dims;
  for (Operation *user : op->getUsers())
    if (auto dim = dyn_cast<tensor::DimOp>(user);
        dim && dim.getConstantIndex() &&
        static_cast<uint64_t>(*dim.getConstantIndex()) <
            cast<ShapedType>(dim.getSource().getType()).getShape().size())
      dims.push_back(dim);

  if (dims.empty())
    return;
  PatternRewriter rewriter(op->getContext());
  rewriter.setInsertionPoint(op);
  ReifiedRankedShapedTypeDims sizes;
  if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
    sizes.push_back(tensor::getMixedSizes(rewriter, op->getLoc(),
                                          update.getDpsInits().front()));
  else if (failed(reifyResultShapes(rewriter, op, sizes)))
    return;
  for (tensor::DimOp dim : dims) {
    rewriter.replaceOp(dim, getValueOrCreateConstantIndexOp(
                                rewriter, op->getLoc(),
                                sizes.front()[*dim.getConstantIndex()]));
  }
}

void tk::resolveSizes(Operation *function) {
  if (!isInOrder(function))
    return;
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
  patterns.add(takeSizeOfDestination, /*benefit=*/2);
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  scf::populateSCFForLoopCanonicalizationPatterns(patterns);
  (void)applyPatternsGreedily(function, std::move(patterns));
}
