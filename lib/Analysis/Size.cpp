//===- Size.cpp - Sizes that are seen to be equal -------------------------===//

#include "Size.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "tk/Dialect/Tk/IR/TkOps.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::tk;

static ShapedType typeOf(Value tensor) {
  return cast<ShapedType>(tensor.getType());
}

Size Size::of(Value integer) {
  if (std::optional<int64_t> constant = getConstantIntValue(integer);
      constant && *constant >= 0)
    return Size(*constant);
  if (auto cast = integer.getDefiningOp<arith::IndexCastOp>())
    if (cast.getType().isInteger(64) || cast.getIn().getType().isInteger(64))
      return of(cast.getIn());
  if (auto dim = integer.getDefiningOp<tensor::DimOp>())
    if (auto type = dyn_cast<RankedTensorType>(dim.getSource().getType()))
      if (int64_t index = dim.getConstantIndex().value_or(-1);
          index >= 0 && index < type.getRank())
        return of(dim.getSource(), index);
  // In PyTorch a size of -1 asks for another.
  if (auto select = integer.getDefiningOp<arith::SelectOp>())
    if (auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
        test && test.getPredicate() == arith::CmpIPredicate::slt &&
        isZeroInteger(test.getRhs()))
      if (Size tested = of(test.getLhs()); tested.isNonNegative())
        return test.getLhs() == select.getFalseValue()
                   ? tested
                   : of(select.getFalseValue());
  return {integer, 0};
}

Size Size::of(Value tensor, int64_t dim) {
  if (!typeOf(tensor).isDynamicDim(dim))
    return Size(typeOf(tensor).getDimSize(dim));
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    return of(empty.getDynamicSize(dim));
  if (auto op = tensor.getDefiningOp<DestinationStyleOpInterface>())
    return of(op.getTiedOpOperand(cast<OpResult>(tensor))->get(), dim);
  if (auto expand = tensor.getDefiningOp<tensor::ExpandShapeOp>())
    return of(expand.getMixedOutputShape()[dim]);
  if (auto collapse = tensor.getDefiningOp<tensor::CollapseShapeOp>()) {
    Sizes group;
    ReassociationIndices dims = collapse.getReassociationIndices()[dim];
    for (int64_t source : dims)
      group.push_back(of(collapse.getSrc(), source));
    if (group = withoutOnes(group); group.size() == 1)
      return group.front();
  }
  if (auto reshape = tensor.getDefiningOp<tensor::ReshapeOp>())
    if (auto shape = reshape.getShape().getDefiningOp<tensor::FromElementsOp>())
      return of(shape.getElements()[dim]);
  if (auto slice = tensor.getDefiningOp<tensor::ExtractSliceOp>();
      slice && slice.getDroppedDims().none())
    return of(slice.getMixedSizes()[dim]);
  if (auto scatter = tensor.getDefiningOp<ScatterNdOp>())
    return of(scatter.getDest(), dim);
  if (auto gather = tensor.getDefiningOp<GatherNdOp>()) {
    int64_t axis = gather.getAxis(), batch = gather.getBatchDims();
    int64_t positions = typeOf(gather.getIndices()).getRank() - batch - 1;
    if (dim < axis)
      return of(gather.getSource(), dim);
    return dim < axis + positions
               ? of(gather.getIndices(), dim - axis + batch)
               : of(gather.getSource(), dim - positions + gather.getDepth());
  }
  return {tensor, dim};
}

Size Size::of(OpFoldResult size) {
  auto integer = dyn_cast<Value>(size);
  return integer ? of(integer) : Size(*getConstantIntValue(size));
}

std::optional<int64_t> Size::getConstant() const {
  return value ? std::nullopt : std::optional(number);
}

bool Size::isNonNegative() const {
  if (auto max = getDefiningOp<arith::MaxSIOp>())
    return of(max.getRhs()).isNonNegative() || of(max.getLhs()).isNonNegative();
  return !value || isa<TensorType>(value.getType());
}

bool Size::isOneOr(Size other) const {
  auto max = getDefiningOp<arith::MaxSIOp>();
  return max && value.getType().isIntOrIndex() && isOneInteger(max.getRhs()) &&
         of(max.getLhs()) == other;
}

bool Size::isProductOf(ArrayRef<Size> factors) const {
  // Each side as a constant, and the factors that are none.
  auto factorize = [](Sizes pending, int64_t &constant, Sizes &others) {
    while (!pending.empty()) {
      Size size = pending.pop_back_val();
      auto product = size.getDefiningOp<arith::MulIOp>();
      if (product && product.getType().isIndex())
        pending.append({of(product.getLhs()), of(product.getRhs())});
      else if (size.value)
        others.push_back(size);
      else if (llvm::MulOverflow(constant, size.number, constant))
        return false;
      if (pending.size() + others.size() > TkDialect::kMaxRank)
        return false;
    }
    return true;
  };
  int64_t constant = 1, expectedConstant = 1;
  Sizes others, expected;
  return factorize({*this}, constant, others) &&
         factorize(Sizes(factors), expectedConstant, expected) &&
         constant == expectedConstant &&
         std::is_permutation(others.begin(), others.end(), expected.begin(),
                             expected.end());
}

Val Size::build(Emitter &e) const {
  if (!value)
    return e.index(number);
  if (isa<TensorType>(value.getType()))
    return e.emit<tensor::DimOp>(value, number);
  return e.wrap(value).to(e.getIndexType());
}

Equalities::Equalities(Block &block) {
  for (cf::AssertOp assertion : block.getOps<cf::AssertOp>())
    if (auto test = assertion.getArg().getDefiningOp<arith::CmpIOp>();
        test && test.getPredicate() == arith::CmpIPredicate::eq)
      add(Size::of(test.getLhs()), Size::of(test.getRhs()));
}

void Equalities::add(Size a, Size b) {
  // A dimension of size 1 is dropped, which its type must allow.
  if (holds(a, b) || a.isOne() || b.isOne())
    return;
  Sizes joined = {a, b};
  llvm::erase_if(classes, [&](const Sizes &sizes) {
    bool joins = llvm::is_contained(sizes, a) || llvm::is_contained(sizes, b);
    if (joins)
      joined.append(sizes);
    return joins;
  });
  classes.push_back(joined);
}

bool Equalities::holds(Size a, Size b) const {
  if (a == b || (a.getConstant() && b.getConstant()))
    return a == b;
  return llvm::any_of(classes, [&](const Sizes &sizes) {
    return llvm::is_contained(sizes, a) && llvm::is_contained(sizes, b);
  });
}

Sizes tk::getSizes(Value tensor) {
  Sizes sizes;
  for (int64_t dim : llvm::seq(typeOf(tensor).getRank()))
    sizes.push_back(Size::of(tensor, dim));
  return sizes;
}

Sizes tk::withoutOnes(ArrayRef<Size> sizes) {
  return llvm::filter_to_vector<4>(sizes,
                                   [](Size size) { return !size.isOne(); });
}

Vals tk::buildSizes(Emitter &e, ArrayRef<Size> sizes) {
  return llvm::map_to_vector<4>(sizes,
                                [&](Size size) { return size.build(e); });
}
