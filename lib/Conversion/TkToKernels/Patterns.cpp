//===- Patterns.cpp - A lowering pass as rewrite patterns -----------------===//
//
// Forming, bufferizing and scheduling an op take several steps, none of which a
// pattern driver hears of. So they work on a copy, in a region of its own, and
// the rewriter only copies back what is left there.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Tk/IR/Visit.h"
#include "Dialect/Tk/Transforms/SupportLowering.h"
#include "Lowering.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tk;

namespace {
struct LowerAlone : RewritePattern {
  LowerAlone(MLIRContext *context, StringRef opName, Lowering lower)
      : RewritePattern(opName, /*benefit=*/1, context),
        lower(std::move(lower)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    OpBuilder unheard(op);
    OwningOpRef scope = scf::ExecuteRegionOp::create(unheard, op->getLoc(),
                                                     op->getResultTypes());
    Block *body = unheard.createBlock(&scope->getRegion());
    Operation *copy = unheard.clone(*op);
    auto yield =
        scf::YieldOp::create(unheard, op->getLoc(), copy->getResults());
    if (failed(lower(*scope)))
      return failure();

    IRMapping copies;
    for (Operation &lowered : body->without_terminator())
      rewriter.clone(lowered, copies);
    rewriter.replaceOp(op,
                       llvm::map_to_vector(yield.getResults(), [&](Value v) {
                         return copies.lookupOrDefault(v);
                       }));
    return success();
  }

  Lowering lower;
};
} // namespace

void tk::populateLoweringPatterns(RewritePatternSet &patterns,
                                  const Lowering &lower) {
  auto add = [&](auto null) {
    patterns.add<LowerAlone>(patterns.getContext(), null.getOperationName(),
                             lower);
  };
  forEachOpClass<TensorOpInterface>(add);
  forEachOpClass<KernelOpInterface>(add);
  add(SparseLayoutOp());
  populateLowerCheckPatterns(patterns);
}
