//===- KernelBody.cpp - A reader or a writer, with its inputs -------------===//

#include "KernelBody.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tk;

SmallVector<KernelBody, 4> KernelBody::getAll(KernelOpInterface op) {
  return llvm::map_to_vector<4>(
      llvm::seq<unsigned>(op.getBodies().size()),
      [&](unsigned number) { return KernelBody(op, number); });
}

static unsigned countInputs(KernelOpInterface op, unsigned body) {
  return cast<ArrayAttr>(op.getMaps()[body]).size();
}

MutableOperandRange KernelBody::getOperands() const {
  unsigned first = 0;
  for (unsigned earlier : llvm::seq(number))
    first += countInputs(op, earlier);
  return getOp().getInputsMutable().slice(first, countInputs(op, number));
}

SmallVector<AffineMap> KernelBody::getMaps() const {
  return llvm::to_vector(cast<ArrayAttr>(getOp().getMaps()[number])
                             .getAsValueRange<AffineMapAttr>());
}

SmallVector<BodyInput> KernelBody::getInputs() const {
  SmallVector<BodyInput> inputs;
  for (auto [value, map] : llvm::zip_equal(getValues(), getMaps()))
    inputs.push_back({value, map});
  return inputs;
}

void KernelBody::setInputs(ArrayRef<BodyInput> inputs) const {
  getOperands().assign(llvm::map_to_vector(
      inputs, [](const BodyInput &input) { return input.value; }));
  Builder b(op->getContext());
  SmallVector<Attribute> maps(getOp().getMaps().getValue());
  maps[number] = b.getAffineMapArrayAttr(llvm::map_to_vector(
      inputs, [](const BodyInput &input) { return input.map; }));
  getOp().setMapsAttr(b.getArrayAttr(maps));
}

BlockArgument KernelBody::getArgument(unsigned input) const {
  return getBlock().getArgument(getGiven().size() + input);
}

Block::BlockArgListType KernelBody::getGiven() const {
  return getBlock().getArguments().drop_back(countInputs(op, number));
}

std::optional<BodyInput> KernelBody::getPlainInput() const {
  if (countInputs(op, number) != 1 || getYielded().size() != 1 ||
      getYielded().front() != getArgument(0))
    return std::nullopt;
  return getInputs().front();
}

BlockArgument KernelBody::read(BodyInput input) const {
  SmallVector<BodyInput> inputs = getInputs();
  if (auto *found = llvm::find(inputs, input); found != inputs.end())
    return getArgument(found - inputs.begin());
  inputs.push_back(input);
  setInputs(inputs);
  return getBlock().addArgument(getElementTypeOrSelf(input.value),
                                input.value.getLoc());
}

void KernelBody::erase(unsigned input) const {
  getBlock().eraseArgument(getArgument(input).getArgNumber());
  SmallVector<BodyInput> inputs = getInputs();
  inputs.erase(inputs.begin() + input);
  setInputs(inputs);
}

bool tk::isOnTensors(KernelOpInterface op) {
  return op
      ->walk([](Operation *each) {
        return llvm::any_of(each->getOperandTypes(), llvm::IsaPred<TensorType>)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}
