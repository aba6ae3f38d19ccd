//===- ScatterView.cpp - A scatter, as its schedules see it ---------------===//

#include "ScatterView.h"

using namespace mlir;
using namespace mlir::tk;

using Dims = SmallVector<unsigned>;

static Dims join(std::initializer_list<Dims> lists) {
  Dims all;
  for (const Dims &dims : lists)
    all.append(dims);
  return all;
}

template <typename... Operands>
static Axis getAxis(Emitter &e, ArrayRef<Val> shape, ArrayRef<unsigned> dims,
                    const Operands &...operands) {
  return {e, shape, dims, [&](unsigned outer, unsigned inner) {
            return (operands.merges(outer, inner) && ...);
          }};
}

// The updates and the destination share the iteration space [batch, outer,
// positions, inner, chosen].
ScatterView ScatterView::get(Emitter &e, ScatterKernelOp op) {
  Vals destShape = e.shapeOf(op.getInit());
  Vals positionShape = e.wrapAll(op.getPositions());
  ArrayRef<Val> sizes = destShape;
  size_t batchRank = op.getBatchDims(), axis = op.getAxis();
  int64_t depth = op.getDepth();

  Vals shape;
  auto addDims = [&](ArrayRef<Val> more) {
    llvm::append_range(shape, more);
    return getDims(shape.size() - more.size(), shape.size());
  };
  Dims batch = addDims(sizes.take_front(batchRank));
  Dims outer = addDims(sizes.take_front(axis).drop_front(batchRank));
  Dims positions = addDims(positionShape);
  Dims inner = addDims(sizes.drop_front(axis + depth));
  Dims chosen = addDims(sizes.slice(axis, depth));
  Reader updates = getReader(e, op, shape);
  Access dest(
      e, op.getInit(),
      AffineMap::getMultiDimMapWithTargets(
          shape.size(), join({batch, outer, chosen, inner}), e.getContext()),
      shape);
  Axis batchAxis = getAxis(e, shape, batch, updates, dest);
  Axis outerAxis = getAxis(e, shape, outer, updates, dest);
  Axis innerAxis = getAxis(e, shape, inner, updates, dest);

  Vals listShape = concat({sizes.take_front(batchRank), positionShape});
  Reader indices =
      getReader(e, KernelBody(op, ScatterKernelOp::kIndices), listShape);
  auto getIndexAxis = [&](unsigned begin, unsigned end) {
    return getAxis(e, listShape, getDims(begin, end), indices);
  };
  return {Combiner(op.getKind(), dest.getElement()),
          updates,
          dest,
          batchAxis,
          outerAxis,
          getAxis(e, shape, positions, updates),
          getAxis(e, shape, chosen, dest),
          innerAxis,
          getAxis(e, shape, join({batch, positions}), updates),
          getAxis(e, shape, join({batch, chosen}), dest),
          outerAxis.followedBy(innerAxis),
          indices,
          getIndexAxis(0, batchRank),
          getIndexAxis(batchRank, listShape.size()),
          getIndexAxis(0, listShape.size()),
          depth,
          op,
          listShape,
          destShape,
          batchAxis.getSize().is(1) ? e.index(0) : Val()};
}

/// The place of `plane` along the batch, and along the outer axis.
static std::pair<Val, Val> splitPlane(const ScatterView &view, Val plane) {
  if (view.batch.getSize().is(1))
    return {plane.getEmitter().index(0), plane};
  return {plane / view.outer.getSize(), plane % view.outer.getSize()};
}

ScatterView ScatterView::getPlane(Val plane) const {
  auto [inBatch, inOuter] = splitPlane(*this, plane);
  ScatterView one = *this;
  one.updates = updates.at(batch, inBatch).at(outer, inOuter);
  one.dest = dest.at(batch, inBatch).at(outer, inOuter);
  one.indices = indices.at(indexBatch, inBatch);
  one.batch = one.outer = one.indexBatch =
      getAxis(plane.getEmitter(), {}, {}, dest);
  one.list = positions;
  one.indexList = indexPositions;
  one.rows = chosen;
  one.slice = inner;
  one.commonBatch = plane.getEmitter().index(0);
  return one;
}

Val ScatterView::getFirstUpdate(Val plane) const {
  return splitPlane(*this, plane).first * positions.getSize();
}

bool ScatterView::isOneStretch() const {
  return indexList.isLinear() && !commonBatch.isNull();
}

void ScatterView::forEachStretch(
    Term begin, Term end,
    function_ref<void(const ScatterView &, Val, Val)> body) const {
  Emitter &e = list.getSize().getEmitter();
  if (isOneStretch())
    return body(*this, e.index(begin), e.index(end));
  Axis along = indexPositions.getLinearTail();
  Axis across = indexBatch.followedBy(indexPositions.withoutLinearTail());
  Val size = along.getSize();
  e.loop(begin / size, ceilDiv(end, size), 1, [&](Val number) {
    Val first = number * size;
    ScatterView stretch = *this;
    // The updates keep their numbers.
    stretch.indices = indices.at(across, number).at(along, 0 - first);
    stretch.indexList = along;
    if (commonBatch.isNull())
      stretch.commonBatch = first / positions.getSize();
    body(stretch, max(begin, first), min(end, first + size));
  });
}

Vals ScatterView::loadIndex(Val update, Lanes lanes) const {
  return lanes.getWidth() == 1 ? indices.at(indexList, update).read()
                               : indices.read(indexList, update, lanes);
}

ResolvedIndex ScatterView::resolve(Val update, Lanes lanes) const {
  ScatterKernelOp kernel = op;
  return resolveIndex(update.getEmitter(), loadIndex(update, lanes),
                      ArrayRef(destShape).drop_front(kernel.getAxis()),
                      kernel.getWrapNegative());
}

ScatterView::Place ScatterView::getPlace(Val update, Lanes lanes) const {
  assert((lanes.getWidth() == 1 || isOneStretch()) && "lanes cannot divide");
  ResolvedIndex index = resolve(update, lanes);
  Val row = commonBatch.isNull() ? update / positions.getSize() : commonBatch;
  for (auto [dim, component] : llvm::enumerate(index.components))
    row = row * destShape[ScatterKernelOp(op).getAxis() + dim] + component;
  return {row.splat(lanes.getWidth()),
          index.isInBounds.splat(lanes.getWidth())};
}

Val ScatterView::isInBounds(Val update, Lanes lanes) const {
  return resolve(update, lanes).isInBounds.splat(lanes.getWidth());
}

bool ScatterView::checksIndices() const {
  return ScatterKernelOp(op).getOutOfBounds() == OutOfBounds::Error &&
         depth != 0;
}

void ScatterView::checkIndex(Val update) const {
  Vals position = update.getEmitter().delinearize(update, listShape);
  Vals index = loadIndex(update, Lanes());
  tk::checkIndex("scatter_nd", isInBounds(update), position, index, destShape,
                 ScatterKernelOp(op).getAxis());
}
