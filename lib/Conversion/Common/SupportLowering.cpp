//===- SupportLowering.cpp - tk's support ops as upstream ops -------------===//

#include "tk/Conversion/Common/SupportLowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "tk/Dialect/Tk/IR/SupportOps.h"

using namespace mlir;
using namespace mlir::tk;

/// cf.assert cannot print values, so a question mark stands for each.
static std::string getPlainMessage(CheckOp op) {
  if (op.getValues().empty())
    return op.getMessage().str();
  SmallVector<StringRef> pieces;
  op.getMessage().split(pieces, "{}");
  return llvm::join(pieces, "?");
}

static LogicalResult lowerCheck(CheckOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<cf::AssertOp>(op, op.getCondition(),
                                            getPlainMessage(op));
  return success();
}

void tk::populateLowerCheckPatterns(RewritePatternSet &patterns) {
  patterns.add(lowerCheck);
}

void tk::lowerSupportOps(Operation *root, int64_t threads) {
  PatternRewriter rewriter(root->getContext());
  root->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto check = dyn_cast<CheckOp>(op))
      (void)lowerCheck(check, rewriter);
    else if (isa<ConcurrencyOp>(op))
      rewriter.replaceOpWithNewOp<arith::ConstantIndexOp>(op, threads);
  });
}

void tk::moveScratchToHeap(SmallVectorImpl<Operation *> &roots,
                           bool deallocationFollows,
                           bool loopsBecomeFunctions) {
  constexpr int64_t kSmallElements = 256;
  if (deallocationFollows)
    llvm::erase_if(roots, [](Operation *root) {
      bool isFree = isa<memref::DeallocOp>(root);
      root->walk([](memref::DeallocOp op) { op.erase(); });
      return isFree;
    });
  for (Operation *&root : roots)
    root->walk([&](memref::AllocaOp op) {
      if (loopsBecomeFunctions &&
          (op->getParentOfType<scf::ParallelOp>() ||
           op.getType().getNumElements() <= kSmallElements))
        return;
      IRRewriter rewriter(op);
      Location loc = op.getLoc();
      auto alloc = memref::AllocOp::create(rewriter, loc, op.getType(),
                                           op.getAlignmentAttr());
      rewriter.setInsertionPoint(op->getBlock()->getTerminator());
      if (!deallocationFollows)
        memref::DeallocOp::create(rewriter, loc, alloc);
      if (root == op)
        root = alloc;
      rewriter.replaceOp(op, alloc);
    });
}
