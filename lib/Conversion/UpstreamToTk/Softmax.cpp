//===- Softmax.cpp - linalg.softmax, named or spelled out -----------------===//

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Rewrites.h"
#include "SegmentSoftmax.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::upstream;

static bool isSoftmaxType(Type type) {
  return isDenseTensor(type) && isFloat(getElementTypeOrSelf(type));
}

static void replaceByCast(RewriterBase &rewriter, Operation *op, Value tensor) {
  rewriter.replaceOp(op, rewriter.createOrFold<tensor::CastOp>(
                             op->getLoc(), op->getResultTypes()[0], tensor));
}

LogicalResult upstream::convertSoftmax(linalg::SoftmaxOp op,
                                       PatternRewriter &rewriter) {
  if (!llvm::all_of(op->getOperandTypes(), isSoftmaxType) ||
      op->getNumResults() != 1 ||
      getElementTypeOrSelf(op.getInput()) !=
          getElementTypeOrSelf(op.getOutput()))
    return rewriter.notifyMatchFailure(op, "not on tensors of one float type");
  Emitter e(op.getLoc(), rewriter);
  checkSizes(e, "linalg.softmax: outs", op.getOutput(),
             e.shapeOf(op.getInput()));
  replaceByCast(rewriter, op,
                SoftmaxOp::create(e, op.getInput(), op.getDimension()));
  return success();
}

//===----------------------------------------------------------------------===//
// Rows of -inf
//===----------------------------------------------------------------------===//

/// Whether `condition` says that the row of `softmax` is all -inf.
static bool isWhollyMasked(const Element &condition, SoftmaxOp softmax) {
  Tracer tracer;
  Element input = Element::anyOf(softmax.getInput());
  std::optional<Reduction> all = Reduction::enter(
      tracer.trace(condition), input.position[softmax.getNormalizedAxis()]);
  if (!all || !isa<arith::AndIOp>(all->combiner))
    return false;
  Element test = tracer.trace(all->term);
  auto compare = test.value.getDefiningOp<arith::CmpFOp>();
  if (!compare || compare.getPredicate() != arith::CmpFPredicate::OEQ)
    return false;
  std::optional<APInt> start = getInteger(all->start);
  std::optional<APFloat> masked = getFloat(test.at(compare.getRhs()));
  return start && start->isOne() && masked && masked->isNegInfinity() &&
         isSame(tracer.skip<arith::ExtFOp>(test.at(compare.getLhs())),
                tracer.skip<arith::ExtFOp>(input));
}

/// PyTorch's attention has `all(x == -inf) ? 0 : softmax(x)`.
static LogicalResult absorbZeroIfMasked(RewriterBase &rewriter,
                                        linalg::LinalgOp op) {
  Element result = Element::anyOf(op->getResult(0));
  std::optional<Element> yielded = stepBack(result);
  if (!yielded || !yielded->value.getDefiningOp<arith::SelectOp>())
    return failure();
  Tracer tracer;
  SmallVector<Element> choice = tracer.operandsOf<arith::SelectOp>(*yielded);
  Element source = tracer.trace(tracer.skip<arith::TruncFOp>(choice[2]));
  auto softmax = source.value.getDefiningOp<SoftmaxOp>();
  std::optional<Element> kept = findTensor(choice[2], result.position.size());
  std::optional<APFloat> filler = getFloat(choice[1]);
  if (!softmax || !kept || !filler ||
      !(softmax.getLog() ? filler->isNegInfinity() : filler->isPosZero()) ||
      kept->position != result.position || source.position != result.position ||
      Element::anyOf(kept->value).position != result.position ||
      Element::anyOf(softmax).position != result.position ||
      !isWhollyMasked(choice[0], softmax))
    return failure();
  tracer.add(softmax);
  if (tracer.findOtherUser(op))
    return failure();
  rewriter.modifyOpInPlace(softmax, [&] { softmax.setZeroIfMasked(true); });
  replaceByCast(rewriter, op, kept->value);
  return success();
}

//===----------------------------------------------------------------------===//
// Raising
//===----------------------------------------------------------------------===//

/// A row that spans several dimensions gets one in their place.
static Value buildOverRows(Emitter &e, const SoftmaxFormula &formula) {
  auto build = [&](Value input, int64_t axis) {
    return SoftmaxOp::create(e, input, axis, formula.log, formula.zeroIfMasked);
  };
  Value input = formula.input;
  unsigned first = cast<AffineDimExpr>(formula.axes.front()).getPosition();
  unsigned last = cast<AffineDimExpr>(formula.axes.back()).getPosition();
  if (first == last)
    return build(input, first);

  SmallVector<ReassociationIndices> groups;
  for (unsigned dim : llvm::seq(getShape(input).size())) {
    if (dim <= first || dim > last)
      groups.emplace_back();
    groups.back().push_back(dim);
  }
  Value rows = build(tensor::CollapseShapeOp::create(e, input, groups), first);
  return tensor::ExpandShapeOp::create(
      e, input.getType(), rows, groups,
      tensor::getMixedSizes(e, e.getLoc(), input));
}

static bool givesOneFloatTensor(linalg::LinalgOp op) {
  return op->getNumResults() == 1 && isSoftmaxType(op->getResultTypes()[0]);
}

/// The steps in `known` go away with other softmaxes.
static LogicalResult raise(RewriterBase &rewriter, linalg::LinalgOp op,
                           const OpSet &known, bool explain) {
  if (!givesOneFloatTensor(op) || isFallbackForBadIds(op))
    return rewriter.notifyMatchFailure(op, "is no candidate");
  rewriter.setInsertionPoint(op);
  if (succeeded(absorbZeroIfMasked(rewriter, op)))
    return success();
  std::optional<SoftmaxFormula> formula = SoftmaxFormula::match(op);
  if (!formula)
    return rewriter.notifyMatchFailure(op, "is no softmax");

  StringRef obstacle = formula->obstacle;
  if (obstacle.empty() && formula->hasSegments())
    obstacle = findObstacleInIds(*formula);
  if (obstacle.empty() && formula->work.findOtherUser(op, known))
    obstacle = "another op needs its exponentials or their sum";
  if (!obstacle.empty()) {
    if (explain)
      emitRemark(op.getLoc())
          << "not raised to "
          << (formula->hasSegments() ? SegmentSoftmaxOp::getOperationName()
                                     : SoftmaxOp::getOperationName())
          << ": " << obstacle;
    return rewriter.notifyMatchFailure(op, obstacle);
  }

  if (formula->hasSegments()) {
    replaceBySegmentSoftmax(rewriter, op, *formula);
  } else {
    Emitter e(op.getLoc(), rewriter);
    replaceByCast(rewriter, op, buildOverRows(e, *formula));
  }
  return success();
}

LogicalResult upstream::recognizeSoftmax(linalg::LinalgOp op,
                                         PatternRewriter &rewriter) {
  if (isInGraphRegion(op))
    return failure();
  return raise(rewriter, op, /*known=*/{}, /*explain=*/false);
}

void upstream::recognizeSoftmaxes(Operation *root, bool explain) {
  // The softmax and the log-softmax of one tensor have steps in common.
  SmallVector<linalg::LinalgOp> ops;
  OpSet known;
  root->walk([&](linalg::LinalgOp op) {
    if (op == root || !givesOneFloatTensor(op))
      return;
    ops.push_back(op);
    if (auto formula = SoftmaxFormula::match(op);
        formula && formula->obstacle.empty())
      known.insert_range(formula->work.getSteps());
  });
  IRRewriter rewriter(root->getContext());
  for (linalg::LinalgOp op : ops)
    (void)raise(rewriter, op, known, explain);
}
