//===- SegmentSoftmax.cpp - Softmax by scatters and gathers ---------------===//
//
// With all ids in [0, count), every spelling is tk.segment_softmax. What a bad
// id does decides the rest:
//
// - PyTorch fails, and so does out_of_bounds(error).
// - JAX leaves the entry out of its totals, but then divides it by those of the
//   nearest segment. If the result only goes on to scatters that drop that
//   entry too, as in graph attention, out_of_bounds(skip) is as good.
// - Otherwise the original steps stay, for the calls that need them:
//
//     %y = scf.if (all ids are in range) { tk.segment_softmax } else { steps }
//
//===----------------------------------------------------------------------===//

#include "SegmentSoftmax.h"

#include "Analysis/TensorUses.h"
#include "Conversion/ImportSupport/Tensors.h"
#include "Rewrites.h"
#include "Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::upstream;

namespace {
/// The ids and the count by which a formula takes its sum.
class Segments {
public:
  explicit Segments(const SoftmaxFormula &formula)
      : entry(formula.axes.front()), sum(formula.ids.scatters.front()),
        count(sum.getDest(), sum.getAxis()), id(getId(sum.getIndices())) {}

  /// These two take for granted that the id is in range.
  bool equalsId(const Element &index) const;
  std::optional<bool> decide(const Element &condition) const;

  /// The index of the entry at hand, before it was made wider.
  Element getId(Value indices) const;
  bool hasCount(ScatterNdOp scatter) const {
    return isSameSize({scatter.getDest(), scatter.getAxis()}, count);
  }
  /// Whether `op` takes for bad just those ids that are out of range.
  template <typename Op>
  bool seesBadIds(Op op) const {
    return !op.getWrapNegative() && isSame(getId(op.getIndices()), id);
  }
  bool dropsBadEntries(Value result) const;

  Value buildIds(Emitter &e) const;
  Val buildCount(Emitter &e) const {
    return e.emit<tensor::DimOp>(count.first, count.second);
  }

private:
  /// Whether `bound` is at least the count plus `offset`.
  bool reaches(const Element &bound, int64_t offset) const;

  AffineExpr entry;
  mutable ScatterNdOp sum;
  Size count;
  Element id;
};
} // namespace

//===----------------------------------------------------------------------===//
// Ids that are in range
//===----------------------------------------------------------------------===//

static Element skipWidening(const Element &integer) {
  Element scalar = Tracer().trace(integer);
  Operation *op = scalar.value.getDefiningOp();
  return widens(op) && !isa<ShapedType>(scalar.value.getType())
             ? skipWidening(scalar.at(op->getOperand(0)))
             : integer;
}

Element Segments::getId(Value indices) const {
  return skipWidening({indices,
                       {entry, getAffineConstantExpr(0, entry.getContext())},
                       nullptr});
}

bool Segments::reaches(const Element &bound, int64_t offset) const {
  int64_t known = getShape(count.first)[count.second];
  if (std::optional<APInt> value = getInteger(bound))
    return ShapedType::isStatic(known) && value->sge(known + offset);

  Tracer tracer;
  Element size = skipWidening(bound);
  if (auto both = tracer.operandsOf<arith::MaxSIOp>(size); !both.empty())
    return reaches(both[0], offset) || reaches(both[1], offset);
  if (auto both = tracer.operandsOf<arith::AddIOp, arith::SubIOp>(size);
      !both.empty()) {
    std::optional<APInt> step = getInteger(both[1]);
    bool adds = tracer.operandsOf<arith::SubIOp>(size).empty();
    return step && step->abs().ule(1) &&
           reaches(both[0], offset - (adds ? 1 : -1) * step->getSExtValue());
  }
  return offset <= 0 && isSameSize(asSize(tracer.trace(size).value), count);
}

static bool isAtMost(const Element &element, int64_t bound) {
  std::optional<APInt> value = getInteger(element);
  return value && value->sle(bound);
}

bool Segments::equalsId(const Element &index) const {
  if (isSame(index, id))
    return true;
  Tracer tracer;
  if (auto from =
          tracer.operandsOf<arith::ExtSIOp, arith::ExtUIOp, arith::IndexCastOp,
                            arith::IndexCastUIOp, arith::TruncIOp>(index);
      !from.empty()) {
    unsigned bits = getBits(index.value);
    int64_t known = getShape(count.first)[count.second];
    bool holdsIds = bits >= getBits(id.value) ||
                    (ShapedType::isStatic(known) && llvm::isIntN(bits, known));
    return holdsIds && equalsId(from[0]);
  }
  if (auto both = tracer.operandsOf<arith::MaxSIOp>(index); !both.empty())
    return (isAtMost(both[1], 0) && equalsId(both[0])) ||
           (isAtMost(both[0], 0) && equalsId(both[1]));
  if (auto both = tracer.operandsOf<arith::MinSIOp, arith::MinUIOp>(index);
      !both.empty())
    return (reaches(both[1], -1) && equalsId(both[0])) ||
           (reaches(both[0], -1) && equalsId(both[1]));
  auto choice = tracer.operandsOf<arith::SelectOp>(index);
  std::optional<bool> holds = choice.empty() ? std::nullopt : decide(choice[0]);
  return holds && equalsId(choice[*holds ? 1 : 2]);
}

std::optional<bool> Segments::decide(const Element &condition) const {
  if (std::optional<APInt> value = getInteger(condition))
    return value->isOne();
  Tracer tracer;
  Element test = tracer.trace(condition);
  SmallVector<Element> both = tracer.operandsOf<arith::AndIOp>(test);
  // JAX tests all components of an index, of which there is one.
  if (auto all = Reduction::enter(test, /*axes=*/{});
      all && isa<arith::AndIOp>(all->combiner))
    both = {all->start, all->term};
  if (!both.empty()) {
    std::optional<bool> first = decide(both[0]);
    return first == true ? decide(both[1]) : first;
  }

  both = tracer.operandsOf<arith::CmpIOp>(test);
  if (both.empty() || !equalsId(both[0]))
    return std::nullopt;
  using Is = arith::CmpIPredicate;
  auto predicate = test.value.getDefiningOp<arith::CmpIOp>().getPredicate();
  if ((predicate == Is::slt || predicate == Is::sge) && isAtMost(both[1], 0))
    return predicate == Is::sge;
  if (llvm::is_contained({Is::slt, Is::ult, Is::sge, Is::uge}, predicate) &&
      reaches(both[1], 0))
    return predicate == Is::slt || predicate == Is::ult;
  if (llvm::is_contained({Is::sle, Is::ule, Is::sgt, Is::ugt}, predicate) &&
      reaches(both[1], -1))
    return predicate == Is::sle || predicate == Is::ule;
  return std::nullopt;
}

StringRef upstream::findObstacleInIds(const SoftmaxFormula &formula) {
  Segments segments(formula);
  auto takesIds = [&](auto op) {
    return segments.equalsId(segments.getId(op.getIndices()));
  };
  const auto &[scatters, gathers, conditions] = formula.ids;
  if (!llvm::all_of(scatters, takesIds) || !llvm::all_of(gathers, takesIds))
    return "its scatters and gathers may take different ids";
  if (!llvm::all_of(scatters, [&](auto op) { return segments.hasCount(op); }))
    return "the maximum and the sum may have different numbers of segments";
  if (!llvm::all_of(conditions, [&](const Element &condition) {
        return segments.decide(condition) == true;
      }))
    return "a maximum or a sum may be replaced by a constant";
  return "";
}

//===----------------------------------------------------------------------===//
// Bad ids
//===----------------------------------------------------------------------===//

/// Whether slice i of each result of the user takes only slice i of `use`.
static bool keepsEntriesApart(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isCastOrReshape(user)) {
    if (isa<tensor::CastOp, tensor::ReshapeOp>(user))
      return isa<tensor::CastOp>(user);
    auto expand = dyn_cast<tensor::ExpandShapeOp>(user);
    auto groups =
        expand ? expand.getReassociationIndices()
               : cast<tensor::CollapseShapeOp>(user).getReassociationIndices();
    ArrayRef<int64_t> expanded =
        getShape(expand ? user->getResult(0) : use.get());
    return !groups.empty() &&
           llvm::all_of(llvm::drop_begin(groups.front()),
                        [&](int64_t dim) { return expanded[dim] == 1; });
  }
  auto op = dyn_cast<linalg::LinalgOp>(user);
  if (!op || !op.isDpsInput(&use) || !isMemoryEffectFree(op))
    return false;
  AffineExpr entry = op.getMatchingIndexingMap(&use).getResult(0);
  return isa<AffineDimExpr>(entry) &&
         llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
           AffineMap map = op.getMatchingIndexingMap(&init);
           return map.getNumResults() != 0 && map.getResult(0) == entry;
         });
}

/// Whether nothing comes of the slices of `result` that have bad ids.
bool Segments::dropsBadEntries(Value result) const {
  if (cast<AffineDimExpr>(entry).getPosition() != 0)
    return false;
  SetVector<Value> tensors;
  tensors.insert(result);
  for (size_t i = 0; i < tensors.size(); ++i)
    for (OpOperand &use : tensors[i].getUses()) {
      if (!needsElements(use))
        continue;
      auto scatter = dyn_cast<ScatterNdOp>(use.getOwner());
      if (scatter && &use == &scatter.getUpdatesMutable() &&
          scatter.getAxis() == 0 && takesIds(scatter) && seesBadIds(scatter) &&
          hasCount(scatter))
        continue;
      if (!keepsEntriesApart(use))
        return false;
      tensors.insert_range(use.getOwner()->getResults());
    }
  return true;
}

static Val areInRange(Emitter &e, Value ids, Val count) {
  Value start = e.emit<arith::ConstantOp>(DenseElementsAttr::get(
      RankedTensorType::get({}, e.getI1Type()), /*value=*/true));
  auto all = linalg::ReduceOp::create(
      e, ids, start, /*dimensions=*/0,
      [&](OpBuilder &b, Location loc, ValueRange arguments) {
        Emitter body(loc, b);
        Val isGood = unsignedLess(body.wrap(arguments[0]).to(count.getType()),
                                  body.wrap(count));
        linalg::YieldOp::create(body,
                                (isGood & body.wrap(arguments[1])).getValue());
      });
  return e.emit<tensor::ExtractOp>(all.getResult(0), ValueRange());
}

/// Moves what only `block` needs into it, from in front of its op.
static void sinkInto(RewriterBase &rewriter, Block *block) {
  Operation *branch = block->getParentOp();
  auto isInside = [&](OpOperand &use) {
    return block->findAncestorOpInBlock(*use.getOwner()) != nullptr;
  };
  for (Operation *next = branch->getPrevNode(); next;) {
    Operation *op = std::exchange(next, next->getPrevNode());
    if (llvm::none_of(op->getUses(), isInside) || !isMemoryEffectFree(op) ||
        mayUpdateDonor(op))
      continue;
    keepOnlyReads(op);
    if (llvm::all_of(op->getUses(), isInside))
      rewriter.moveOpBefore(op, block, block->begin());
  }
}

bool upstream::isFallbackForBadIds(Operation *op) {
  auto branch = dyn_cast_if_present<scf::IfOp>(op->getParentOp());
  return branch && op->getParentRegion() == &branch.getElseRegion() &&
         !branch.thenBlock()->getOps<SegmentSoftmaxOp>().empty() &&
         branch.getCondition().getDefiningOp<tensor::ExtractOp>();
}

//===----------------------------------------------------------------------===//
// The op
//===----------------------------------------------------------------------===//

Value Segments::buildIds(Emitter &e) const {
  Element index = Element::anyOf(sum.getIndices());
  if (std::optional<Element> ids = findTensor(index, /*rank=*/1);
      ids && ids->position[0] == index.position[0])
    return ids->value;
  return e.emit<tensor::CollapseShapeOp>(
      sum.getIndices(), ArrayRef<ReassociationIndices>{{0, 1}});
}

/// Swaps dimension `dim` of `tensor` with the first.
static Value swapWithFirst(Emitter &e, Value tensor, unsigned dim) {
  if (dim == 0)
    return tensor;
  auto order = llvm::to_vector(llvm::seq<int64_t>(getShape(tensor).size()));
  std::swap(order[0], order[dim]);
  return importing::transpose(e.wrap(tensor), order);
}

void upstream::replaceBySegmentSoftmax(RewriterBase &rewriter, Operation *op,
                                       const SoftmaxFormula &formula) {
  Emitter e(op->getLoc(), rewriter);
  Segments segments(formula);
  Value result = op->getResult(0), ids = segments.buildIds(e);
  Val count = segments.buildCount(e);
  auto build = [&](OutOfBounds rule) -> Val {
    unsigned dim = cast<AffineDimExpr>(formula.axes.front()).getPosition();
    ScatterNdOp sum = formula.ids.scatters.front();
    Value input = swapWithFirst(e, formula.input, dim);
    std::optional<int64_t> known = count.getConstant();
    Value weights = SegmentSoftmaxOp::create(
        e, input.getType(), Grouping::Ids, ids,
        known ? Value() : count.getValue(),
        known
            ? e.getIntegerAttr(e.getIntegerType(64, /*isSigned=*/true), *known)
            : nullptr,
        input, formula.log, formula.zeroIfMasked, rule, sum.getDeterministic());
    return e.emit<tensor::CastOp>(result.getType(),
                                  swapWithFirst(e, weights, dim));
  };
  auto seesBadIds = [&](auto user) { return segments.seesBadIds(user); };
  auto fails = [&](auto user) {
    return user.getOutOfBounds() == OutOfBounds::Error && seesBadIds(user);
  };
  const IdUsers &users = formula.ids;
  if (llvm::any_of(users.scatters, fails) || llvm::any_of(users.gathers, fails))
    return rewriter.replaceOp(op, build(OutOfBounds::Error).getValue());

  auto neverFails = [](GatherNdOp gather) {
    return gather.getOutOfBounds() == OutOfBounds::Skip;
  };
  if (llvm::all_of(users.scatters, seesBadIds) &&
      llvm::all_of(users.gathers, neverFails) &&
      segments.dropsBadEntries(result))
    return rewriter.replaceOp(op, build(OutOfBounds::Skip).getValue());

  Vals chosen = e.choose(
      areInRange(e, ids, count), [&] { return Vals{build(OutOfBounds::Skip)}; },
      [&] { return Vals{e.wrap(e.clone(*op)->getResult(0))}; });
  auto branch = chosen[0].getValue().getDefiningOp<scf::IfOp>();
  rewriter.replaceOp(op, branch);
  sinkInto(rewriter, branch.elseBlock());
}
