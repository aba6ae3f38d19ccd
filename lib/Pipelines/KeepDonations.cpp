//===- KeepDonations.cpp - A scatter ends in the donated buffer -----------===//
//
// Where the old destination is still needed, bufferization would let the
// scatter work on a copy. This gives the copy to the readers instead:
//
//   %y = tk.scatter_nd %dest, ...       %old = copy of %dest
//   return %y, %dest               =>   %y = tk.scatter_nd %dest, ...
//                                       return %y, %old
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tk/Dialect/Tk/IR/TkOps.h"
#include "tk/Pipelines/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_KEEPDONATIONSPASS
#include "tk/Pipelines/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

/// The operands whose buffer `value` can be, if all are updated in place.
static SmallVector<OpOperand *, 2> getSources(Value value) {
  auto result = dyn_cast<OpResult>(value);
  Operation *op =
      result ? result.getOwner() : value.getParentBlock()->getParentOp();
  unsigned number = result ? result.getResultNumber()
                           : cast<BlockArgument>(value).getArgNumber();
  auto getYielded = [&](Region &region, unsigned position) {
    return &region.front().getTerminator()->getOpOperand(position);
  };
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return {result ? getYielded(loop.getRegion(), number)
                   : loop.getTiedLoopInit(cast<BlockArgument>(value))};
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    if (value.getParentRegion() == &loop.getBefore())
      return {&op->getOpOperand(number), getYielded(loop.getAfter(), number)};
    return {getYielded(loop.getBefore(), number + 1)};
  }
  if (!result)
    return {};
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return {getYielded(branch.getThenRegion(), number),
            getYielded(branch.getElseRegion(), number)};
  if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
    return {update.getTiedOpOperand(result)};
  if (isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op))
    return {&op->getOpOperand(0)};
  return {};
}

namespace {
/// The ways by which a result comes from a buffer.
struct Lineage {
  explicit Lineage(Value result) {
    SetVector<Value> values;
    values.insert(result);
    for (size_t i = 0; i < values.size(); ++i) {
      SmallVector<OpOperand *, 2> sources = getSources(values[i]);
      if (sources.empty())
        origins.push_back(values[i]);
      for (OpOperand *source : sources) {
        links.insert(source);
        values.insert(source->get());
      }
    }
  }

  SetVector<OpOperand *> links;
  SmallVector<Value, 1> origins;
};
} // namespace

/// Whether `reader` can run once `link` has started. They share a loop only if
/// it defines the tensor anew each time.
static bool mayFollow(Operation *reader, Operation *link) {
  for (Operation *op = link; !isa<func::FuncOp>(op); op = op->getParentOp())
    if (Operation *peer = op->getBlock()->findAncestorOpInBlock(*reader))
      return peer == op ? !insideMutuallyExclusiveRegions(reader, link)
                        : op->isBeforeInBlock(peer);
  return false;
}

/// Whether a linalg op reads each element of `use` just where it writes `link`.
static bool readsInPlace(OpOperand &use, OpOperand &link) {
  auto op = dyn_cast<linalg::LinalgOp>(link.getOwner());
  return op && use.getOwner() == op && op.getNumReductionLoops() == 0 &&
         op.getMatchingIndexingMap(&use) == op.getMatchingIndexingMap(&link);
}

static void giveReadersACopy(OpOperand &link, const Lineage &lineage) {
  Value tensor = link.get();
  Operation *first = link.getOwner();
  SmallVector<OpOperand *> readers;
  for (OpOperand &use : tensor.getUses()) {
    Operation *reader = use.getOwner();
    if (lineage.links.contains(&use) || isa<tensor::DimOp>(reader) ||
        readsInPlace(use, link) || !mayFollow(reader, link.getOwner()))
      continue;
    readers.push_back(&use);
    while (!first->getBlock()->findAncestorOpInBlock(*reader))
      first = first->getParentOp();
  }
  if (readers.empty())
    return;
  OpBuilder builder(first);
  Value copy = bufferization::AllocTensorOp::create(
      builder, link.getOwner()->getLoc(),
      cast<RankedTensorType>(tensor.getType()), ValueRange(), tensor);
  for (OpOperand *reader : readers)
    reader->set(copy);
}

static bool isDonated(Value value, func::FuncOp entry) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || argument.getOwner() != &entry.front())
    return false;
  auto writable = entry.getArgAttrOfType<BoolAttr>(
      argument.getArgNumber(),
      bufferization::BufferizationDialect::kWritableAttrName);
  return writable && writable.getValue();
}

namespace {
struct KeepDonationsPass : tk::impl::KeepDonationsPassBase<KeepDonationsPass> {
  void runOnOperation() override {
    func::FuncOp entry = getOperation();
    auto isScatter = [](OpOperand *link) {
      return isa<ScatterNdOp>(link->getOwner());
    };
    for (auto exit : entry.getOps<func::ReturnOp>()) {
      // An argument goes to the first result that can have it. One that linalg
      // computes from a scatter has no claim.
      DenseSet<Value> taken;
      for (Value result : exit.getOperands()) {
        if (!isa<TensorType>(result.getType()) ||
            result.getDefiningOp<linalg::LinalgOp>())
          continue;
        Lineage lineage(result);
        if (lineage.origins.size() == 1 &&
            isDonated(lineage.origins[0], entry) &&
            llvm::any_of(lineage.links, isScatter) &&
            taken.insert(lineage.origins[0]).second)
          for (OpOperand *link : lineage.links)
            giveReadersACopy(*link, lineage);
      }
    }
  }
};
} // namespace
