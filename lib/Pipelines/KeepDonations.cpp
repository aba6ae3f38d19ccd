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
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "tk/Conversion/TkToKernels/TensorUses.h"
#include "tk/Dialect/Tk/IR/TkOps.h"
#include "tk/Pipelines/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_KEEPDONATIONSPASS
#include "tk/Pipelines/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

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
         op.getMatchingIndexingMap(&use).isIdentity() &&
         op.getMatchingIndexingMap(&link).isIdentity();
}

/// An op that only wants room for its result cannot have this buffer, and must
/// not pass a claim to it on to the ops that it fuses with.
static void giveOthersNewRoom(Value tensor, const Lineage &lineage) {
  for (OpOperand &use : llvm::make_early_inc_range(tensor.getUses())) {
    if (lineage.links.contains(&use) || !isOverwritten(use))
      continue;
    OpBuilder builder(use.getOwner());
    Location loc = use.getOwner()->getLoc();
    use.set(tensor::EmptyOp::create(
        builder, loc, tensor.getType(),
        tensor::createDynamicDimValues(builder, loc, tensor)));
  }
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
        if (lineage.isDonated() && llvm::any_of(lineage.links, isScatter) &&
            taken.insert(lineage.origins[0]).second)
          for (OpOperand *link : lineage.links) {
            giveOthersNewRoom(link->get(), lineage);
            giveReadersACopy(*link, lineage);
          }
      }
    }
  }
};
} // namespace
