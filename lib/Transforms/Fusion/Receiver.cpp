//===- Receiver.cpp - A body that a producer can move into ----------------===//

#include "Receiver.h"

#include "Kernel/Lanewise.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

std::optional<std::pair<Receiver, unsigned>> Receiver::of(OpOperand &use) {
  unsigned number = use.getOperandNumber();
  if (auto op = dyn_cast<LinalgOp>(use.getOwner()); op && op.isDpsInput(&use))
    return {{op, number}};
  if (auto kernel = dyn_cast<KernelOpInterface>(use.getOwner()))
    for (KernelBody body : KernelBody::getAll(kernel))
      if (OperandRange values = body.getValues();
          !values.empty() &&
          number - values.getBeginOperandIndex() < values.size())
        return {{body, number - values.getBeginOperandIndex()}};
  return std::nullopt;
}

Block &Receiver::getBlock() const {
  return kernelBody ? kernelBody->getBlock() : *cast<LinalgOp>(op).getBlock();
}

SmallVector<BodyInput> Receiver::getInputs() const {
  if (kernelBody)
    return kernelBody->getInputs();
  auto linalg = cast<LinalgOp>(op);
  return llvm::map_to_vector(linalg.getDpsInputOperands(), [&](OpOperand *use) {
    return BodyInput{use->get(), linalg.getMatchingIndexingMap(use)};
  });
}

BlockArgument Receiver::getArgument(unsigned input) const {
  return kernelBody ? kernelBody->getArgument(input)
                    : getBlock().getArgument(input);
}

BlockArgument Receiver::read(BodyInput input) const {
  if (kernelBody)
    return kernelBody->read(input);
  SmallVector<BodyInput> inputs = getInputs();
  if (auto *found = llvm::find(inputs, input); found != inputs.end())
    return getArgument(found - inputs.begin());
  auto generic = cast<linalg::GenericOp>(op);
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  maps.insert(maps.begin() + inputs.size(), input.map);
  generic.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
  generic.getInputsMutable().append(input.value);
  return getBlock().insertArgument(
      inputs.size(), getElementTypeOrSelf(input.value), input.value.getLoc());
}

void Receiver::erase(unsigned input) const {
  if (kernelBody)
    return kernelBody->erase(input);
  auto generic = cast<linalg::GenericOp>(op);
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  maps.erase(maps.begin() + input);
  generic.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
  generic.getInputsMutable().erase(input);
  getBlock().eraseArgument(input);
}

Value Receiver::buildPosition(OpBuilder &b, Location loc,
                              AffineExpr index) const {
  auto dim = dyn_cast<AffineDimExpr>(index);
  if (!dim)
    return arith::ConstantIndexOp::create(
        b, loc, cast<AffineConstantExpr>(index).getValue());
  if (kernelBody)
    return KernelIndexOp::create(b, loc, b.getIndexType(), dim.getPosition());
  return linalg::IndexOp::create(b, loc, dim.getPosition());
}

SmallVector<Value> Receiver::copyTo(const Receiver &to, AffineMap dims,
                                    IRMapping copies) const {
  for (auto [number, input] : llvm::enumerate(getInputs()))
    if (!getArgument(number).use_empty())
      copies.map(getArgument(number),
                 to.read({input.value, input.map.compose(dims)}));
  OpBuilder b(to.getBlock().getTerminator());
  for (Operation &inner : getBlock().without_terminator()) {
    if (std::optional<unsigned> dim = getIndexedDim(inner))
      copies.map(inner.getResult(0),
                 to.buildPosition(b, inner.getLoc(), dims.getResult(*dim)));
    else
      b.clone(inner, copies);
  }
  return llvm::map_to_vector(
      getBlock().getTerminator()->getOperands(),
      [&](Value yielded) { return copies.lookupOrDefault(yielded); });
}
