//===- SegmentPattern.cpp - How an op groups its entries ------------------===//

#include "SegmentPattern.h"

#include "Analysis/Size.h"
#include "BodyComparison.h"
#include "Dialect/Tk/IR/StageBodies.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tk;

std::optional<SegmentPattern> SegmentPattern::of(Operation *op) {
  auto skips = [](auto op) { return op.getOutOfBounds() == OutOfBounds::Skip; };
  if (auto scatter = dyn_cast<ScatterKernelOp>(op))
    return SegmentPattern{
        Grouping::Ids, KernelBody(scatter, ScatterKernelOp::kIndices),
        scatter.getInit(), skips(scatter), scatter.getWrapNegative()};
  if (auto product = dyn_cast<SparseMatmulKernelOp>(op))
    return SegmentPattern{
        product.getFormat() == SparseFormat::Csr ? Grouping::Offsets
                                                 : Grouping::Ids,
        KernelBody(product, product.getAdjoint()
                                ? SparseMatmulKernelOp::kColumns
                                : SparseMatmulKernelOp::kRowsOrOffsets),
        product.getInit(), skips(product)};
  if (auto chain = dyn_cast<SegmentsKernelOp>(op); chain && chain.getGrouping())
    return SegmentPattern{*chain.getGrouping(), getListReader(chain),
                          chain.getCount(), skips(chain)};
  return std::nullopt;
}

/// `value`, before conversions that keep every number.
static Value stripWidening(Value value) {
  while (Operation *op = value.getDefiningOp()) {
    Type type = value.getType();
    if (!isa<arith::ExtSIOp>(op) && !(isa<arith::IndexCastOp>(op) &&
                                      (type.isIndex() || type.isInteger(64))))
      break;
    value = op->getOperand(0);
  }
  return value;
}

/// What `id` is unless it was negative and has been wrapped.
static Value stripWrapping(Value id) {
  auto select = id.getDefiningOp<arith::SelectOp>();
  auto test =
      select ? select.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  bool wraps = test && test.getPredicate() == arith::CmpIPredicate::slt &&
               test.getLhs() == select.getFalseValue() &&
               matchPattern(test.getRhs(), m_Zero());
  return wraps ? stripWidening(select.getFalseValue()) : id;
}

bool SegmentPattern::hasListOf(const SegmentPattern &later) const {
  if (grouping != later.grouping)
    return false;
  Value own = stripWidening(list.getYielded().front());
  Value other = stripWidening(later.list.getYielded().front());
  BodyComparison comparison(list, later.list);
  if (skips)
    return !later.wraps && comparison.isSame(own, other);
  // Checked ids are not negative.
  return comparison.isSame(own, other) ||
         comparison.isSame(own, stripWrapping(other));
}

bool SegmentPattern::hasCountOf(const SegmentPattern &other) const {
  auto getSize = [](Value counted) {
    return counted.getType().isIndex() ? Size::of(counted)
                                       : Size::of(counted, 0);
  };
  // Offsets that are read from a list have its length; a formula has any.
  return getSize(counted) == getSize(other.counted) ||
         (grouping == Grouping::Offsets && list.getPlainInput() &&
          list.getPlainInput()->map.isFunctionOfDim(0));
}

Val SegmentPattern::buildCount(Emitter &e) const {
  return counted.getType().isIndex() ? e.wrap(counted)
                                     : e.shapeOf(counted).front();
}
