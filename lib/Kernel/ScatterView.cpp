//===- ScatterView.cpp - A scatter, as its schedules see it ---------------===//

#include "ScatterView.h"

using namespace mlir;
using namespace mlir::tk;

// All operands share one iteration space: [batch, slice, rows].
ScatterView ScatterView::get(Emitter &e, ScatterKernelOp op) {
  Vals destShape = e.shapeOf(op.getInit());
  Vals batchShape = e.wrapAll(op.getPositions());
  int64_t depth = op.getDepth();
  if (op.getAxis() != 0)
    e.refuse("scatter_nd has no schedule for an axis");

  Vals shape;
  auto addDims = [&](ArrayRef<Val> sizes) {
    llvm::append_range(shape, sizes);
    return getDims(shape.size() - sizes.size(), shape.size());
  };
  SmallVector<unsigned> batchDims = addDims(batchShape);
  SmallVector<unsigned> sliceDims =
      addDims(ArrayRef(destShape).drop_front(depth));
  SmallVector<unsigned> rowDims =
      addDims(ArrayRef(destShape).take_front(depth));
  auto access = [&](Value memref, SmallVector<unsigned> dims,
                    ArrayRef<unsigned> moreDims) {
    llvm::append_range(dims, moreDims);
    return Access(e, memref,
                  AffineMap::getMultiDimMapWithTargets(shape.size(), dims,
                                                       e.getContext()),
                  shape);
  };

  Reader updates = getReader(e, op, shape);
  Access dest = access(op.getInit(), rowDims, sliceDims);
  Reader indices =
      getReader(e, KernelBody(op, ScatterKernelOp::kIndices), shape);
  auto axis = [&](ArrayRef<unsigned> dims, const auto &...operands) {
    return Axis(e, shape, dims, [&](unsigned outer, unsigned inner) {
      return (operands.merges(outer, inner) && ...);
    });
  };
  return {Combiner(op.getKind(), dest.getElement()),
          updates,
          dest,
          indices,
          axis(batchDims, updates, indices),
          axis(batchDims, indices),
          axis(rowDims, dest),
          axis(sliceDims, updates, dest),
          depth,
          op,
          batchShape,
          destShape};
}

Vals ScatterView::loadIndex(Val update, Lanes lanes) const {
  return lanes.getWidth() == 1 ? indices.at(indexBatch, update).read()
                               : indices.read(indexBatch, update, lanes);
}

ScatterView::Place ScatterView::getPlace(Val update, Lanes lanes) const {
  Emitter &e = update.getEmitter();
  ResolvedIndex index = resolveIndex(e, loadIndex(update, lanes), destShape,
                                     ScatterKernelOp(op).getWrapNegative());
  Val row = e.index(0);
  for (auto [component, size] : llvm::zip_first(index.components, destShape))
    row = row * size + component;
  return {row.splat(lanes.getWidth()),
          index.isInBounds.splat(lanes.getWidth())};
}

bool ScatterView::checksIndices() const {
  return ScatterKernelOp(op).getOutOfBounds() == OutOfBounds::Error &&
         depth != 0;
}

void ScatterView::checkIndex(Val update) const {
  Vals position = update.getEmitter().delinearize(update, batchShape);
  Vals index = loadIndex(update, Lanes());
  tk::checkIndex("scatter_nd", getPlace(update).exists, position, index,
                 destShape, ScatterKernelOp(op).getAxis());
}
