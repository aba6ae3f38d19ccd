//===- FuseLinalg.cpp - Elementwise linalg ops, moved into their users ----===//
//
// Upstream joins the two bodies, and so keeps every rounding. Its own pass
// would also drop destinations that are meant to be updated in place, and fuse
// where the schedules then do worse.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Order.h"
#include "Analysis/TensorUses.h"
#include "Emit/Access.h"
#include "FoldTransposes.h"
#include "Kernel/Lanewise.h"
#include "Transforms/Utils/Elementwise.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/Matchers.h"
#include "tk/Transforms/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_FUSELINALGPASS
#include "tk/Transforms/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

/// Past this a loop runs out of streams to prefetch.
static constexpr unsigned kMaxOperands = 10;

/// Whether it walks each operand in the order of memory. Transposes and
/// contractions have schedules of their own.
static bool streams(LinalgOp op) {
  auto isInOrder = [](AffineMap map) {
    return Access::supports(map) && keepsOrder(map);
  };
  return op.hasPureTensorSemantics() && runsLanewise(*op.getBlock()) &&
         llvm::all_of(op.getIndexingMapsArray(), isInOrder) &&
         !linalg::isaContractionOpInterface(op);
}

static bool isWorthFusing(LinalgOp producer, OpOperand &use) {
  auto consumer = cast<LinalgOp>(use.getOwner());
  if (producer->getBlock() != consumer->getBlock() ||
      producer->getNumResults() != 1 || producer.getNumReductionLoops() != 0 ||
      !isOverwritten(*producer.getDpsInitOperand(0)) || !streams(producer) ||
      !streams(consumer))
    return false;
  bool onlyMoves = llvm::hasSingleElement(*producer.getBlock());
  bool isComputedOnce = consumer.getMatchingIndexingMap(&use).isPermutation();
  auto isSameRead = [&](OpOperand &other) {
    return !needsElements(other) ||
           (other.getOwner() == consumer && consumer.isDpsInput(&other) &&
            consumer.getMatchingIndexingMap(&other) ==
                consumer.getMatchingIndexingMap(&use));
  };
  // The consumer itself may update an element that it has just read.
  bool updatesInStep =
      isComputedOnce &&
      llvm::all_of(consumer.getDpsInitsMutable(), [&](OpOperand &init) {
        return consumer.getMatchingIndexingMap(&init) ==
               consumer.getMatchingIndexingMap(&use);
      });
  auto isReadTooLate = [&](OpOperand *input) {
    bool isInStep =
        updatesInStep && producer.getMatchingIndexingMap(input).isIdentity();
    return isUpdatedBetween(input->get(), producer,
                            isInStep ? consumer->getPrevNode() : consumer);
  };
  int64_t numOperands =
      consumer->getNumOperands() - 1 + producer.getNumDpsInputs();
  return (onlyMoves || isComputedOnce) &&
         fitInOneBody(*producer.getBlock(), *consumer.getBlock()) &&
         numOperands <= kMaxOperands &&
         llvm::all_of(use.get().getUses(), isSameRead) &&
         llvm::none_of(producer.getDpsInputOperands(), isReadTooLate);
}

/// Replaces `op` by one that reads nothing twice, if it does.
static bool mergeEqualInputs(RewriterBase &rewriter, LinalgOp &op) {
  rewriter.setInsertionPoint(op);
  FailureOr<linalg::GenericOp> merged =
      linalg::deduplicateOperandsAndRemoveDeadResults(
          rewriter, cast<linalg::GenericOp>(op), /*removeOutputs=*/false);
  if (failed(merged) || *merged == op)
    return false;
  op = *merged;
  return true;
}

/// Works towards fusing the producer of an input. Returns whether it has
/// replaced `consumer` by an op with other inputs.
static bool fuseInput(RewriterBase &rewriter, LinalgOp &consumer,
                      unsigned input) {
  auto producer = consumer->getOperand(input).getDefiningOp<LinalgOp>();
  if (!producer || !isWorthFusing(producer, consumer->getOpOperand(input)))
    return false;
  producer = generalize(rewriter, producer);
  consumer = generalize(rewriter, consumer);
  if (mergeEqualInputs(rewriter, consumer))
    return true;
  OpOperand *use = &consumer->getOpOperand(input);
  if (!linalg::areElementwiseOpsFusable(use))
    return false;

  Value produced = use->get();
  // What else uses it wants only its sizes, or room for a result.
  produced.replaceUsesWithIf(producer.getDpsInits().front(),
                             [&](OpOperand &other) { return &other != use; });
  rewriter.setInsertionPoint(consumer);
  FailureOr<linalg::ElementwiseOpFusionResult> fusion =
      linalg::fuseElementwiseOps(rewriter, use);
  if (failed(fusion))
    return false;
  Operation *fused = fusion->fusedOp;
  rewriter.replaceOp(consumer,
                     fused->getResults().take_back(consumer->getNumResults()));
  consumer = cast<LinalgOp>(fused);
  // Upstream gives the producer its position by affine.apply.
  lowerAffineOps(rewriter, consumer);
  if (produced.use_empty())
    rewriter.eraseOp(producer);
  return true;
}

/// Front ends pass numbers as tensors of rank 0, which would be loaded again
/// and again. As scalars they fold, and a division by 8 becomes a product.
static void inlineNumbers(RewriterBase &rewriter, LinalgOp op) {
  if (!isa<linalg::GenericOp>(op) || !op.hasPureTensorSemantics() ||
      llvm::hasSingleElement(*op.getBlock()))
    return;
  bool hasInlined = false;
  rewriter.setInsertionPoint(op);
  for (OpOperand *input : op.getDpsInputOperands()) {
    DenseElementsAttr number;
    if (!matchPattern(input->get(), m_Constant(&number)) ||
        number.getType().getRank() != 0 ||
        !number.getElementType().isSignlessIntOrFloat())
      continue;
    op.getMatchingBlockArgument(input).replaceAllUsesWith(
        arith::ConstantOp::create(rewriter, op.getLoc(),
                                  number.getSplatValue<TypedAttr>()));
    hasInlined = true;
  }
  if (hasInlined)
    mergeEqualInputs(rewriter, op);
}

namespace {
struct FuseLinalgPass : tk::impl::FuseLinalgPassBase<FuseLinalgPass> {
  void runOnOperation() override {
    if (!isInOrder(getOperation()))
      return;
    foldTransposes(getOperation());
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](LinalgOp consumer) {
      for (unsigned input = 0; input < consumer.getNumDpsInputs();)
        input = fuseInput(rewriter, consumer, input) ? 0 : input + 1;
      inlineNumbers(rewriter, consumer);
    });
  }
};
} // namespace
