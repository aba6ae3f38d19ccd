//===- GatherNdOp.cpp - tk.gather_nd --------------------------------------===//

#include "Emit/Access.h"
#include "IndexChecks.h"
#include "Indexing.h"
#include "OpSupport.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

static Indexing getIndexing(GatherNdOp op) {
  return Indexing::of(op, op.getSource());
}

LogicalResult GatherNdOp::verify() {
  if (failed(verifyTensorTypes(*this)))
    return failure();
  Type element = getSource().getType().getElementType();
  if (!isAssignable(element))
    return violates(*this, "C1")
           << "expected float, integer, complex, i1 or index elements, but got "
           << element;
  if (getType().getElementType() != element)
    return violates(*this, "C2")
           << "expected source and the result to have one element type, but "
              "got "
           << element << " and " << getType().getElementType();
  return getIndexing(*this).verify("C6", "source", "the result", getType());
}

Speculation::Speculatability GatherNdOp::getSpeculatability() {
  return getIndexing(*this).canFail(getOutOfBounds(), getType())
             ? Speculation::NotSpeculatable
             : Speculation::Speculatable;
}

LogicalResult
GatherNdOp::reifyResultShapes(OpBuilder &builder,
                              ReifiedRankedShapedTypeDims &shapes) {
  auto ofSource = tensor::getMixedSizes(builder, getLoc(), getSource());
  auto ofIndices = tensor::getMixedSizes(builder, getLoc(), getIndices());
  shapes.push_back(reifySizes(
      builder, *this,
      getIndexing(*this).getSlices<OpFoldResult>(ofSource, ofIndices)));
  return success();
}

SmallVector<Value> GatherNdOp::checkShapes(OpBuilder &builder) {
  Emitter e(getLoc(), builder);
  return checkResultShape(e, *this, getIndexing(*this).checkShapes(e));
}

SmallVector<Value> GatherNdOp::buildKernel(OpBuilder &builder,
                                           ValueRange shape) {
  Emitter e(getLoc(), builder);
  Indexing indexing = getIndexing(*this);
  Vals ofSource = e.shapeOf(getSource()), ofIndices = e.shapeOf(getIndices());
  auto resolve = [&](const Vals &index) {
    return resolveIndex(e, index, ArrayRef(ofSource).drop_front(getAxis()),
                        getWrapNegative());
  };

  bool skips = getOutOfBounds() == OutOfBounds::Skip;
  if (!skips && getDepth() != 0)
    makeCheck(e, ArrayRef(ofIndices).drop_back(), indexing.readIndex(),
              [&](const Vals &index) {
                Vals position;
                for (unsigned dim : llvm::seq(ofIndices.size() - 1))
                  position.push_back(buildPosition(e, dim));
                checkIndex("gather_nd", resolve(index).isInBounds, position,
                           index, ofSource, getAxis());
              });

  unsigned rank = shape.size(), axis = getAxis();
  unsigned slice = axis + indexing.getPositionRank();
  SmallVector<unsigned> indexDims = getDims(0, getBatchDims());
  indexDims.append(getDims(axis, slice));
  SmallVector<unsigned> sourceDims = getDims(0, axis);
  sourceDims.append(getDims(slice, rank));
  auto lookUp = [&](const Vals &index) -> Vals {
    ResolvedIndex resolved = resolve(index);
    return {buildLookup(e, getSource(), axis, resolved.components, sourceDims,
                        skips ? resolved.isInBounds : e.boolean(true))};
  };
  Value init = makeEmpty(e, shape, getType().getElementType());
  return {
      makeKernel<GatherKernelOp>(e,
                                 {{indexing.readIndex(rank, indexDims), lookUp},
                                  BodyPlan::writing(init)},
                                 init)
          .getOutput()};
}

StringRef GatherNdOp::findTilingObstacle(int64_t) { return ""; }

Operation *GatherNdOp::buildTile(Slicer &slicer, ArrayRef<TileRange> tile) {
  Indexing indexing = getIndexing(*this);
  SmallVector<TileRange> ofSource(tile.take_front(getAxis()));
  ofSource.append(getDepth(), {});
  llvm::append_range(ofSource,
                     tile.drop_front(getAxis() + indexing.getPositionRank()));
  Value source = slicer.slice(getSource(), ofSource);
  Value indices = indexing.sliceIndices(slicer, tile);
  return mlir::clone(slicer.e, *this, getTileType(getType(), tile),
                     {source, indices});
}
