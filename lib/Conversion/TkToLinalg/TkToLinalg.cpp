//===- TkToLinalg.cpp - The reference lowering ----------------------------===//

#include "Definitions.h"

#include "Dialect/Tk/IR/Visit.h"
#include "Dialect/Tk/Transforms/SupportLowering.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tk/Conversion/TkToLinalg/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_INLINEDEFINITIONSPASS
#define GEN_PASS_DEF_CONVERTTKTOLINALGPASS
#include "tk/Conversion/TkToLinalg/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

void tk::replaceByDefinition(RewriterBase &rewriter, TensorOpInterface op) {
  rewriter.setInsertionPoint(op);
  Emitter e(op.getLoc(), rewriter);
  Vals shape = e.wrapAll(op.checkShapes(e)), defined;
  visit(op, [&](auto op) { defined = reference::define(e, op, shape); });
  SmallVector<Value> results;
  for (auto [type, value] : llvm::zip_equal(op->getResultTypes(), defined))
    results.push_back(e.emit<tensor::CastOp>(type, value.getValue()));
  rewriter.replaceOp(op, results);
}

namespace {
struct InlineDefinition : OpInterfaceRewritePattern<TensorOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(TensorOpInterface op,
                                PatternRewriter &rewriter) const override {
    replaceByDefinition(rewriter, op);
    return success();
  }
};
} // namespace

void tk::populateTkToLinalgPatterns(RewritePatternSet &patterns) {
  patterns.add<InlineDefinition>(patterns.getContext());
  patterns.add(+[](SparseLayoutOp op, PatternRewriter &rewriter) {
    replaceByLoops(rewriter, op);
    return success();
  });
  populateLowerCheckPatterns(patterns);
}

static void inlineDefinitions(Operation *root) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](SparseLayoutOp op) { replaceByLoops(rewriter, op); });
  root->walk([&](TensorOpInterface op) { replaceByDefinition(rewriter, op); });
}

namespace {
struct InlineDefinitionsPass
    : tk::impl::InlineDefinitionsPassBase<InlineDefinitionsPass> {
  void runOnOperation() override { inlineDefinitions(getOperation()); }
};

struct ConvertTkToLinalgPass
    : tk::impl::ConvertTkToLinalgPassBase<ConvertTkToLinalgPass> {
  void runOnOperation() override {
    inlineDefinitions(getOperation());
    lowerSupportOps(getOperation());
  }
};
} // namespace
