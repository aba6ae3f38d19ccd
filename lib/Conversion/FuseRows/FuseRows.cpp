//===- FuseRows.cpp - Runs of ops, a block of rows at a time --------------===//
//
// A run grows from one op, its seed (Run.h). Its rows are cut into blocks
// (Blocks.h), and its ops move into loops over those (BlockLoops.h). This works
// on memrefs, so donation and every check have been settled, and stay in place.
//
//===----------------------------------------------------------------------===//

#include "tk/Conversion/FuseRows/Passes.h"

#include "BlockLoops.h"
#include "Target/Diagnose.h"
#include "Target/Tuning.h"
#include "Transforms/Utils/EqualFunctions.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/RegionKindInterface.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"

namespace mlir::tk {
#define GEN_PASS_DEF_FUSEROWSPASS
#include "tk/Conversion/FuseRows/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::rows;

/// The ops that say what a row is: softmax and the scans, and after them
/// reductions and products.
static SmallVector<Operation *> findSeeds(Operation *root) {
  SmallVector<Operation *> seeds, reductions;
  root->walk([&](Operation *op) {
    if (op == root || mayBeGraphRegion(*op->getParentRegion()))
      return;
    if (std::optional<RowOp> found = RowOp::match(op);
        found && !found->getSerialLoops().empty())
      (found->hasLines() ? seeds : reductions).push_back(op);
  });
  seeds.append(reductions);
  return seeds;
}

namespace {
struct FuseRowsPass : tk::impl::FuseRowsPassBase<FuseRowsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto tuning = diagnose(module, Tuning::forCpu(triple, chip, tune, explain));
    if (failed(tuning))
      return signalPassFailure();

    // The layers of a model share one function, and are compiled once.
    SymbolTable symbols(module);
    DistinctFunctions distinct;
    auto define = [&](OwningOpRef<func::FuncOp> fresh, func::CallOp call) {
      func::FuncOp function = explain ? *fresh : distinct.findOrAdd(*fresh);
      if (function == *fresh)
        symbols.insert(fresh.release());
      call.setCallee(function.getName());
    };

    DenseSet<Operation *> taken;
    for (Operation *op : findSeeds(module)) {
      if (taken.contains(op))
        continue;
      RowOp seed = *RowOp::match(op);
      if (failed(seed.setRows(seed.findOwnRows())))
        continue;
      Run run(seed, tuning->getCpu());
      if (explain && seed.hasLines())
        run.explain();
      if (!run.hasWideIntermediate())
        continue;
      for (const RowOp &member : run.getOps())
        taken.insert(member.getOp());
      if (failed(replaceByBlockLoops(run, *tuning, define)))
        return signalPassFailure();
    }
  }
};
} // namespace
