//===- TkToLinalg.cpp - The reference lowering ----------------------------===//

#include "Definitions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tk/Conversion/Common/SupportLowering.h"
#include "tk/Conversion/TkToLinalg/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tk {
#define GEN_PASS_DEF_CONVERTTKTOLINALGPASS
#include "tk/Conversion/TkToLinalg/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

template <typename Op>
static LogicalResult replaceByDefinition(Op op, PatternRewriter &rewriter) {
  rewriter.setInsertionPoint(op);
  Emitter e(op.getLoc(), rewriter);
  Value result = reference::define(e, op);
  rewriter.replaceOp(op, e.createOrFold<tensor::CastOp>(op.getType(), result));
  return success();
}

void tk::populateTkToLinalgPatterns(RewritePatternSet &patterns) {
  patterns.add(replaceByDefinition<SoftmaxOp>);
  patterns.add(replaceByDefinition<ScanOp>);
  patterns.add(replaceByDefinition<ScatterNdOp>);
  patterns.add(replaceByDefinition<SparseMatmulOp>);
  populateLowerCheckPatterns(patterns);
}

namespace {
struct ConvertTkToLinalg
    : tk::impl::ConvertTkToLinalgPassBase<ConvertTkToLinalg> {
  using Base::Base;

  void runOnOperation() override {
    PatternRewriter rewriter(&getContext());
    getOperation()->walk([&](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case<SoftmaxOp, ScanOp, ScatterNdOp, SparseMatmulOp>(
              [&](auto op) { (void)replaceByDefinition(op, rewriter); });
    });
    if (!keepChecks)
      lowerSupportOps(getOperation());
  }
};
} // namespace
