//===- SoftmaxOp.cpp - tk.softmax -----------------------------------------===//

#include "BuildKernel.h"
#include "OpSupport.h"
#include "Slicer.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

int64_t SoftmaxOp::getNormalizedAxis() {
  return normalizeAxis(getAxis(), getType().getRank());
}

LogicalResult SoftmaxOp::verify() {
  if (failed(verifyTensorTypes(*this)))
    return failure();
  Type element = getType().getElementType();
  if (!isFloat(element))
    return violates(*this, "C1")
           << "expected f16, bf16, f32 or f64 elements, but got " << element;
  return verifyAxis(*this, getType().getRank(), getAxis());
}

// A row of one element does not fold to 1: it may hold NaN or an infinity.
OpFoldResult SoftmaxOp::fold(FoldAdaptor) {
  if (surelyEmpty(getType().getShape()))
    return getInput();
  if (getAxis() >= 0)
    return {};
  setAxis(getNormalizedAxis());
  return getResult();
}

Speculation::Speculatability SoftmaxOp::getSpeculatability() {
  return Speculation::Speculatable;
}

LogicalResult
SoftmaxOp::reifyResultShapes(OpBuilder &builder,
                             ReifiedRankedShapedTypeDims &shapes) {
  shapes.push_back(tensor::getMixedSizes(builder, getLoc(), getInput()));
  return success();
}

SmallVector<Value> SoftmaxOp::checkShapes(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  return toValues(e.shapeOf(getInput()));
}

SmallVector<Value> SoftmaxOp::buildKernel(OpBuilder &builder,
                                          ValueRange shape) {
  Emitter e(getLoc(), builder);
  return {makeKernel<SoftmaxKernelOp>(
              e, {BodyPlan::reading(getInput()), BodyPlan::writing(getInput())},
              makeEmpty(e, shape, getType().getElementType()),
              getNormalizedAxis(), getLog(), getZeroIfMasked())
              .getOutput()};
}

StringRef SoftmaxOp::findTilingObstacle(int64_t dim) {
  return dim == getNormalizedAxis() ? "it is the axis" : "";
}

Operation *SoftmaxOp::buildTile(Slicer &slicer, ArrayRef<TileRange> tile) {
  return slicer.cloneOnSlice(*this, tile);
}
