//===- PrepareRows.cpp - What would keep row-wise ops apart ---------------===//

#include "tk/Conversion/FuseRows/Passes.h"

#include "Analysis/Order.h"
#include "Analysis/Size.h"
#include "Analysis/TensorUses.h"
#include "Kernel/Nest.h"
#include "RowOp.h"
#include "Transforms/Utils/ResolveSizes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tk {
#define GEN_PASS_DEF_PREPAREROWSPASS
#include "tk/Conversion/FuseRows/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

/// Front ends and CSE give all results of one type the same destination.
/// Bufferization would then copy a fill, or put the result of a run where
/// another of its rows still reads. The copy stands right before its user.
static void separateDestination(OpOperand &init) {
  SmallVector<OpOperand *> chain;
  for (OpOperand *link = &init; link;) {
    Operation *op = link->get().getDefiningOp();
    if (!op || op->getBlock() != init.getOwner()->getBlock())
      return;
    chain.push_back(link);
    if (auto fill = dyn_cast<linalg::FillOp>(op))
      link = fill.getDpsInitOperand(0);
    else if (isCastOrReshape(op))
      link = &op->getOpOperand(0);
    else if (isa<tensor::EmptyOp>(op))
      link = nullptr;
    else
      return;
  }
  OpBuilder b(init.getOwner());
  IRMapping copies;
  for (OpOperand *link : llvm::reverse(chain))
    b.clone(*link->get().getDefiningOp(), copies);
  init.set(copies.lookup(init.get()));
}

/// Whether an op of the block of `reader` that may be row-wise gives `tensor`.
static bool isComputedByRows(Value tensor, Operation *reader) {
  Operation *source = tensor.getDefiningOp();
  while (source && isCastOrReshape(source))
    source = source->getOperand(0).getDefiningOp();
  return isa_and_present<SoftmaxKernelOp, ScanKernelOp, AssociativeScanKernelOp,
                         LinalgOp>(source) &&
         source->getBlock() == reader->getBlock();
}

/// With dynamic sizes, a lookup gets the first rows of its table as a slice. It
/// can as well choose them from the table itself.
static void lookPastSlice(KernelLookupOp lookup) {
  auto slice = lookup.getTable().getDefiningOp<tensor::ExtractSliceOp>();
  if (!slice || !slice.hasZeroOffset() || !slice.hasUnitStride() ||
      slice.getDroppedDims().any() ||
      slice->getBlock() != lookup->getParentOp()->getBlock() ||
      !isComputedByRows(slice.getSource(), lookup->getParentOp()) ||
      isUpdatedBetween(slice.getSource(), slice, lookup->getParentOp()))
    return;
  SmallVector<int64_t> chosen;
  for (int64_t dim : llvm::seq(slice.getType().getRank()))
    if (llvm::is_contained(lookup.getChosen(), dim) ||
        Size::of(slice, dim) != Size::of(slice.getSource(), dim))
      chosen.push_back(dim);
  lookup.setChosen(chosen);
  lookup.getTableMutable().set(slice.getSource());
}

/// Whether `op` reduces over the rows from each of which `lookup` picks, as the
/// mean of a cross-entropy does, and a row-wise op may give the table.
static bool reducesOverRowsOf(LinalgOp op, KernelLookupOp lookup) {
  if (!isComputedByRows(lookup.getTable(), op))
    return false;
  SmallVector<unsigned> reduced;
  op.getReductionDims(reduced);
  for (Value index : lookup.getIndices()) {
    std::optional<unsigned> loop = rows::findLoopOf(index);
    if (!loop && !getConstantIntValue(index))
      break;
    if (llvm::is_contained(reduced, loop) &&
        !rows::findLoopOf(lookup.getIndices().back()))
      return true;
  }
  return false;
}

/// Stores what `lookup` gives at each iteration of `op`, which then reads that.
static void storeLookup(linalg::GenericOp op, KernelLookupOp lookup) {
  OpBuilder b(op);
  Location loc = lookup.getLoc();
  auto sizes = llvm::map_to_vector(LinalgOp(op).createLoopRanges(b, loc),
                                   [](Range range) { return range.size; });
  Value empty = tensor::EmptyOp::create(b, loc, sizes, lookup.getType());
  AffineMap identity = b.getMultiDimIdentityMap(sizes.size());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  unsigned numInputs = op.getNumDpsInputs();
  maps.insert(maps.begin() + numInputs, identity);

  // No index depends on an output.
  DenseSet<Operation *> needed = {lookup};
  for (Operation &inner : llvm::reverse(*op.getBlock()))
    if (needed.contains(&inner))
      for (Value operand : inner.getOperands())
        needed.insert(operand.getDefiningOp());
  auto copyBody = [&](OpBuilder &b, Location loc, ValueRange elements) {
    IRMapping copies;
    copies.map(op.getRegionInputArgs(), elements);
    for (Operation &inner : *op.getBlock())
      if (needed.contains(&inner))
        b.clone(inner, copies);
    linalg::YieldOp::create(b, loc, copies.lookup(lookup.getResult()));
  };
  auto stored = linalg::GenericOp::create(
      b, loc, empty.getType(), op.getInputs(), empty,
      ArrayRef(maps).take_front(numInputs + 1),
      SmallVector<utils::IteratorType>(sizes.size(),
                                       utils::IteratorType::parallel),
      copyBody);

  op.getInputsMutable().append(stored.getResult(0));
  op.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  lookup.replaceAllUsesWith(
      op.getBlock()->insertArgument(numInputs, lookup.getType(), loc));
  lookup.erase();
}

namespace {
struct PrepareRowsPass : tk::impl::PrepareRowsPassBase<PrepareRowsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!isInOrder(function))
      return;
    function.walk([](KernelLookupOp lookup) {
      lookPastSlice(lookup);
      auto op = dyn_cast<linalg::GenericOp>(lookup->getParentOp());
      if (op && op.hasPureTensorSemantics() && Nest::supports(op) &&
          reducesOverRowsOf(op, lookup))
        storeLookup(op, lookup);
    });
    function.walk([](DestinationStyleOpInterface op) {
      if (isa<LinalgOp, KernelOpInterface>(*op) && !isa<linalg::FillOp>(*op))
        llvm::for_each(op.getDpsInitsMutable(), separateDestination);
    });
    // That also deletes the destinations which are left with no user.
    resolveSizes(function);
  }
};
} // namespace
