//===- ImpliedChecks.cpp - Checks that an earlier one has made ------------===//

#include "ImpliedChecks.h"

#include "Analysis/Size.h"
#include "Obstacles.h"
#include "tk/Dialect/Tk/IR/SupportOps.h"

using namespace mlir;
using namespace mlir::tk;

/// The same element, in the tensor that `input` is a reshape of.
static BodyInput lookThroughReshapes(BodyInput input) {
  if (!isa<TensorType>(input.value.getType()))
    return input;
  Path path(input.value);
  AffineMap back = path.getMapToSource();
  return back ? BodyInput{path.source, back.compose(input.map)} : input;
}

static bool isSameNumber(Value a, Value b) {
  return a == b || (a.getType().isIntOrIndex() && Size::of(a) == Size::of(b));
}

namespace {
/// Compares values in the bodies of two checks, at one position.
class Comparison {
public:
  Comparison(CheckKernelOp earlier, CheckKernelOp later)
      : earlier(earlier, 0), later(later, 0) {}

  bool isImplied();

private:
  bool isSame(Value a, Value b);
  bool isComputedAlike(Value a, Value b);

  KernelBody earlier, later;
  DenseMap<std::pair<Value, Value>, bool> known;
};
} // namespace

bool Comparison::isComputedAlike(Value a, Value b) {
  if (a.getType() != b.getType())
    return false;
  if (a.getParentBlock() != &earlier.getBlock() ||
      b.getParentBlock() != &later.getBlock())
    return isSameNumber(a, b);
  auto first = dyn_cast<OpResult>(a), second = dyn_cast<OpResult>(b);
  if (!first && !second) {
    auto getInput = [](KernelBody body, Value element) {
      return lookThroughReshapes(
          body.getInputs()[cast<BlockArgument>(element).getArgNumber()]);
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

bool Comparison::isSame(Value a, Value b) {
  if (auto found = known.find({a, b}); found != known.end())
    return found->second;
  bool result = isComputedAlike(a, b);
  return known[{a, b}] = result;
}

bool Comparison::isImplied() {
  auto getSizes = [](KernelBody body) {
    return cast<CheckKernelOp>(*body.getOp()).getSizes();
  };
  auto wasMade = [&](CheckOp check) {
    return llvm::any_of(
        earlier.getBlock().getOps<CheckOp>(), [&](CheckOp made) {
          return isSame(made.getCondition(), check.getCondition());
        });
  };
  return llvm::equal(getSizes(earlier), getSizes(later), isSameNumber) &&
         llvm::all_of(later.getBlock().getOps<CheckOp>(), wasMade);
}

void tk::dropImpliedChecks(Operation *root) {
  // A long program need not compare all pairs.
  constexpr size_t kMaxCompared = 32;
  root->walk([](Block *block) {
    SmallVector<CheckKernelOp> kept;
    for (CheckKernelOp check :
         llvm::make_early_inc_range(block->getOps<CheckKernelOp>())) {
      // Memory may have changed in between.
      if (llvm::any_of(check->getOperandTypes(), llvm::IsaPred<MemRefType>))
        continue;
      if (llvm::any_of(ArrayRef(kept).take_back(kMaxCompared),
                       [&](CheckKernelOp earlier) {
                         return Comparison(earlier, check).isImplied();
                       }))
        check.erase();
      else
        kept.push_back(check);
    }
  });
}
