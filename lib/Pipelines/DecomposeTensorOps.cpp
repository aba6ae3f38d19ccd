//===- DecomposeTensorOps.cpp - Upstream ops with no way down -------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "tk/Pipelines/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tk {
#define GEN_PASS_DEF_DECOMPOSETENSOROPSPASS
#include "tk/Pipelines/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;

static void decompose(RewriterBase &rewriter, linalg::SoftmaxOp op) {
  if (!op.hasPureTensorSemantics())
    return;
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (succeeded(results))
    rewriter.replaceOp(op, *results);
}

static void decompose(RewriterBase &rewriter, linalg::PackOp op) {
  (void)linalg::lowerPack(rewriter, op);
}

static void decompose(RewriterBase &rewriter, linalg::UnPackOp op) {
  (void)linalg::lowerUnPack(rewriter, op);
}

/// Upstream's own expansion swaps the bounds.
static void decompose(RewriterBase &rewriter, math::ClampFOp op) {
  Value capped = arith::MinimumFOp::create(rewriter, op.getLoc(), op.getValue(),
                                           op.getMax());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, capped, op.getMin());
}

/// arith.bitcast takes only signless integers, which is what all become.
static Value bitcast(ImplicitLocOpBuilder &b, Value value, Type type) {
  auto makeSignless = [&](Type type) {
    return type.isInteger() ? b.getIntegerType(type.getIntOrFloatBitWidth())
                            : type;
  };
  auto relabel = [&](Value value, Type type) {
    return value.getType() == type
               ? value
               : UnrealizedConversionCastOp::create(b, type, value)
                     .getResult(0);
  };
  value = relabel(value, makeSignless(value.getType()));
  return relabel(b.createOrFold<arith::BitcastOp>(makeSignless(type), value),
                 type);
}

static void decompose(RewriterBase &rewriter, tensor::BitcastOp op) {
  Value source = op.getSource();
  if (!isa<RankedTensorType>(source.getType()))
    return;
  Type elementType = op.getType().getElementType();
  Location loc = op.getLoc();
  Value init = tensor::EmptyOp::create(
      rewriter, loc, tensor::getMixedSizes(rewriter, loc, source), elementType);
  auto map = linalg::MapOp::create(
      rewriter, loc, source, init,
      [&](OpBuilder &builder, Location loc, ValueRange elements) {
        ImplicitLocOpBuilder b(loc, builder);
        linalg::YieldOp::create(b, bitcast(b, elements[0], elementType));
      });
  rewriter.replaceOpWithNewOp<tensor::CastOp>(op, op.getType(),
                                              map->getResult(0));
}

namespace {
struct DecomposeTensorOpsPass
    : tk::impl::DecomposeTensorOpsPassBase<DecomposeTensorOpsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().getBody().walk([&](Operation *op) {
      rewriter.setInsertionPoint(op);
      llvm::TypeSwitch<Operation *>(op)
          .Case<linalg::SoftmaxOp, linalg::PackOp, linalg::UnPackOp,
                math::ClampFOp, tensor::BitcastOp>(
              [&](auto op) { decompose(rewriter, op); });
    });
  }
};
} // namespace
