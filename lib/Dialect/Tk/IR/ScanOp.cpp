//===- ScanOp.cpp - tk.scan -----------------------------------------------===//

#include "BuildKernel.h"
#include "EmitCheck.h"
#include "OpSupport.h"
#include "Slicer.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

void ScanOp::build(OpBuilder &builder, OperationState &state, CombinerKind kind,
                   Value input, int64_t axis, bool exclusive, bool reverse,
                   bool deterministic) {
  build(builder, state, input.getType(), kind, input,
        getAxisAttr(builder.getContext(), axis), /*dynamic_axis=*/Value(),
        exclusive, reverse, deterministic);
}

std::optional<int64_t> ScanOp::getNormalizedAxis() {
  if (std::optional<int64_t> axis = getStaticAxis())
    return normalizeAxis(*axis, getType().getRank());
  return std::nullopt;
}

LogicalResult ScanOp::verify() {
  static constexpr CombinerKind kKinds[] = {
      CombinerKind::Add, CombinerKind::Mul, CombinerKind::Min,
      CombinerKind::Max, CombinerKind::LogAddExp};
  if (failed(verifyTensorTypes(*this)) ||
      failed(verifyCombiner(*this, getKind(), kKinds,
                            getType().getElementType())) ||
      failed(verifyAxis(*this, getType().getRank(), getStaticAxis())))
    return failure();

  Value axis = getDynamicAxis();
  if (static_cast<bool>(axis) == getStaticAxis().has_value())
    return violates(*this, "C4")
           << "expected either a constant axis or an axis operand, but got "
           << (axis ? "both" : "neither");
  if (axis && !isIndex(axis.getType()))
    return violates(*this, "C4")
           << "expected an i32, i64 or index axis, but got " << axis.getType();
  return success();
}

OpFoldResult ScanOp::fold(FoldAdaptor adaptor) {
  ArrayRef<int64_t> shape = getType().getShape();
  int64_t rank = getType().getRank();

  // An axis operand that is out of range stays, to fail at run time.
  std::optional<int64_t> written = getStaticAxis();
  if (auto constant =
          dyn_cast_if_present<IntegerAttr>(adaptor.getDynamicAxis()))
    written = constant.getInt();
  if (!written || !isValidAxis(*written, rank))
    return {};

  int64_t axis = normalizeAxis(*written, rank);
  if (surelyEmpty(shape) || (shape[axis] == 1 && !getExclusive()))
    return getInput();
  if (getStaticAxis() == axis)
    return {};
  getDynamicAxisMutable().clear();
  setStaticAxis(axis);
  return getResult();
}

Speculation::Speculatability ScanOp::getSpeculatability() {
  return getDynamicAxis() ? Speculation::NotSpeculatable
                          : Speculation::Speculatable;
}

LogicalResult ScanOp::reifyResultShapes(OpBuilder &builder,
                                        ReifiedRankedShapedTypeDims &shapes) {
  shapes.push_back(tensor::getMixedSizes(builder, getLoc(), getInput()));
  return success();
}

Value ScanOp::resolveAxis(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  if (std::optional<int64_t> axis = getNormalizedAxis())
    return e.index(*axis);
  int64_t rank = getType().getRank();
  Val given = e.wrap(getDynamicAxis()).to(e.getIndexType());
  emitCheck((given >= -rank) & (given < rank),
            "scan: axis {} is out of range; expected one in [" + Twine(-rank) +
                ", " + Twine(rank) + ")",
            given);
  return select(given < 0, given + rank, given);
}

static Value reshape(Emitter &e, Value tensor, ValueRange shape) {
  auto type = RankedTensorType::get(
      SmallVector<int64_t>(shape.size(), ShapedType::kDynamic),
      getElementTypeOrSelf(tensor));
  return tensor::ReshapeOp::create(e, type, tensor,
                                   tensor::FromElementsOp::create(e, shape));
}

SmallVector<Value> ScanOp::checkShapes(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  return toValues(e.shapeOf(getInput()));
}

SmallVector<Value> ScanOp::buildKernel(OpBuilder &builder, ValueRange shape) {
  Emitter e(getLoc(), builder);
  auto scan = [&](Value input, ValueRange shape, int64_t axis) {
    return makeKernel<ScanKernelOp>(
               e, {BodyPlan::reading(input), BodyPlan::writing(input)},
               makeEmpty(e, shape, getType().getElementType()), getKind(), axis,
               getExclusive(), getReverse(), getDeterministic())
        .getOutput();
  };
  Val axis = e.wrap(resolveAxis(e));
  if (getNormalizedAxis() || shape.size() == 1)
    return {scan(getInput(), shape, getNormalizedAxis().value_or(0))};

  // A run-time axis becomes axis 1 of [outer, length, inner].
  Val outer = e.index(1), length = outer, inner = outer;
  for (auto [dim, size] : llvm::enumerate(e.wrapAll(shape))) {
    outer = outer * select(axis > dim, size, 1);
    length = length * select(axis == dim, size, 1);
    inner = inner * select(axis < dim, size, 1);
  }
  Value lines = reshape(e, getInput(), toValues({outer, length, inner}));
  return {reshape(e, scan(lines, toValues(e.shapeOf(lines)), 1), shape)};
}

StringRef ScanOp::findTilingObstacle(int64_t dim) {
  if (!getNormalizedAxis())
    return "it may be the axis";
  return dim == getNormalizedAxis() ? "it is the axis" : "";
}

Operation *ScanOp::buildTile(Slicer &slicer, ArrayRef<TileRange> tile) {
  return slicer.cloneOnSlice(*this, tile);
}
