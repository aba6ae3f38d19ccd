//===- ScatterNdOp.cpp - tk.scatter_nd ------------------------------------===//

#include "Bytecode.h"
#include "EmitCheck.h"
#include "Indexing.h"
#include "OpSupport.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

static Indexing getIndexing(ScatterNdOp op) {
  return Indexing::of(op, op.getDest());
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
  if (failed(getIndexing(*this).verify("C7", "dest", "updates", updates)))
    return failure();
  if (getType() != dest)
    return violates(*this, "C6")
           << "expected the result to have the type of dest, " << dest
           << ", but got " << getType();
  return success();
}

static bool canFail(ScatterNdOp op) {
  return getIndexing(op).canFail(op.getOutOfBounds(),
                                 op.getUpdates().getType());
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

SmallVector<Value> ScatterNdOp::checkShapes(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  Vals expected = getIndexing(*this).checkShapes(e);
  checkShape(e, "scatter_nd: updates", e.shapeOf(getUpdates()), expected);
  return toValues(e.shapeOf(getDest()));
}

SmallVector<Value> ScatterNdOp::buildKernel(OpBuilder &builder,
                                            ValueRange shape) {
  Emitter e(getLoc(), builder);
  Indexing indexing = getIndexing(*this);
  Vals ofIndices = e.shapeOf(getIndices());
  return {makeKernel<ScatterKernelOp>(
              e,
              {BodyPlan::reading(getUpdates()),
               BodyPlan::writing(getDest()),
               {indexing.readIndex()}},
              getDest(), getKind(), getAxis(), getBatchDims(),
              toValues(indexing.getPositions<Val>(ofIndices)), getOutOfBounds(),
              getWrapNegative(), getUnique(), getDeterministic())
              .getOutput()};
}

StringRef ScatterNdOp::findTilingObstacle(int64_t dim) {
  return dim >= getAxis() && dim < getAxis() + getDepth()
             ? "the indices choose along it"
             : "";
}

Operation *ScatterNdOp::buildTile(Slicer &slicer, ArrayRef<TileRange> tile) {
  Indexing indexing = getIndexing(*this);
  SmallVector<TileRange> allIndices(getIndices().getType().getRank());
  auto ofUpdates = indexing.getSlices<TileRange>(tile, allIndices);
  Value dest = slicer.slice(getDest(), tile);
  Value updates = slicer.slice(getUpdates(), ofUpdates);
  Value indices = indexing.sliceIndices(slicer, ofUpdates);
  return mlir::clone(slicer.e, *this, dest.getType(), {dest, indices, updates});
}

LogicalResult ScatterNdOp::readProperties(DialectBytecodeReader &reader,
                                          OperationState &state) {
  auto &properties = state.getOrAddProperties<Properties>();
  if (failed(reader.readOptionalAttribute(properties.deterministic)) ||
      failed(reader.readAttribute(properties.kind)) ||
      failed(reader.readOptionalAttribute(properties.out_of_bounds)) ||
      failed(reader.readOptionalAttribute(properties.unique)) ||
      failed(reader.readOptionalAttribute(properties.wrap_negative)))
    return failure();
  FailureOr<const DialectVersion *> version =
      reader.getDialectVersion<TkDialect>();
  if (failed(version) ||
      static_cast<const BytecodeVersion *>(*version)->number <
          BytecodeVersion::kScatterAxis)
    return success();
  return failure(failed(reader.readOptionalAttribute(properties.axis)) ||
                 failed(reader.readOptionalAttribute(properties.batch_dims)));
}

void ScatterNdOp::writeProperties(DialectBytecodeWriter &writer) {
  writer.writeOptionalAttribute(getDeterministicAttr());
  writer.writeAttribute(getKindAttr());
  writer.writeOptionalAttribute(getOutOfBoundsAttr());
  writer.writeOptionalAttribute(getUniqueAttr());
  writer.writeOptionalAttribute(getWrapNegativeAttr());
  writer.writeOptionalAttribute(getAxisAttr());
  writer.writeOptionalAttribute(getBatchDimsAttr());
}

int64_t ScatterKernelOp::getDepth() {
  return getBodies().size() > kIndices
             ? KernelBody(*this, kIndices).getYielded().size()
             : 0;
}

SmallVector<BodyRole> ScatterKernelOp::getBodyRoles() {
  int64_t rank = cast<ShapedType>(getInit().getType()).getRank();
  auto positions = static_cast<int64_t>(getPositions().size());
  return {
      {rank - getDepth() + positions},
      {rank, BodyRole::Writer},
      {static_cast<int64_t>(getBatchDims()) + positions, BodyRole::Indices}};
}
