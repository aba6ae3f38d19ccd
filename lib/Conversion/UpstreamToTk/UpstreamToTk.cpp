//===- UpstreamToTk.cpp - From upstream ops to tk's -----------------------===//

#include "Analysis/Order.h"
#include "Dialect/Tk/IR/ElementClasses.h"
#include "Dialect/Tk/IR/EmitCheck.h"
#include "Rewrites.h"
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
/// The greedy driver would also fold and delete ops that tk has no part in.
struct ConvertUpstreamToTkPass
    : tk::impl::ConvertUpstreamToTkPassBase<ConvertUpstreamToTkPass> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    DenseSet<Operation *> unusedBefore;
    root->walk([&](Operation *op) {
      if (op->use_empty())
        unusedBefore.insert(op);
    });

    if (auto module = dyn_cast<ModuleOp>(root))
      expandSparseArguments(module);
    RewritePatternSet patterns(&getContext());
    populateUpstreamToTkPatterns(patterns);
    if (recognizeSoftmax && isInOrder(root))
      populateRecognizeSoftmaxPatterns(patterns);
    walkAndApplyPatterns(root, std::move(patterns));

    root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      // An unused scatter may still update a donated argument.
      if (op != root && !unusedBefore.contains(op) && !isa<ScatterNdOp>(op) &&
          isOpTriviallyDead(op))
        op->erase();
    });
  }
};
} // namespace
