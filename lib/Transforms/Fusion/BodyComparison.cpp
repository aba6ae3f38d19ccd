//===- BodyComparison.cpp - Equal formulas in two bodies ------------------===//

#include "BodyComparison.h"

#include "Analysis/Size.h"
#include "Neighbours.h"

using namespace mlir;
using namespace mlir::tk;

bool tk::isSameNumber(Value a, Value b) {
  return a == b || (a.getType().isIntOrIndex() && Size::of(a) == Size::of(b));
}

bool BodyComparison::isComputedAlike(Value a, Value b) {
  if (a.getType() != b.getType())
    return false;
  if (a.getParentBlock() != &earlier.getBlock() ||
      b.getParentBlock() != &later.getBlock())
    return isSameNumber(a, b);
  auto first = dyn_cast<OpResult>(a), second = dyn_cast<OpResult>(b);
  if (!first && !second) {
    auto getInput = [](KernelBody body, Value element) {
      BodyInput input =
          body.getInputs()[cast<BlockArgument>(element).getArgNumber()];
      return lookThroughReshapes(input).value_or(input);
    };
    return getInput(earlier, a) == getInput(later, b);
  }
  return first && second &&
         first.getResultNumber() == second.getResultNumber() &&
         isMemoryEffectFree(first.getOwner()) &&
         OperationEquivalence::isEquivalentTo(
             first.getOwner(), second.getOwner(),
             [&](Value x, Value y) { return success(isSame(x, y)); },
             /*markEquivalent=*/nullptr, OperationEquivalence::IgnoreLocations);
}

bool BodyComparison::isSame(Value a, Value b) {
  if (auto found = known.find({a, b}); found != known.end())
    return found->second;
  bool result = isComputedAlike(a, b);
  return known[{a, b}] = result;
}
