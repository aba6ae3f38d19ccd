//===- Gather.cpp - stablehlo.gather --------------------------------------===//

#include "Indexing.h"
#include "Tensors.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

static constexpr DimensionNames kNames = {
    "dimension_numbers",     "gather",
    "offset_dims",           "collapsed_slice_dims",
    "operand_batching_dims", "start_indices_batching_dims",
    "start_index_map"};

static void gatherWindows(Import &op, ArrayRef<Val> window) {
  Emitter &e = op.e;
  Val operand = op.getOperand(0);
  std::optional<Indexing> indexing = Indexing::read(
      op, kNames, operand, op.getOperand(1), op.getResultType().getRank());
  if (!indexing || !indexing->setWindow(op, window, Bounds::Clamp))
    return;

  Val source = extractCorner(operand, indexing->getReach());
  Val indices = indexing->buildIndices();
  Vals shape =
      applyPermutation(indexing->getSlicesShape(), indexing->getOrder());
  // A clamped index is bad only in an empty operand, and skipping needs no
  // check.
  Val slices = e.wrap(GatherNdOp::create(
      e, getTensorType(shape, elementTypeOf(operand)), source, indices,
      indexing->getAxis(), indexing->getBatchDims(), OutOfBounds::Skip));
  op.replace(transpose(slices, invertPermutationVector(indexing->getOrder())));
}

void hlo::convertGather(Import &op) {
  if (op.expectTensors(2, 1))
    gatherWindows(op, op.readSizes("slice_sizes", rankOf(op.getOperand(0))));
}

void hlo::convertDynamicGather(Import &op) {
  if (op.expectTensors(3, 1))
    gatherWindows(op, op.readSizes(op.getOperand(2), rankOf(op.getOperand(0)),
                                   "slice_sizes"));
}
