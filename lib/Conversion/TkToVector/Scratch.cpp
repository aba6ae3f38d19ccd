//===- Scratch.cpp - Scratch memory in another compiler's pipeline --------===//

#include "Scratch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::tk;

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
