//===- UpstreamToTk.cpp - From upstream ops to tk's -----------------------===//

#include "Analysis/Order.h"
#include "Analysis/TensorUses.h"
#include "Dialect/Tk/IR/ElementClasses.h"
#include "Dialect/Tk/IR/EmitCheck.h"
#include "Rewrites.h"
#include "Transforms/Utils/ResolveSizes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "tk/Conversion/UpstreamToTk/Passes.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk {
#define GEN_PASS_DEF_CONVERTUPSTREAMTOTKPASS
#include "tk/Conversion/UpstreamToTk/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

bool upstream::isDenseTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.getEncoding() &&
         tensor.getRank() <= TkDialect::kMaxRank;
}

bool upstream::mayUpdateDonor(Operation *op) {
  auto scatter = dyn_cast<ScatterNdOp>(op);
  return scatter &&
         !llvm::all_of(Lineage(scatter.getDest()).origins, [](Value origin) {
           return isa_and_present<arith::ConstantOp, tensor::EmptyOp,
                                  tensor::SplatOp>(origin.getDefiningOp());
         });
}

void upstream::keepOnlyReads(Operation *op) {
  auto update = dyn_cast<DestinationStyleOpInterface>(op);
  if (update && update.hasPureTensorSemantics()) {
    for (OpResult result : op->getResults())
      result.replaceUsesWithIf(
          update.getTiedOpOperand(result)->get(),
          [](OpOperand &use) { return !needsElements(use); });
  } else if (op->getNumResults() == 1) {
    resolveResultSizes(op);
  }
}

Value upstream::mapElements(Emitter &e, Value tensor, Type elementType,
                            function_ref<Value(Value)> convert) {
  Value init = tensor::EmptyOp::create(
      e, tensor::getMixedSizes(e, e.getLoc(), tensor), elementType);
  return linalg::MapOp::create(e, tensor, init,
                               [&](OpBuilder &, Location, ValueRange elements) {
                                 linalg::YieldOp::create(e,
                                                         convert(elements[0]));
                               })
      ->getResult(0);
}

Value upstream::castToIndices(Emitter &e, Value tensor) {
  if (isIndex(getElementTypeOrSelf(tensor)))
    return tensor;
  return mapElements(e, tensor, e.getIndexType(), [&](Value element) {
    return e.emit<arith::IndexCastUIOp>(e.getIndexType(), element);
  });
}

void upstream::checkSizes(Emitter &e, const Twine &what, Value tensor,
                          ArrayRef<Val> expected) {
  for (auto [i, size] : llvm::enumerate(e.shapeOf(tensor)))
    emitCheck(size == expected[i],
              what + " has size {} in dimension " + Twine(i) +
                  ", but expected {}",
              {size, expected[i]});
}

namespace {
struct RaiseLookups : OpInterfaceRewritePattern<linalg::LinalgOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(linalg::LinalgOp op,
                                PatternRewriter &rewriter) const override {
    return upstream::raiseLookups(op, rewriter);
  }
};
} // namespace

void tk::populateUpstreamToTkPatterns(RewritePatternSet &patterns) {
  patterns.add(upstream::removeIdleBroadcast);
  patterns.add(upstream::removeIdleExpand);
  patterns.add(upstream::convertSoftmax);
  patterns.add(upstream::convertScatter);
  patterns.add(upstream::convertGather);
  patterns.add<RaiseLookups>(patterns.getContext());
  patterns.add(upstream::convertMatmul);
}

namespace {
struct RecognizeSoftmax : OpInterfaceRewritePattern<linalg::LinalgOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(linalg::LinalgOp op,
                                PatternRewriter &rewriter) const override {
    return upstream::recognizeSoftmax(op, rewriter);
  }
};
} // namespace

void tk::populateRecognizeSoftmaxPatterns(RewritePatternSet &patterns) {
  patterns.add<RecognizeSoftmax>(patterns.getContext());
}

namespace {
/// What is wanted of the results of an op.
enum class Demand { Nothing, Sizes, Elements };
} // namespace

static Demand getDemand(Operation *op) {
  if (llvm::any_of(op->getUses(), needsElements))
    return Demand::Elements;
  return op->use_empty() ? Demand::Nothing : Demand::Sizes;
}

static void eraseUnread(Operation *op) {
  if (!wouldOpBeTriviallyDead(op) || upstream::mayUpdateDonor(op))
    return;
  upstream::keepOnlyReads(op);
  if (op->use_empty())
    op->erase();
}

namespace {
/// The greedy driver would also fold and delete ops that tk has no part in.
struct ConvertUpstreamToTkPass
    : tk::impl::ConvertUpstreamToTkPassBase<ConvertUpstreamToTkPass> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    DenseMap<Operation *, Demand> before;
    root->walk([&](Operation *op) { before[op] = getDemand(op); });

    if (auto module = dyn_cast<ModuleOp>(root))
      expandSparseArguments(module);
    RewritePatternSet patterns(&getContext());
    populateUpstreamToTkPatterns(patterns);
    walkAndApplyPatterns(root, std::move(patterns));
    if (explain)
      upstream::explainLookups(root);
    if (recognizeSoftmax && isInOrder(root))
      upstream::recognizeSoftmaxes(root, explain);

    root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if (op != root && getDemand(op) < before.lookup_or(op, Demand::Elements))
        eraseUnread(op);
    });
  }
};
} // namespace
