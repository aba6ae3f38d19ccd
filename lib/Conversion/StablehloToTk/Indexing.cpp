//===- Indexing.cpp - Dimension numbers as axis and batch_dims ------------===//

#include "Indexing.h"

#include "Scalars.h"
#include "Tensors.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;
using llvm::formatv;

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

namespace {
struct DimensionNumbers {
  /// In the slices.
  Integers windows;
  /// In the operand.
  Integers dropped, operandBatch, indexed;
  /// In the indices.
  Integers indicesBatch;
  int64_t vectorDim;
};
} // namespace

static Integers join(ArrayRef<int64_t> first, ArrayRef<int64_t> second) {
  return llvm::to_vector(llvm::concat<const int64_t>(first, second));
}

static DimensionNumbers readNumbers(Import &op, const DimensionNames &names) {
  SmallVector<Integers> fields =
      op.readFields(names.attribute, names.mnemonic,
                    {names.windows, names.dropped, names.operandBatch,
                     names.indexed, names.indicesBatch, "index_vector_dim"});
  op.expect(fields.back().size() <= 1, "needs one number as index_vector_dim");
  fields.back().resize(1);
  return {fields[0], fields[1], fields[2], fields[3], fields[4], fields[5][0]};
}

static bool verify(Import &op, const DimensionNumbers &numbers,
                   const DimensionNames &names, int64_t operandRank,
                   int64_t indicesRank, int64_t slicesRank) {
  op.expect(numbers.vectorDim >= 0 && numbers.vectorDim <= indicesRank,
            formatv("has index_vector_dim {0}, but the indices have rank {1}",
                    numbers.vectorDim, indicesRank));
  op.expectDimensions(numbers.windows, slicesRank, names.windows);
  op.expect(llvm::is_sorted(numbers.windows),
            "needs " + names.windows + " in ascending order");
  op.expectDimensions(join(numbers.dropped, numbers.operandBatch), operandRank,
                      names.dropped + " and " + names.operandBatch);
  op.expectDimensions(join(numbers.indexed, numbers.operandBatch), operandRank,
                      names.indexed + " and " + names.operandBatch);
  op.expectDimensions(numbers.indicesBatch, indicesRank, names.indicesBatch);
  op.expect(!llvm::is_contained(numbers.indicesBatch, numbers.vectorDim),
            "has index_vector_dim in " + names.indicesBatch);
  op.expect(numbers.indicesBatch.size() == numbers.operandBatch.size(),
            "needs as many " + names.indicesBatch + " as " +
                names.operandBatch);

  int64_t numWindows = llvm::size(numbers.windows);
  int64_t numListed = numWindows + llvm::size(numbers.dropped) +
                      llvm::size(numbers.operandBatch);
  op.expect(numListed == operandRank,
            formatv("has {0} dimensions in {1}, {2} and {3}, but the operand "
                    "has rank {4}",
                    numListed, names.windows, names.dropped, names.operandBatch,
                    operandRank));
  int64_t numPositions = indicesRank - (numbers.vectorDim < indicesRank);
  return op.expect(
      slicesRank == numWindows + numPositions,
      formatv("has slices of rank {0}, but {1} and the indices give {2}",
              slicesRank, names.windows, numWindows + numPositions));
}

/// `indices` with a static dimension for the numbers of one index.
static Val giveVectorDim(Import &op, Val indices, int64_t vectorDim,
                         int64_t depth) {
  Emitter &e = op.e;
  int64_t rank = rankOf(indices);
  Val length = vectorDim < rank ? e.shapeOf(indices)[vectorDim] : e.index(1);
  if (!op.expect(length == depth, "has indices of {} numbers, but maps {}",
                 {length, e.index(depth)}))
    return indices;
  auto shape = llvm::to_vector(typeOf(indices).getShape());
  shape.resize(std::max(rank, vectorDim + 1));
  shape[vectorDim] = depth;
  RankedTensorType type = typeOf(indices).clone(shape);
  if (vectorDim < rank)
    return castTensor(indices, type);
  SmallVector<ReassociationIndices> groups;
  for (int64_t dim : llvm::seq(rank))
    groups.push_back({dim});
  if (rank > 0)
    groups.back().push_back(rank);
  return e.emit<tensor::ExpandShapeOp>(type, indices.getValue(), groups);
}

std::optional<Indexing> Indexing::read(Import &op, const DimensionNames &names,
                                       Val operand, Val indices,
                                       int64_t slicesRank) {
  DimensionNumbers numbers = readNumbers(op, names);
  Type indexType = elementTypeOf(indices);
  op.expect(indexType.isIndex() || (indexType.isInteger() &&
                                    indexType.getIntOrFloatBitWidth() <= 64),
            formatv("has indices of {0}, but expected integers", indexType));
  if (!verify(op, numbers, names, rankOf(operand), rankOf(indices), slicesRank))
    return std::nullopt;

  Indexing indexing(op.e);
  indexing.vectorDim = numbers.vectorDim;
  indexing.indices = giveVectorDim(op, indices, numbers.vectorDim,
                                   llvm::size(numbers.indexed));
  if (op.isRefused())
    return std::nullopt;
  for (int64_t dim : llvm::seq(slicesRank))
    if (!llvm::is_contained(numbers.windows, dim))
      indexing.positionDims.push_back(dim);
  indexing.positionDims.insert(
      indexing.positionDims.begin() + numbers.vectorDim, -1);
  Vals positions = op.e.shapeOf(indexing.indices);
  indexing.slicesShape.resize(slicesRank);
  for (auto [dim, size] : llvm::zip_equal(indexing.positionDims, positions))
    if (dim >= 0)
      indexing.slicesShape[dim] = size;

  const int64_t *nextWindow = numbers.windows.begin();
  Integers windowless = join(numbers.dropped, numbers.operandBatch);
  for (auto [dim, size] : llvm::enumerate(op.e.shapeOf(operand))) {
    indexing.dimensions.emplace_back().size = size;
    if (!llvm::is_contained(windowless, static_cast<int64_t>(dim)))
      indexing.dimensions.back().windowDim = *nextWindow++;
  }
  for (auto [offset, dim] : llvm::enumerate(numbers.indexed))
    indexing.dimensions[dim].start = {indexing.indices,
                                      static_cast<int64_t>(offset)};
  for (auto [dim, paired] :
       llvm::zip_equal(numbers.operandBatch, numbers.indicesBatch)) {
    Dimension &dimension = indexing.dimensions[dim];
    dimension.batchDim = indexing.positionDims[paired];
    op.expect(dimension.size == positions[paired],
              "has a batch of {} in the operand, but of {} in the indices",
              {dimension.size, positions[paired]});
  }
  return op.isRefused() ? std::nullopt : std::optional(std::move(indexing));
}

Vals Indexing::getWindowOf(Val slices) const {
  Vals shape = e->shapeOf(slices);
  return llvm::map_to_vector<4>(dimensions, [&](const Dimension &dimension) {
    return dimension.windowDim ? shape[*dimension.windowDim] : e->index(1);
  });
}

bool Indexing::setWindow(Import &op, ArrayRef<Val> window, Bounds rule) {
  bounds = rule;
  for (auto [dim, dimension, size] : llvm::enumerate(dimensions, window)) {
    dimension.window = size;
    Val limit = dimension.windowDim ? dimension.size : e->index(1);
    op.expect(!unsignedLess(limit, size),
              "has a window of {} in dimension " + Twine(dim) +
                  ", but at most {} fits",
              {size, limit});
    if (dimension.windowDim)
      slicesShape[*dimension.windowDim] = size;
  }
  if (op.isRefused())
    return false;
  findHiddenBatches();
  chooseLayout();
  return true;
}

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

void Indexing::findHiddenBatches() {
  auto stack = indices.getValue().getDefiningOp<tensor::ConcatOp>();
  auto isOneNumber = [&](Value piece) {
    return typeOf(piece).getDimSize(vectorDim) == 1;
  };
  if (!stack || static_cast<int64_t>(stack.getDim()) != vectorDim ||
      !llvm::all_of(stack.getInputs(), isOneNumber))
    return;
  bool found = false;
  for (Dimension &dimension : dimensions) {
    if (!dimension.start || dimension.windowDim)
      continue;
    Value piece = stack.getInputs()[dimension.start->offset];
    std::optional<int64_t> dim = findCountingDim(piece);
    if (!dim || *dim == vectorDim ||
        !dimension.size.is(typeOf(piece).getDimSize(*dim)))
      continue;
    dimension.batchDim = positionDims[*dim];
    dimension.start.reset();
    found = true;
  }
  for (Dimension &dimension : dimensions)
    if (found && dimension.start)
      dimension.start = {stack.getInputs()[dimension.start->offset], 0};
}

void Indexing::chooseLayout() {
  int64_t rank = llvm::size(dimensions);
  auto isPicked = [](const Dimension &dimension) {
    return dimension.start || !dimension.windowDim;
  };
  int64_t end = rank;
  while (end > 0 && !isPicked(dimensions[end - 1]))
    --end;
  // A batch that lies elsewhere in the slices is spelled out, not transposed.
  while (batchDims + 1 < end && dimensions[batchDims].batchDim == batchDims)
    order.push_back(batchDims++);
  for (axis = batchDims; axis < end && !isPicked(dimensions[axis]); ++axis)
    order.push_back(*dimensions[axis].windowDim);
  depth = end - axis;

  Integers trailing, overlapping;
  for (const Dimension &dimension : ArrayRef(dimensions).drop_front(end))
    trailing.push_back(*dimension.windowDim);
  // Where windows overlap, the later index wins, as in XLA.
  for (const Dimension &dimension : getNamed())
    if (bounds != Bounds::Clamp && dimension.start && dimension.windowDim &&
        !dimension.window.is(1))
      overlapping.push_back(*dimension.windowDim);
  Integers last = join(overlapping, trailing), placed = join(order, last);
  for (int64_t dim : llvm::seq<int64_t>(llvm::size(slicesShape)))
    if (!llvm::is_contained(placed, dim))
      order.push_back(dim);
  order.append(last);
}

Vals Indexing::getReach() const {
  Vals reach;
  for (auto [dim, dimension] :
       llvm::zip(llvm::seq<int64_t>(llvm::size(dimensions)), dimensions)) {
    bool isWhole = dim >= batchDims && (dim < axis || dim >= axis + depth);
    reach.push_back(isWhole ? dimension.window : dimension.size);
  }
  return reach;
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

Type Indexing::chooseIndexType() const {
  auto given = dyn_cast<IntegerType>(elementTypeOf(indices));
  auto fits = [&](const Dimension &dimension) {
    bool staysAsGiven =
        bounds != Bounds::Clamp && dimension.start && !dimension.windowDim;
    return staysAsGiven ||
           (dimension.size <= std::numeric_limits<int32_t>::max()).is(true);
  };
  bool isNarrow = given && given.getWidth() + given.isUnsigned() <= 32 &&
                  llvm::all_of(getNamed(), fits);
  return e->getIntegerType(isNarrow ? 32 : 64);
}

/// The tensor whose indices are the starts of just the named dimensions, in
/// their order; otherwise null.
Val Indexing::findStack() const {
  ArrayRef<Dimension> named = getNamed();
  if (named.empty() || !named.front().start)
    return {};
  Value stack = named.front().start->tensor;
  for (auto [offset, dimension] : llvm::enumerate(named))
    if (!dimension.start || dimension.start->tensor != stack ||
        dimension.start->offset != static_cast<int64_t>(offset))
      return {};
  return e->wrap(stack);
}

Val Indexing::buildComponent(const Dimension &dimension, Val start,
                             function_ref<Val(int64_t)> getStep) const {
  if (dimension.batchDim)
    return getStep(*dimension.batchDim);
  bool steps = dimension.windowDim && !dimension.window.is(1);
  Val step =
      steps ? getStep(*dimension.windowDim) : e->constant(start.getType(), 0);
  if (!dimension.start)
    return step;
  Val last = (dimension.size - dimension.window).to(start.getType());
  if (bounds == Bounds::Clamp)
    return max(min(start, last), 0) + step;
  if (bounds == Bounds::Clip || !steps)
    return start + step;
  return select(unsignedLess(last, start), -1, start + step);
}

Val Indexing::buildIndices() const {
  // The loops are the batch, the positions, and the numbers of an index.
  int64_t numTrailing = llvm::size(dimensions) - axis - depth;
  Integers loops =
      join(ArrayRef(order).take_front(batchDims),
           ArrayRef(order).drop_front(axis).drop_back(numTrailing));
  auto getLoop = [&](int64_t slicesDim) {
    return llvm::find(loops, slicesDim) - loops.begin();
  };
  Vals shape = llvm::map_to_vector<4>(
      loops, [&](int64_t dim) { return slicesShape[dim]; });
  shape.push_back(e->index(depth));
  // The vector's dimension is in no loop's list, and so gets the last loop.
  Integers positions = llvm::map_to_vector(positionDims, getLoop);

  Type type = chooseIndexType();
  Val stack = findStack();
  if (!stack.isNull() && bounds != Bounds::Clamp &&
      elementTypeOf(stack) == type &&
      llvm::equal(positions, llvm::seq<int64_t>(llvm::size(shape))))
    return stack;

  SmallVector<Walk> inputs;
  if (!stack.isNull())
    inputs.push_back(walk(stack, positions));
  else
    for (const Dimension &dimension : getNamed())
      if (dimension.start) {
        inputs.push_back(walk(dimension.start->tensor, positions));
        inputs.back().position[vectorDim] =
            e->getAffineConstantExpr(dimension.start->offset);
      }
  auto getStep = [&](int64_t slicesDim) {
    return getLoopIndex(*e, getLoop(slicesDim)).to(type);
  };
  return generate(*e, shape, type, inputs, [&](const Vals &starts) -> Vals {
    Val zero = e->constant(type, 0), picked = zero;
    const Val *start = starts.begin();
    for (auto [offset, dimension] : llvm::enumerate(getNamed())) {
      Val component = buildComponent(
          dimension, dimension.start ? toSigned(*start, type) : zero, getStep);
      start += dimension.start && stack.isNull();
      picked = offset == 0 ? component
                           : select(getLoopIndex(*e, loops.size()) == offset,
                                    component, picked);
    }
    return {picked};
  })[0];
}
