//===- Scratch.cpp - Scratch memory in another compiler's pipeline --------===//

#include "Scratch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::tk;

/// The outermost loop of `root` that repeats `op` within a task, or else `op`.
static Operation *getOutermostLoop(Operation *op, Operation *root) {
  Operation *outermost = op;
  for (; !isa<scf::ParallelOp>(op); op = op->getParentOp()) {
    if (isa<scf::ForOp, scf::WhileOp>(op))
      outermost = op;
    if (op == root)
      break;
  }
  return outermost;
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
      IRRewriter rewriter(getOutermostLoop(op, root));
      Location loc = op.getLoc();
      auto alloc = memref::AllocOp::create(rewriter, loc, op.getType(),
                                           op.getAlignmentAttr());
      rewriter.setInsertionPoint(alloc->getBlock()->getTerminator());
      if (!deallocationFollows)
        memref::DeallocOp::create(rewriter, loc, alloc);
      if (root == op)
        root = alloc;
      rewriter.replaceOp(op, alloc);
    });
}
