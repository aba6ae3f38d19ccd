//===- ExpandStridedCopies.cpp - Copies that are not a memcpy -------------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tk/Pipelines/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_EXPANDSTRIDEDCOPIESPASS
#include "tk/Pipelines/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;

static bool isStrided(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && !memref.getLayout().isIdentity();
}

namespace {
struct ExpandStridedCopiesPass
    : tk::impl::ExpandStridedCopiesPassBase<ExpandStridedCopiesPass> {
  void runOnOperation() override {
    getOperation().walk([](memref::CopyOp op) {
      if (llvm::none_of(op->getOperandTypes(), isStrided))
        return;
      IRRewriter rewriter(op);
      rewriter.replaceOpWithNewOp<linalg::CopyOp>(op, op.getSource(),
                                                  op.getTarget());
    });
  }
};
} // namespace
