//===- ScatterNdOp.cpp - tk.scatter_nd ------------------------------------===//

#include "OpSupport.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

static ArrayRef<int64_t> getBatchShape(ScatterNdOp op) {
  return op.getIndices().getType().getShape().drop_back();
}

/// batch... x dest.shape[depth:]
static SmallVector<int64_t> getExpectedUpdatesShape(ScatterNdOp op) {
  SmallVector<int64_t> shape(getBatchShape(op));
  llvm::append_range(
      shape, op.getDest().getType().getShape().drop_front(op.getDepth()));
  return shape;
}

static LogicalResult verifyIndices(ScatterNdOp op) {
  RankedTensorType type = op.getIndices().getType();
  if (!isIndex(type.getElementType()))
    return violates(op, "C3") << "expected i32, i64 or index indices, but got "
                              << type.getElementType();
  if (type.getRank() == 0 || ShapedType::isDynamic(op.getDepth()))
    return violates(op, "C4")
           << "expected indices with a static last dimension, but got " << type;
  int64_t rank = op.getDest().getType().getRank();
  if (op.getDepth() > rank)
    return violates(op, "C4")
           << "expected the last dimension of indices to be at most " << rank
           << " (the rank of dest), but got " << op.getDepth();
  return success();
}

LogicalResult ScatterNdOp::verify() {
  static constexpr CombinerKind kKinds[] = {
      CombinerKind::Assign, CombinerKind::Add, CombinerKind::Sub,
      CombinerKind::Mul,    CombinerKind::Min, CombinerKind::Max};
  RankedTensorType dest = getDest().getType();
  RankedTensorType updates = getUpdates().getType();
  Type element = dest.getElementType();
  if (failed(verifyTensorTypes(*this)) ||
      failed(verifyCombiner(*this, getKind(), kKinds, element)))
    return failure();
  if (updates.getElementType() != element)
    return violates(*this, "C2")
           << "expected dest and updates to have one element type, but got "
           << element << " and " << updates.getElementType();
  if (failed(verifyIndices(*this)) ||
      failed(verifyShape(*this, "C5", "updates", updates.getShape(),
                         getExpectedUpdatesShape(*this),
                         "the batch of indices, then a slice of dest")))
    return failure();
  if (getType() != dest)
    return violates(*this, "C6")
           << "expected the result to have the type of dest, " << dest
           << ", but got " << getType();
  return success();
}

static bool canFail(ScatterNdOp op) {
  bool checksIndices = op.getOutOfBounds() == OutOfBounds::Error &&
                       !surelyEmpty(op.getIndices().getType().getShape());
  return checksIndices || !surelyAgree(op.getUpdates().getType().getShape(),
                                       getExpectedUpdatesShape(op));
}

OpFoldResult ScatterNdOp::fold(FoldAdaptor) {
  if (surelyEmpty(getUpdates().getType().getShape()) && !canFail(*this))
    return getDest();
  return {};
}

Speculation::Speculatability ScatterNdOp::getSpeculatability() {
  return canFail(*this) ? Speculation::NotSpeculatable
                        : Speculation::Speculatable;
}

LogicalResult
ScatterNdOp::reifyResultShapes(OpBuilder &builder,
                               ReifiedRankedShapedTypeDims &shapes) {
  shapes.push_back(reifySizes(
      builder, *this, tensor::getMixedSizes(builder, getLoc(), getDest())));
  return success();
}
