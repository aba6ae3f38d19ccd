//===- FormKernels.cpp - From tensor ops to kernel ops --------------------===//

#include "FormKernels.h"

#include "Conversion/TkToLinalg/Definitions.h"
#include "Kernel/Lanewise.h"
#include "Transforms/Fusion/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tk/Conversion/TkToKernels/Passes.h"
#include "tk/Dialect/Tk/IR/SupportOps.h"
#include "tk/Dialect/Tk/IR/TkOps.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::tk {
#define GEN_PASS_DEF_FORMKERNELSPASS
#include "tk/Conversion/TkToKernels/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

/// A GPU block passes a state for each of its 256 threads through shared memory
/// in 32-bit words, up to twice in one kernel, and has 48 KiB for it.
static constexpr int64_t kMaxStateBytes = 80;

/// Why the schedules cannot take a combiner; empty if they can. They hold many
/// states at once, and combine whatever the spare lanes of a vector hold.
static std::string findObstacle(Block &combiner) {
  for (Operation &inner : combiner.without_terminator()) {
    StringRef name = inner.getName().getStringRef();
    if (isa<CheckOp>(inner) || (runsLanewise(inner) && !cannotTrap(inner)))
      return "its combiner can fail";
    if (!runsLanewise(inner) || getIndexedDim(inner))
      return (name + " cannot run on vectors").str();
  }
  int64_t bytes = 0;
  for (Type type : combiner.getTerminator()->getOperandTypes())
    bytes += std::max<int64_t>(ElementType(type).getBytes(), 4);
  if (bytes > kMaxStateBytes)
    return llvm::formatv("its state takes {0} bytes, and the limit is {1}",
                         bytes, kMaxStateBytes);
  return "";
}

static void replaceByKernel(TensorOpInterface op) {
  OpBuilder builder(op);
  SmallVector<Value> formed = op.buildKernel(builder, op.checkShapes(builder));
  for (auto [result, value] : llvm::zip_equal(op->getResults(), formed))
    if (!result.use_empty())
      result.replaceAllUsesWith(builder.createOrFold<tensor::CastOp>(
          op.getLoc(), result.getType(), value));
  op.erase();
}

void tk::formKernels(Operation *root, bool explain) {
  root->walk([](SparseLayoutOp op) {
    IRRewriter rewriter(op);
    replaceByLoops(rewriter, op);
  });
  root->walk([&](TensorOpInterface op) {
    for (Region &combiner : op->getRegions()) {
      combiner.walk(flatten);
      std::string obstacle = findObstacle(combiner.front());
      if (obstacle.empty())
        continue;
      if (explain)
        emitRemark(op.getLoc()) << op->getName().stripDialect()
                                << " runs as a serial loop: " << obstacle;
      IRRewriter rewriter(op);
      return replaceByDefinition(rewriter, op);
    }
    replaceByKernel(op);
  });
}

namespace {
struct FormKernelsPass : tk::impl::FormKernelsPassBase<FormKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    formKernels(getOperation(), explain);
    if (fuse)
      fuseIntoKernels(getOperation(), explain, sortRows);
  }
};
} // namespace
