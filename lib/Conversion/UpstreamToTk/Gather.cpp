//===- Gather.cpp - tensor.gather -----------------------------------------===//
//
// It is spelled out as a linalg body, whose lookup is then raised like any
// other.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Rewrites.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::upstream;
using linalg::LinalgOp;

/// Its result has the positions first, and so may be a transposed gather_nd.
static LinalgOp spellOut(Emitter &e, tensor::GatherOp op) {
  ArrayRef<int64_t> gathered = op.getGatherDims();
  auto sizes = tensor::getMixedSizes(e, e.getLoc(), op.getIndices());
  sizes.pop_back();
  size_t numPositions = sizes.size();
  bool keepsUnitDims =
      op.getType().getRank() ==
      static_cast<int64_t>(numPositions) + op.getSourceType().getRank();
  SmallVector<size_t> loops;
  for (auto [dim, size] :
       llvm::enumerate(tensor::getMixedSizes(e, e.getLoc(), op.getSource()))) {
    loops.push_back(sizes.size());
    if (!llvm::is_contained(gathered, dim))
      sizes.push_back(size);
    else if (keepsUnitDims)
      sizes.push_back(e.getIndexAttr(1));
  }

  AffineMap all = e.getMultiDimIdentityMap(sizes.size());
  SmallVector<AffineMap> maps;
  for (size_t component : llvm::seq(gathered.size()))
    maps.push_back(
        all.getSliceMap(0, numPositions)
            .insertResult(e.getAffineConstantExpr(component), numPositions));
  maps.push_back(all);
  auto lookUp = [&](OpBuilder &, Location, ValueRange components) {
    SmallVector<Value> indices;
    for (auto [dim, loop] : llvm::enumerate(loops)) {
      const int64_t *found = llvm::find(gathered, dim);
      indices.push_back(found == gathered.end()
                            ? e.wrap(linalg::IndexOp::create(e, loop))
                            : e.wrap(components[found - gathered.begin()])
                                  .to(e.getIndexType()));
    }
    linalg::YieldOp::create(
        e, tensor::ExtractOp::create(e, op.getSource(), indices).getResult());
  };
  Value init = tensor::EmptyOp::create(e, sizes, op.getType().getElementType());
  return linalg::GenericOp::create(
      e, init.getType(), SmallVector<Value>(gathered.size(), op.getIndices()),
      init, maps,
      SmallVector<utils::IteratorType>(sizes.size(),
                                       utils::IteratorType::parallel),
      lookUp);
}

LogicalResult upstream::convertGather(tensor::GatherOp op,
                                      PatternRewriter &rewriter) {
  if (!llvm::all_of(op->getOperandTypes(), isDenseTensor) ||
      !isDenseTensor(op.getType()) ||
      !isAssignable(op.getType().getElementType()))
    return rewriter.notifyMatchFailure(op, "has types that tk does not take");
  Emitter e(op.getLoc(), rewriter);
  LinalgOp generic = spellOut(e, op);
  rewriter.replaceOp(
      op,
      e.emit<tensor::CastOp>(op.getType(), generic->getResult(0)).getValue());
  // Only an empty one stays as it is.
  (void)raiseLookups(generic, rewriter);
  return success();
}
