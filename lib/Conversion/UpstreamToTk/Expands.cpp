//===- Expands.cpp - torch-mlir's run-time broadcasts ---------------------===//
//
// PyTorch expands both operands of a batched product, which leaves most as they
// are. Where a size is dynamic, torch-mlir writes that element by element:
//
//   y[i, j] = x[dim(x, 0) == 1 ? 0 : i, j]
//
// If the program shows that x and y have the same sizes, y is x.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Size.h"
#include "Analysis/TensorUses.h"
#include "Rewrites.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tk;

/// The size that `index` tests, if it is `size == 1 ? 0 : position`. Leaves
/// `index` as that position.
static Value stripTestForOne(Value &index) {
  auto select = index.getDefiningOp<arith::SelectOp>();
  auto test = select ? select.getCondition().getDefiningOp<arith::CmpIOp>()
                     : arith::CmpIOp();
  if (!test || test.getPredicate() != arith::CmpIPredicate::eq ||
      !isOneInteger(test.getRhs()) || !isZeroInteger(select.getTrueValue()))
    return nullptr;
  index = select.getFalseValue();
  return test.getLhs();
}

/// The extract that `op` yields, if it only fills a new tensor with that.
static tensor::ExtractOp getOnlyExtract(linalg::GenericOp op) {
  if (op->getNumOperands() != 1 || op->getNumResults() != 1 ||
      !op.getIndexingMapsArray().front().isIdentity() ||
      upstream::isInGraphRegion(op))
    return nullptr;
  auto extract =
      op.getBody()->back().getOperand(0).getDefiningOp<tensor::ExtractOp>();
  auto isIndexing = [&](Operation &inner) {
    return &inner == extract ||
           (isPure(&inner) &&
            isa<arith::CmpIOp, arith::ConstantOp, arith::SelectOp,
                linalg::IndexOp, linalg::YieldOp, tensor::DimOp>(inner));
  };
  auto isNew = [](Value origin) {
    return origin.getDefiningOp<tensor::EmptyOp>();
  };
  if (!extract || !llvm::all_of(*op.getBody(), isIndexing) ||
      extract.getTensor().getParentBlock() == op.getBody() ||
      !llvm::all_of(Lineage(op.getOutputs()).origins, isNew) ||
      llvm::any_of(Lineage(extract.getTensor()).origins, isDonor))
    return nullptr;
  return extract;
}

LogicalResult upstream::removeIdleExpand(linalg::GenericOp op,
                                         PatternRewriter &rewriter) {
  tensor::ExtractOp extract = getOnlyExtract(op);
  if (!extract || extract.getTensor().getType() != op.getType(0) ||
      extract.getTensor().getType().hasStaticShape())
    return rewriter.notifyMatchFailure(op, "is no dynamic expand");

  Equalities equal(*op->getBlock());
  Sizes sizes = getSizes(extract.getTensor());
  for (auto [dim, given] : llvm::enumerate(extract.getIndices())) {
    Value index = given, tested = stripTestForOne(index);
    auto position = index.getDefiningOp<linalg::IndexOp>();
    bool walks = position ? position->getBlock() == op.getBody() &&
                                position.getDim() == dim
                          : sizes[dim].isOne() && isZeroInteger(index);
    if (!walks || !equal.holds(sizes[dim], Size::of(op.getResult(0), dim)) ||
        (tested && !equal.holds(sizes[dim], Size::of(tested))))
      return rewriter.notifyMatchFailure(op, "may change a size");
  }
  rewriter.replaceOp(op, extract.getTensor());
  return success();
}
