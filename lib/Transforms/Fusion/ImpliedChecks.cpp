//===- ImpliedChecks.cpp - Checks that an earlier one has made ------------===//

#include "ImpliedChecks.h"

#include "BodyComparison.h"
#include "tk/Dialect/Tk/IR/SupportOps.h"

using namespace mlir;
using namespace mlir::tk;

static bool isImplied(CheckKernelOp earlier, CheckKernelOp later) {
  BodyComparison comparison(KernelBody(earlier, 0), KernelBody(later, 0));
  auto wasMade = [&](CheckOp check) {
    return llvm::any_of(
        earlier.getReader().getOps<CheckOp>(), [&](CheckOp made) {
          return comparison.isSame(made.getCondition(), check.getCondition());
        });
  };
  return llvm::equal(earlier.getSizes(), later.getSizes(), isSameNumber) &&
         llvm::all_of(later.getReader().getOps<CheckOp>(), wasMade);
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
      if (llvm::any_of(
              ArrayRef(kept).take_back(kMaxCompared),
              [&](CheckKernelOp earlier) { return isImplied(earlier, check); }))
        check.erase();
      else
        kept.push_back(check);
    }
  });
}
