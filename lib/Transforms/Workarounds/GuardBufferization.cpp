//===- GuardBufferization.cpp - Ops that upstream bufferizes wrongly ------===//

#include "Analysis/TensorUses.h"
#include "Dialect/Tk/IR/Markers.h"
#include "SeparateResults.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tk/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tk {
#define GEN_PASS_DEF_GUARDBUFFERIZATIONPASS
#include "tk/Transforms/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

static bool isEmpty(Value tensor) {
  return llvm::is_contained(cast<ShapedType>(tensor.getType()).getShape(), 0);
}

/// The dynamic sizes of the only result of `op`.
static SmallVector<Value> getDynamicSizes(OpBuilder &builder, Operation *op) {
  ReifiedRankedShapedTypeDims shapes;
  (void)reifyResultShapes(builder, op, shapes);
  auto type = cast<ShapedType>(op->getResult(0).getType());
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(shapes.front()))
    if (type.isDynamicDim(dim))
      sizes.push_back(
          getValueOrCreateConstantIndexOp(builder, op->getLoc(), size));
  return sizes;
}

// The next two bufferize to slices, and upstream's verifier refuses a slice
// that starts at the end of a static size, even an empty one.

static void guard(RewriterBase &rewriter, tensor::PadOp op) {
  if (!isEmpty(op.getSource()) && !isEmpty(op))
    return;
  auto padding = tensor::GenerateOp::create(rewriter, op.getLoc(), op.getType(),
                                            getDynamicSizes(rewriter, op));
  padding.getBody().takeBody(op.getRegion());
  rewriter.replaceOp(op, padding);
}

static void guard(RewriterBase &rewriter, tensor::ConcatOp op) {
  if (isEmpty(op) || llvm::all_of(op.getInputs(), isEmpty)) {
    rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, op.getType(),
                                                 getDynamicSizes(rewriter, op));
    return;
  }
  op->setOperands(llvm::filter_to_vector(op.getInputs(), [&](Value input) {
    return cast<ShapedType>(input.getType()).getDimSize(op.getDim()) != 0;
  }));
}

/// Bufferization gives 0 times a dynamic size a static size of 0, which its
/// verifier refuses.
static void guard(RewriterBase &rewriter, tensor::CollapseShapeOp op) {
  if (isEmpty(op.getSrc()) && !op.getType().hasStaticShape())
    rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, op.getType(),
                                                 getDynamicSizes(rewriter, op));
}

/// Bufferization takes each result for one that is written whole.
static void guard(RewriterBase &rewriter, linalg::LinalgOp op) {
  for (OpOperand &init : op.getDpsInitsMutable()) {
    if (!isa<TensorType>(init.get().getType()) || writesEveryElement(init))
      continue;
    // It keeps the other elements if the body reads them. A dead use is enough.
    Value old = op.getMatchingBlockArgument(&init);
    rewriter.setInsertionPointToStart(op.getBlock());
    UnrealizedConversionCastOp::create(rewriter, op.getLoc(), old.getType(),
                                       old);
    // A cast keeps it from taking the sizes of the part for those of the whole.
    Value result = op.getTiedOpResult(&init);
    rewriter.setInsertionPointAfter(op);
    auto cast =
        tensor::CastOp::create(rewriter, op.getLoc(), result.getType(), result);
    rewriter.replaceAllUsesExcept(result, cast, cast);
  }
}

/// Whether `tensor` can be a constant, or a view of one.
static bool canBeConstant(Value tensor) {
  SetVector<Value> sources;
  sources.insert(tensor);
  for (size_t i = 0; i < sources.size(); ++i) {
    Value source = sources[i];
    Operation *op = source.getDefiningOp();
    if (!isa<RankedTensorType>(source.getType()) ||
        isa_and_present<DestinationStyleOpInterface>(op))
      continue;
    if (isa_and_present<arith::ConstantOp, bufferization::ToTensorOp>(op))
      return true;
    if (isa_and_present<arith::SelectOp, func::CallOp, tensor::ExtractSliceOp>(
            op))
      sources.insert_range(op->getOperands());
    for (OpOperand *use : getBufferSources(source))
      sources.insert(use->get());
  }
  return false;
}

/// Bufferization lets a caller write to whatever a function returns.
static void guard(RewriterBase &rewriter, func::ReturnOp op) {
  if (op->getParentOp()->hasAttr(kEntryAttrName))
    return;
  for (OpOperand &result : op->getOpOperands())
    if (canBeConstant(result.get()))
      result.set(bufferization::AllocTensorOp::create(
          rewriter, op.getLoc(), cast<RankedTensorType>(result.get().getType()),
          ValueRange(), result.get()));
}

namespace {
struct GuardBufferizationPass
    : tk::impl::GuardBufferizationPassBase<GuardBufferizationPass> {
  void runOnOperation() override {
    markTensorResults(getOperation());
    getOperation().getBody().walk([](Operation *op) {
      IRRewriter rewriter(op);
      llvm::TypeSwitch<Operation *>(op)
          .Case<func::ReturnOp, linalg::LinalgOp, tensor::CollapseShapeOp,
                tensor::ConcatOp, tensor::PadOp>(
              [&](auto op) { guard(rewriter, op); });
    });
  }
};
} // namespace
