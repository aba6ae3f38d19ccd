//===- PrepareBufferization.cpp - The last step on tensors ----------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tk/Conversion/Common/Element.h"
#include "tk/Pipelines/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tk {
#define GEN_PASS_DEF_PREPAREBUFFERIZATIONPASS
#include "tk/Pipelines/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

static bool isEmpty(Value tensor) {
  return llvm::is_contained(cast<ShapedType>(tensor.getType()).getShape(), 0);
}

static Value createElement(Emitter &e, SplatElementsAttr splat) {
  auto createConstant = [&](Attribute value) {
    if (auto integer = dyn_cast<IntegerAttr>(value);
        integer && !integer.getType().isIndex())
      value =
          e.getIntegerAttr(e.getIntegerType(integer.getValue().getBitWidth()),
                           integer.getValue());
    return e.emit<arith::ConstantOp>(cast<TypedAttr>(value));
  };
  Attribute value = splat.getSplatValue<Attribute>();
  ElementType element(splat.getElementType());
  if (auto parts = dyn_cast<ArrayAttr>(value))
    return element.pack(llvm::map_to_vector(parts, createConstant));
  return element.pack(createConstant(value));
}

/// As a constant, a large splat would be stored in the library, and copied
/// before anything is written to it.
static void prepare(RewriterBase &rewriter, arith::ConstantOp op) {
  constexpr int64_t kMaxStoredElements = 4096;
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  if (!splat || !isa<TensorType>(op.getType()) ||
      splat.size() <= kMaxStoredElements)
    return;
  Emitter e(op);
  Value element = createElement(e, splat);
  Value init = tensor::EmptyOp::create(e, op.getType(), ValueRange());
  rewriter.replaceOpWithNewOp<linalg::FillOp>(op, element, init);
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

static void prepare(RewriterBase &rewriter, tensor::PadOp op) {
  if (!isEmpty(op.getSource()) && !isEmpty(op))
    return;
  auto padding = tensor::GenerateOp::create(rewriter, op.getLoc(), op.getType(),
                                            getDynamicSizes(rewriter, op));
  padding.getBody().takeBody(op.getRegion());
  rewriter.replaceOp(op, padding);
}

static void prepare(RewriterBase &rewriter, tensor::ConcatOp op) {
  if (isEmpty(op) || llvm::all_of(op.getInputs(), isEmpty)) {
    rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, op.getType(),
                                                 getDynamicSizes(rewriter, op));
    return;
  }
  op->setOperands(llvm::filter_to_vector(op.getInputs(), [&](Value input) {
    return cast<ShapedType>(input.getType()).getDimSize(op.getDim()) != 0;
  }));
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
      llvm::TypeSwitch<Operation *>(op)
          .Case<arith::ConstantOp, tensor::ConcatOp, tensor::PadOp>(
              [&](auto op) { prepare(rewriter, op); });
    });
  }
};
} // namespace
