//===- Indexing.cpp - What a scatter and a gather share -------------------===//

#include "Indexing.h"

#include "Emit/Access.h"
#include "EmitCheck.h"
#include "OpSupport.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

static SmallVector<int64_t> getExpectedIndices(const Indexing &indexing) {
  SmallVector<int64_t> shape(indexing.indices.getType().getShape());
  llvm::copy(indexing.table.getType().getShape().take_front(indexing.batchDims),
             shape.begin());
  return shape;
}

LogicalResult Indexing::verify(StringRef onAxis, StringRef tableName,
                               StringRef slicesName, ShapedType slices) const {
  RankedTensorType type = indices.getType();
  if (!isIndex(type.getElementType()))
    return violates(op, "C3") << "expected i32, i64 or index indices, but got "
                              << type.getElementType();
  if (type.getRank() == 0 || ShapedType::isDynamic(getDepth()))
    return violates(op, "C4")
           << "expected indices with a static last dimension, but got " << type;
  int64_t rank = table.getType().getRank();
  if (batchDims < 0 || batchDims > axis || axis > rank)
    return violates(op, onAxis)
           << "expected 0 <= batch_dims <= axis <= " << rank << " (the rank of "
           << tableName << "), but got batch_dims(" << batchDims
           << ") and axis(" << axis << ")";
  if (getPositionRank() < 0)
    return violates(op, onAxis) << "expected indices with more than "
                                << batchDims << " dimensions, but got " << type;
  if (getDepth() > rank - axis)
    return violates(op, "C4")
           << "expected the last dimension of indices to be at most "
           << rank - axis << " (the rank of " << tableName
           << (axis == 0 ? "" : " less the axis") << "), but got "
           << getDepth();
  if (failed(verifyShape(op, "C5", "indices", type.getShape(),
                         getExpectedIndices(*this),
                         ("first the batch of " + tableName).str())))
    return failure();

  // A size of the batch may be static in `indices` alone.
  SmallVector<int64_t> known(table.getType().getShape());
  for (int64_t dim : llvm::seq(batchDims))
    if (!type.isDynamicDim(dim))
      known[dim] = type.getDimSize(dim);
  std::string why =
      axis == 0
          ? ("the batch of indices, then a slice of " + tableName).str()
          : (tableName + ", with the positions of indices at the axis").str();
  return verifyShape(op, "C5", slicesName, slices.getShape(),
                     getSlices<int64_t>(known, type.getShape()), why);
}

bool Indexing::canFail(OutOfBounds outOfBounds, ShapedType slices) const {
  ArrayRef<int64_t> ofTable = table.getType().getShape();
  ArrayRef<int64_t> ofIndices = indices.getType().getShape();
  return (outOfBounds == OutOfBounds::Error && !surelyEmpty(ofIndices)) ||
         !surelyAgree(ofIndices.take_front(batchDims),
                      ofTable.take_front(batchDims)) ||
         !surelyAgree(slices.getShape(), getSlices(ofTable, ofIndices));
}

Vals Indexing::checkShapes(Emitter &e) const {
  Vals ofTable = e.shapeOf(table), ofIndices = e.shapeOf(indices);
  Vals expected = ofIndices;
  llvm::copy(ArrayRef(ofTable).take_front(batchDims), expected.begin());
  checkShape(e, op->getName().stripDialect() + ": indices", ofIndices,
             expected);
  return getSlices<Val>(ofTable, ofIndices);
}

SmallVector<BodyInput> Indexing::readIndex(unsigned rank,
                                           ArrayRef<unsigned> dims) const {
  MLIRContext *context = op->getContext();
  AffineMap position =
      AffineMap::getMultiDimMapWithTargets(rank, dims, context);
  return llvm::map_to_vector(llvm::seq(getDepth()), [&](int64_t component) {
    AffineExpr last = getAffineConstantExpr(component, context);
    return BodyInput{indices, position.insertResult(last, dims.size())};
  });
}

SmallVector<BodyInput> Indexing::readIndex() const {
  unsigned rank = indices.getType().getRank() - 1;
  return readIndex(rank, getDims(0, rank));
}

Value Indexing::sliceIndices(Slicer &slicer,
                             ArrayRef<TileRange> ofSlices) const {
  SmallVector<TileRange> ranges(ofSlices.take_front(batchDims));
  llvm::append_range(ranges, ofSlices.slice(axis, getPositionRank()));
  ranges.emplace_back();
  return slicer.slice(indices, ranges);
}
