//===- PrepareBufferization.cpp - The last step on tensors ----------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tk/Pipelines/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_PREPAREBUFFERIZATIONPASS
#include "tk/Pipelines/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;

/// As a constant, a large splat would be stored in the library, and copied
/// before anything is written to it.
static void fillIfLargeSplat(RewriterBase &rewriter, arith::ConstantOp op) {
  constexpr int64_t kMaxStoredElements = 4096;
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  if (!splat || !isa<TensorType>(op.getType()) ||
      splat.size() <= kMaxStoredElements ||
      !splat.getElementType().isSignlessIntOrIndexOrFloat())
    return;
  Value element = arith::ConstantOp::create(
      rewriter, op.getLoc(), cast<TypedAttr>(splat.getSplatValue<Attribute>()));
  Value init = tensor::EmptyOp::create(rewriter, op.getLoc(), op.getType(),
                                       ValueRange());
  rewriter.replaceOpWithNewOp<linalg::FillOp>(op, element, init);
}

namespace {
struct PrepareBufferizationPass
    : tk::impl::PrepareBufferizationPassBase<PrepareBufferizationPass> {
  void runOnOperation() override {
    getOperation().getBody().walk([&](Operation *op) {
      if (bufferization::hasTensorSemantics(op) &&
          !isa<bufferization::BufferizableOpInterface>(op)) {
        op->emitOpError("on tensors is not supported by tk");
        return signalPassFailure();
      }
      IRRewriter rewriter(op);
      if (auto constant = dyn_cast<arith::ConstantOp>(op))
        fillIfLargeSplat(rewriter, constant);
    });
  }
};
} // namespace
