//===- TmTensorToTk.cpp - From torch-mlir's ops to tk's -------------------===//

#include "Analysis/Order.h"
#include "ForeignOp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "tk/Conversion/TmTensorToTk/Passes.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::tk {
#define GEN_PASS_DEF_CONVERTTMTENSORTOTKPASS
#include "tk/Conversion/TmTensorToTk/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::tm_tensor;

static bool isForeign(Operation *op) {
  return op->getName().getDialectNamespace() == "tm_tensor";
}

static bool endsForeignRegion(Operation *op) {
  return op->getName().stripDialect() == "yield" && !op->getNextNode() &&
         isForeign(op->getParentOp());
}

namespace {
struct Converter {
  Results (*build)(Emitter &, ForeignOp) = nullptr;
  SmallVector<StringRef> attributes;
};
} // namespace

/// Gives the op's users new values, and leaves it to be erased.
static LogicalResult convert(Operation *op) {
  auto [build, attributes] =
      llvm::StringSwitch<Converter>(op->getName().stripDialect())
          .Case("attention", {convertAttention, {"scale"}})
          .Case("scan", {convertScan, {"dimension", "inclusive"}})
          .Case("scatter",
                {convertScatter, {"dimension_map", "unique_indices"}})
          .Case("sort", {convertSort, {"dimension"}})
          .Case("topk", {convertTopk, {"dimension"}})
          .Default({});
  if (!build)
    return op->emitOpError("is not supported by tk; expected attention, scan, "
                           "scatter, sort or topk");
  FailureOr<ForeignOp> foreign = ForeignOp::get(op);
  if (failed(foreign) || failed(foreign->expectOnlyAttributes(attributes)))
    return failure();
  Emitter e(op);
  Results results = build(e, *foreign);
  if (failed(results))
    return failure();
  for (auto [old, result] : llvm::zip_equal(op->getResults(), *results))
    if (!old.use_empty())
      old.replaceAllUsesWith(e.emit<tensor::CastOp>(old.getType(), result));
  return success();
}

namespace {
struct ConvertTmTensorToTkPass
    : tk::impl::ConvertTmTensorToTkPassBase<ConvertTmTensorToTkPass> {
  void runOnOperation() override {
    Operation *root = getOperation();
    SmallVector<Operation *> ops;
    DenseSet<Operation *> unusedBefore;
    root->walk([&](Operation *op) {
      if (op != root && isForeign(op) && !endsForeignRegion(op))
        ops.push_back(op);
      else if (op->use_empty() && !isForeign(op))
        unusedBefore.insert(op);
    });
    if (ops.empty())
      return markAllAnalysesPreserved();
    if (!isInOrder(root)) {
      ops.front()->emitOpError("cannot be converted in a program that uses a "
                               "value before it defines it");
      return signalPassFailure();
    }
    for (Operation *op : ops) {
      if (failed(convert(op)))
        return signalPassFailure();
      // A new op may get the address of an erased one.
      op->walk([&](Operation *erased) { unusedBefore.erase(erased); });
      op->erase();
    }

    // The ops that flattened and stacked would get checks, and so be kept.
    root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      // An unused scatter may still update a donated argument.
      if (op != root && !unusedBefore.contains(op) && !isa<ScatterNdOp>(op) &&
          isOpTriviallyDead(op))
        op->erase();
    });
  }
};
} // namespace
