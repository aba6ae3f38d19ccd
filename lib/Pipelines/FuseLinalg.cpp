//===- FuseLinalg.cpp - Elementwise linalg ops, moved into their users ----===//
//
// Upstream joins the two bodies, and so keeps every rounding. Its own pass
// would also drop destinations that are meant to be updated in place, and fuse
// where the schedules then do worse.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "tk/Conversion/Common/Access.h"
#include "tk/Conversion/Common/Lanewise.h"
#include "tk/Pipelines/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_FUSELINALGPASS
#include "tk/Pipelines/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;
using linalg::LinalgOp;

/// Past these a loop runs out of registers, and of streams to prefetch.
static constexpr size_t kMaxBodyOps = 64;
static constexpr unsigned kMaxOperands = 10;

/// Whether it walks each operand in the order of memory. Transposes and
/// contractions have schedules of their own.
static bool streams(LinalgOp op) {
  auto isInOrder = [](AffineMap map) {
    SmallVector<unsigned> dims;
    for (AffineExpr result : map.getResults())
      if (auto dim = dyn_cast<AffineDimExpr>(result))
        dims.push_back(dim.getPosition());
    return Access::supports(map) && llvm::is_sorted(dims);
  };
  return op.hasPureTensorSemantics() && runsLanewise(*op.getBlock()) &&
         llvm::all_of(op.getIndexingMapsArray(), isInOrder) &&
         !linalg::isaContractionOpInterface(op);
}

/// Whether `op` may overwrite a tensor that others can read.
static bool mayUpdateInPlace(Operation &op) {
  if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
    return llvm::any_of(update.getDpsInits(), [](Value init) {
      while (auto fill = init.getDefiningOp<linalg::FillOp>())
        init = fill.output();
      return !init.getDefiningOp<tensor::EmptyOp>();
    });
  return isa<CallOpInterface, RegionBranchOpInterface>(op);
}

static bool isWorthFusing(LinalgOp producer, OpOperand &use) {
  auto consumer = cast<LinalgOp>(use.getOwner());
  if (producer->getBlock() != consumer->getBlock() ||
      producer->getNumResults() != 1 || producer.getNumReductionLoops() != 0 ||
      producer.payloadUsesValueFromOperand(producer.getDpsInitOperand(0)) ||
      !streams(producer) || !streams(consumer))
    return false;
  size_t ops = producer.getBlock()->getOperations().size();
  bool onlyMoves = ops == 1;
  bool isComputedOnce = consumer.getMatchingIndexingMap(&use).isPermutation();
  auto isSameRead = [&](OpOperand &other) {
    if (other.get() != use.get())
      return true;
    if (consumer.isDpsInit(&other))
      return !consumer.payloadUsesValueFromOperand(&other);
    return consumer.getMatchingIndexingMap(&other) ==
           consumer.getMatchingIndexingMap(&use);
  };
  // Reading the producer's inputs after an update would cost that a copy.
  return (onlyMoves || isComputedOnce) &&
         ops + consumer.getBlock()->getOperations().size() <= kMaxBodyOps &&
         producer->getNumOperands() + consumer->getNumOperands() <=
             kMaxOperands + 2 &&
         llvm::all_of(producer->getUsers(),
                      [&](Operation *user) {
                        return user == consumer || isa<tensor::DimOp>(user);
                      }) &&
         llvm::all_of(consumer->getOpOperands(), isSameRead) &&
         std::none_of(std::next(producer->getIterator()),
                      consumer->getIterator(), mayUpdateInPlace);
}

static LinalgOp generalize(RewriterBase &rewriter, LinalgOp op) {
  if (isa<linalg::GenericOp>(op))
    return op;
  rewriter.setInsertionPoint(op);
  auto generic = linalg::GenericOp::create(
      rewriter, op.getLoc(), op->getResultTypes(), op.getDpsInputs(),
      op.getDpsInits(), op.getIndexingMapsArray(), op.getIteratorTypesArray());
  generic.getRegion().takeBody(op->getRegion(0));
  rewriter.replaceOp(op, generic);
  return generic;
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
  if (produced.use_empty())
    rewriter.eraseOp(producer);
  return true;
}

namespace {
struct FuseLinalgPass : tk::impl::FuseLinalgPassBase<FuseLinalgPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](LinalgOp consumer) {
      for (unsigned input = 0; input < consumer.getNumDpsInputs();)
        input = fuseInput(rewriter, consumer, input) ? 0 : input + 1;
    });
  }
};
} // namespace
