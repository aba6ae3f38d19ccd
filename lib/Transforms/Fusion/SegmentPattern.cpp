//===- SegmentPattern.cpp - How an op groups its entries ------------------===//

#include "SegmentPattern.h"

#include "Obstacles.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/OperationSupport.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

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
    return SegmentPattern{*chain.getGrouping(),
                          KernelBody(chain, chain.getBodies().size() - 1),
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

/// What `argument` of `body` reads, before any casts and reshapes.
static BodyInput getSource(KernelBody body, BlockArgument argument) {
  BodyInput input = body.getInputs()[argument.getArgNumber()];
  Path path(input.value);
  if (path.steps.empty() || !path.getMapToSource())
    return input;
  return {path.source, path.getMapToSource().compose(input.map)};
}

namespace {
/// Compares the formulas of two bodies over one space.
struct Comparison {
  bool areSame(Value x, Value y) {
    if (x == y || same.contains({x, y}))
      return true;
    if (x.getParentBlock() != &first.getBlock() &&
        !matchPattern(x, m_Constant()))
      return false;
    if (y.getParentBlock() != &second.getBlock() &&
        !matchPattern(y, m_Constant()))
      return false;
    if (isa<BlockArgument>(x) || isa<BlockArgument>(y))
      return isa<BlockArgument>(x) && isa<BlockArgument>(y) &&
             getSource(first, cast<BlockArgument>(x)) ==
                 getSource(second, cast<BlockArgument>(y));
    return cast<OpResult>(x).getResultNumber() ==
               cast<OpResult>(y).getResultNumber() &&
           OperationEquivalence::isEquivalentTo(
               x.getDefiningOp(), y.getDefiningOp(),
               [&](Value a, Value b) { return success(areSame(a, b)); },
               /*markEquivalent=*/nullptr,
               OperationEquivalence::IgnoreLocations) &&
           same.insert({x, y}).second;
  }

  KernelBody first, second;
  DenseSet<std::pair<Value, Value>> same = {};
};
} // namespace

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
  Comparison comparison = {list, later.list};
  if (skips)
    return !later.wraps && comparison.areSame(own, other);
  // Checked ids are not negative.
  return comparison.areSame(own, other) ||
         comparison.areSame(own, stripWrapping(other));
}

bool SegmentPattern::hasCountOf(const SegmentPattern &other) const {
  using Variable = ValueBoundsConstraintSet::Variable;
  auto getVariable = [](Value count) {
    return count.getType().isIndex() ? Variable(count) : Variable(count, 0);
  };
  return grouping == Grouping::Offsets || count == other.count ||
         ValueBoundsConstraintSet::areEqual(getVariable(count),
                                            getVariable(other.count))
             .value_or(false);
}

Val SegmentPattern::buildCount(Emitter &e) const {
  return count.getType().isIndex() ? e.wrap(count) : e.shapeOf(count).front();
}
