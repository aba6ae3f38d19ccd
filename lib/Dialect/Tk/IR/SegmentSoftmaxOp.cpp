//===- SegmentSoftmaxOp.cpp - tk.segment_softmax --------------------------===//

#include "EmitCheck.h"
#include "IndexChecks.h"
#include "OpSupport.h"
#include "SparsePattern.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

static bool hasIds(SegmentSoftmaxOp op) {
  return op.getGrouping() == Grouping::Ids;
}

/// The largest int64_t is left out, because offsets count one past it.
static bool isValidCount(int64_t count) {
  return 0 <= count && count < std::numeric_limits<int64_t>::max();
}

static LogicalResult verifySegments(SegmentSoftmaxOp op) {
  RankedTensorType type = op.getSegments().getType();
  StringRef name = stringifyEnum(op.getGrouping());
  if (type.getRank() != 1 || !isIndex(type.getElementType()))
    return violates(op, "C3")
           << "expected " << name
           << " to be a vector of i32, i64 or index, but got " << type;
  if (!hasIds(op) && type.getDimSize(0) == 0)
    return violates(op, "C4") << "expected at least one offset";
  if (hasIds(op) && failed(verifyShape(op, "C4", name, type.getShape(),
                                       op.getInput().getType().getDimSize(0),
                                       "one for each entry")))
    return failure();
  if (!!op.getDynamicCount() + !!op.getStaticCountAttr() != hasIds(op))
    return violates(op, "C5") << "expected " << (hasIds(op) ? "one" : "no")
                              << " count with " << name;
  if (!isValidCount(op.getStaticCount().value_or(0)))
    return violates(op, "C5") << "expected a count in [0, 2^63 - 1), but got "
                              << *op.getStaticCount();
  return success();
}

LogicalResult SegmentSoftmaxOp::verify() {
  if (failed(verifyTensorTypes(*this)))
    return failure();
  RankedTensorType type = getInput().getType();
  if (!isFloat(type.getElementType()))
    return violates(*this, "C1")
           << "expected f16, bf16, f32 or f64 elements, but got "
           << type.getElementType();
  if (failed(verifyAxis(*this, type.getRank(), std::nullopt)) ||
      failed(verifySegments(*this)))
    return failure();
  if (getType() != type)
    return violates(*this, "C6")
           << "expected the result to have the type of the input, " << type
           << ", but got " << getType();
  return success();
}

/// A count that the verifier would reject stays an operand, to fail at run
/// time.
OpFoldResult SegmentSoftmaxOp::fold(FoldAdaptor adaptor) {
  auto count = dyn_cast_if_present<IntegerAttr>(adaptor.getDynamicCount());
  if (!count || !isValidCount(count.getInt()))
    return {};
  setStaticCount(count.getInt());
  getDynamicCountMutable().clear();
  return getResult();
}

Speculation::Speculatability SegmentSoftmaxOp::getSpeculatability() {
  bool cannotFail = getOutOfBounds() == OutOfBounds::Skip &&
                    !getDynamicCount() &&
                    getSegments().getType().hasStaticShape() &&
                    !(hasIds(*this) && getType().isDynamicDim(0));
  return cannotFail ? Speculation::Speculatable : Speculation::NotSpeculatable;
}

LogicalResult
SegmentSoftmaxOp::reifyResultShapes(OpBuilder &builder,
                                    ReifiedRankedShapedTypeDims &shapes) {
  shapes.push_back(tensor::getMixedSizes(builder, getLoc(), getInput()));
  return success();
}

Value SegmentSoftmaxOp::buildCount(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  if (!hasIds(*this))
    return e.shapeOf(getSegments()).front() - 1;
  return getDynamicCount() ? e.wrap(getDynamicCount())
                           : e.index(*getStaticCount());
}

SmallVector<Value> SegmentSoftmaxOp::checkShapes(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  Vals shape = e.shapeOf(getInput());
  Val count = e.wrap(buildCount(e));
  if (!hasIds(*this)) {
    emitCheck(count >= 0, "segment_softmax: offsets must not be empty");
    return toValues(shape);
  }
  emitCheck(unsignedLess(count, std::numeric_limits<int64_t>::max()),
            "segment_softmax: the count must be in [0, 2^63 - 1), but is {}",
            count);
  checkShape(e, "segment_softmax: ids", e.shapeOf(getSegments()),
             shape.front());
  return toValues(shape);
}

SmallVector<Value> SegmentSoftmaxOp::buildKernel(OpBuilder &builder,
                                                 ValueRange shape) {
  Emitter e(getLoc(), builder);
  Val count = e.wrap(buildCount(e)), numEntries = e.wrap(shape.front());
  BodyInput list = readLeading(getSegments(), 1);
  if (getOutOfBounds() == OutOfBounds::Error) {
    if (hasIds(*this))
      makeCheck(e, numEntries, {list}, [&](const Vals &id) {
        checkSegmentId(buildPosition(e, 0), id[0], count);
      });
    else
      makeOffsetsCheck("segment_softmax", list, count, numEntries);
  }
  auto stage = StageAttr::get(
      getContext(), "segment_softmax", StageKind::Softmax, CombinerKind::Add,
      shape.size(), shape.size(), /*stored=*/true, getLog(), getZeroIfMasked());
  return {SegmentsPlan{getGrouping(), list, count, getOutOfBounds()}.makeKernel(
      e, stage, e.wrapAll(shape), BodyPlan::reading(getInput()),
      makeEmpty(e, shape, getType().getElementType()))};
}

StringRef SegmentSoftmaxOp::findTilingObstacle(int64_t dim) {
  return dim == 0 ? "the segments lie along it" : "";
}

Operation *SegmentSoftmaxOp::buildTile(Slicer &slicer,
                                       ArrayRef<TileRange> tile) {
  Value input = slicer.slice(getInput(), tile);
  auto part = cast<SegmentSoftmaxOp>(slicer.e.clone(**this));
  part.getInputMutable().set(input);
  part->getResult(0).setType(input.getType());
  return part;
}
