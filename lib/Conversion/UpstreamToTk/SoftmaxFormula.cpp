//===- SoftmaxFormula.cpp - Softmax, found in its arithmetic --------------===//
//
// A variant is taken only if it gives tk's special values too: for a row that
// holds NaN or +inf, and for one that is all -inf.
//
//===----------------------------------------------------------------------===//

#include "SoftmaxFormula.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::upstream;

namespace {
/// The sum or the maximum of a row or a segment.
struct Total {
  CombinerKind kind;
  Element start, term;
};

class Matcher {
public:
  explicit Matcher(Value result) : result(Element::anyOf(result)) {}
  std::optional<SoftmaxFormula> match();

private:
  bool miss(StringRef obstacle) {
    if (formula.obstacle.empty())
      formula.obstacle = obstacle;
    return false;
  }

  Element reach(Tracer &tracer, const Element &element);
  bool takeAxes(ArrayRef<AffineExpr> axes);
  std::optional<Total> enterRow(const Element &reduced);
  std::optional<Total> enterSegment(ScatterNdOp scatter,
                                    const Element &reduced);
  std::optional<Total> enterTotal(Tracer &tracer, const Element &element);

  bool isInput(const Element &element);
  bool isFloor(const Element &element);
  bool isMaximum(Element element);
  bool isDifference(const Element &element);
  bool isExponential(const Element &element);
  bool isMaskOfInput(const Element &condition);
  bool isSum(Element element, bool mayBeChanged = true);
  bool isLogOfSum(const Element &element);
  bool isQuotient(const Element &element);
  bool isLogarithm(const Element &element);

  Element result;
  SoftmaxFormula formula;
  /// The steps up to the exponential.
  Tracer shift;
  /// Whether a sum of exponentials has been seen where softmax has one.
  bool comesClose = false;
  bool hasFiniteFloor = false, hasEpsilon = false;
};
} // namespace

static bool isZero(const Element &element) {
  std::optional<APFloat> value = getFloat(element);
  return value && value->isZero();
}

/// Puts the operand of a commutative op for which `test` holds first.
static bool moveToFront(MutableArrayRef<Element> operands,
                        function_ref<bool(const Element &)> test) {
  if (operands.empty() || test(operands[0]))
    return !operands.empty();
  std::swap(operands[0], operands[1]);
  return test(operands[0]);
}

static bool isConstant(const Element &element) {
  return getFloat(element).has_value();
}

//===----------------------------------------------------------------------===//
// Rows and segments
//===----------------------------------------------------------------------===//

/// The coordinate that stands for the segment of the entry at hand.
static AffineExpr getSegment(Value value) {
  return getAffineSymbolExpr(0, value.getContext());
}

/// Traces `element`, and goes on from an entry to the total of its segment.
Element Matcher::reach(Tracer &tracer, const Element &element) {
  // As jax.numpy.take has it, with NaN for a bad id.
  if (auto choice = tracer.operandsOf<arith::SelectOp>(element);
      !choice.empty() && isConstant(choice[2]) &&
      Tracer().trace(choice[1]).value.getDefiningOp<GatherNdOp>()) {
    formula.ids.conditions.push_back(choice[0]);
    return reach(tracer, choice[1]);
  }
  Element place = tracer.trace(element);
  auto gather = place.value.getDefiningOp<GatherNdOp>();
  if (!gather || !takesIds(gather))
    return place;
  AffineExpr &entry = place.position[gather.getAxis()];
  if (!isa<AffineDimExpr>(entry) || !takeAxes(entry))
    return place;
  entry = getSegment(gather);
  tracer.add(gather);
  formula.ids.gathers.push_back(gather);
  return reach(tracer, place.at(gather.getSource()));
}

/// The first axes that are asked about become those of the formula.
bool Matcher::takeAxes(ArrayRef<AffineExpr> axes) {
  if (formula.axes.empty())
    formula.axes.assign(axes);
  return llvm::equal(formula.axes, axes);
}

std::optional<Total> Matcher::enterRow(const Element &reduced) {
  auto axes = llvm::filter_to_vector(result.position, [&](AffineExpr dim) {
    return isa<AffineDimExpr>(dim) &&
           !llvm::is_contained(reduced.position, dim);
  });
  std::optional<Reduction> reduction = Reduction::enter(reduced, axes);
  if (!reduction || !isa<arith::AddFOp, arith::MaximumFOp, arith::MaxNumFOp>(
                        reduction->combiner))
    return std::nullopt;
  if (formula.hasSegments() || (comesClose && !llvm::equal(formula.axes, axes)))
    miss("the maximum and the sum run over different elements");
  takeAxes(axes);
  bool adds = isa<arith::AddFOp>(reduction->combiner);
  Total total = {adds ? CombinerKind::Add : CombinerKind::Max, reduction->start,
                 reduction->term};
  // NaN is the identity of maxnumf, and as good as -inf.
  if (std::optional<APFloat> start = getFloat(total.start);
      start && start->isNaN() && isa<arith::MaxNumFOp>(reduction->combiner))
    total.start = {};
  return total;
}

std::optional<Total> Matcher::enterSegment(ScatterNdOp scatter,
                                           const Element &reduced) {
  if (!takesIds(scatter) ||
      reduced.position[scatter.getAxis()] != getSegment(scatter))
    return std::nullopt;
  if (comesClose && formula.ids.scatters.empty())
    miss("the maximum and the sum run over different elements");
  formula.ids.scatters.push_back(scatter);
  Total total = {scatter.getKind(), reduced.at(scatter.getDest()),
                 reduced.at(scatter.getUpdates())};
  total.term.position[scatter.getAxis()] = formula.axes.front();

  // PyTorch leaves the destination out by first assigning the identity to it.
  Element old = shift.trace(total.start);
  if (auto reset = old.value.getDefiningOp<ScatterNdOp>();
      reset && reset.getKind() == CombinerKind::Assign)
    if (std::optional<Total> assigned = enterSegment(reset, old))
      total.start = assigned->term;
  return total;
}

std::optional<Total> Matcher::enterTotal(Tracer &tracer,
                                         const Element &element) {
  Element reduced = reach(tracer, element);
  auto scatter = reduced.value.getDefiningOp<ScatterNdOp>();
  std::optional<Total> total =
      scatter ? enterSegment(scatter, reduced) : enterRow(reduced);
  if (total)
    tracer.add(reduced.value.getDefiningOp());
  return total;
}

//===----------------------------------------------------------------------===//
// The exponentials
//===----------------------------------------------------------------------===//

/// The first tensor that is asked about becomes the input.
bool Matcher::isInput(const Element &element) {
  Value &input = formula.input;
  if (!input) {
    std::optional<Element> place = findTensor(element, result.position.size());
    if (!place)
      return miss("its input is not a tensor of its own");
    input = place->value;
  }
  Element read = shift.trace(element, /*stop=*/input);
  if (read.value != input)
    return miss("its steps do not all start from the same tensor");
  if (getElementTypeOrSelf(input) != getElementTypeOrSelf(result.value))
    return miss("the input and the result have different types");
  return (succeeded(
              verifyCompatibleShape(input.getType(), result.value.getType())) &&
          llvm::all_of(
              llvm::zip_equal(read.position, result.position, getShape(input)),
              [](auto dim) {
                auto [from, to, size] = dim;
                return isa<AffineDimExpr>(to) ? from == to : size == 1;
              })) ||
         miss("its steps do not all read the input at the same place");
}

/// Whether no finite number is below `element`. TOSA starts from the lowest.
bool Matcher::isFloor(const Element &element) {
  std::optional<APFloat> floor = getFloat(element);
  if (!floor || !floor->isNegative() ||
      !(floor->isInfinity() || floor->isLargest()))
    return miss("the maximum does not start from -inf");
  hasFiniteFloor |= floor->isFinite();
  return true;
}

/// However a maximum treats NaN, the sum spreads it over the row.
bool Matcher::isMaximum(Element element) {
  element = reach(shift, element);
  if (auto both =
          shift.operandsOf<arith::MaximumFOp, arith::MaxNumFOp>(element);
      moveToFront(both, isConstant))
    return isFloor(both[0]) && isMaximum(both[1]);
  if (!shift.operandsOf<arith::SelectOp>(element).empty())
    return miss(
        "the maximum may be replaced, which changes the special values");

  std::optional<Total> max = enterTotal(shift, element);
  if (!max || max->kind != CombinerKind::Max)
    return miss("what is subtracted is not the maximum");
  if (max->start.value && !isFloor(max->start))
    return false;
  return isSame(max->term, result.at(formula.input)) ||
         miss("the maximum is of other elements than the input's");
}

bool Matcher::isDifference(const Element &element) {
  SmallVector<Element> operands = shift.operandsOf<arith::SubFOp>(element);
  if (operands.empty())
    return miss("no maximum is subtracted, so it overflows sooner");
  return isInput(operands[0]) && isMaximum(operands[1]);
}

bool Matcher::isExponential(const Element &element) {
  SmallVector<Element> exp = formula.work.operandsOf<math::ExpOp>(element);
  return !exp.empty() && isDifference(exp[0]);
}

//===----------------------------------------------------------------------===//
// The sum
//===----------------------------------------------------------------------===//

/// Whether the input is -inf wherever `condition` is false. Those terms are
/// then 0 already, or else the whole row is NaN.
bool Matcher::isMaskOfInput(const Element &condition) {
  auto masked = Tracer().operandsOf<arith::SelectOp>(result.at(formula.input));
  std::optional<APFloat> filler =
      masked.empty() ? std::nullopt : getFloat(masked[2]);
  return (filler && filler->isNegInfinity() && isSame(masked[0], condition)) ||
         miss("the sum leaves out terms that are not masked by -inf");
}

/// A sum holds exp(0), so adding this to it changes nothing.
static bool vanishesBesideOne(const APFloat &epsilon) {
  APFloat one(epsilon.getSemantics(), 1);
  return !epsilon.isNegative() && one + epsilon == one;
}

static constexpr StringLiteral kScaled =
    "the exponentials are multiplied by something; mask the input by -inf";

static bool isScaledExponential(const Element &element) {
  return llvm::any_of(
      Tracer().operandsOf<arith::MulFOp>(element), [](const Element &factor) {
        return !Tracer().operandsOf<math::ExpOp>(factor).empty();
      });
}

/// The sum may be taken in a wider type.
bool Matcher::isSum(Element element, bool mayBeChanged) {
  Tracer &work = formula.work;
  element = reach(work, element);
  if (auto inner = work.operandsOf<arith::TruncFOp, math::AbsFOp>(element);
      !inner.empty())
    return isSum(inner[0], mayBeChanged);
  if (auto both = work.operandsOf<arith::AddFOp>(element);
      moveToFront(both, isConstant)) {
    hasEpsilon |= !isZero(both[0]);
    return isSum(both[1], mayBeChanged) &&
           (vanishesBesideOne(*getFloat(both[0])) ||
            miss("a constant that changes it is added to "
                 "the sum"));
  }
  if (auto both = work.operandsOf<arith::MaximumFOp>(element);
      moveToFront(both, isConstant)) {
    APFloat least = *getFloat(both[0]);
    hasEpsilon |= !least.isNegative() && !least.isZero();
    return isSum(both[1], mayBeChanged) &&
           (least <= APFloat(least.getSemantics(), 1) ||
            miss("the sum is raised to more than 1"));
  }
  if (auto choices =
          work.operandsOf<arith::MaxNumFOp, arith::SelectOp>(element);
      !choices.empty())
    return mayBeChanged &&
           llvm::any_of(choices,
                        [&](const Element &choice) {
                          return isSum(choice, /*mayBeChanged=*/false);
                        }) &&
           miss("the sum may be replaced, which changes the special values");

  std::optional<Total> sum = enterTotal(work, element);
  if (!sum || sum->kind != CombinerKind::Add)
    return false;
  Element term = work.skip<arith::ExtFOp>(sum->term);
  SmallVector<Element> masked = work.operandsOf<arith::SelectOp>(term);
  if (!masked.empty() && isZero(masked[2]))
    term = work.skip<arith::ExtFOp>(masked[1]);
  bool isScaled = isScaledExponential(term);
  if (!isScaled && work.operandsOf<math::ExpOp>(term).empty())
    return false;
  comesClose = true;
  return (!isScaled || miss(kScaled)) &&
         (isZero(sum->start) || miss("the sum does not start from 0")) &&
         isExponential(term) && (masked.empty() || isMaskOfInput(masked[0]));
}

//===----------------------------------------------------------------------===//
// The result
//===----------------------------------------------------------------------===//

bool Matcher::isQuotient(const Element &element) {
  Tracer &work = formula.work;
  auto isExp = [&](const Element &factor) {
    return !work.operandsOf<math::ExpOp>(factor).empty();
  };
  if (auto quotient = work.operandsOf<arith::DivFOp>(element);
      !quotient.empty())
    return (isExp(quotient[0]) || isScaledExponential(quotient[0])) &&
           isSum(quotient[1]) && (isExp(quotient[0]) || miss(kScaled)) &&
           isExponential(quotient[0]);

  SmallVector<Element> factors = work.operandsOf<arith::MulFOp>(element);
  if (!moveToFront(factors, isExp))
    return false;
  auto reciprocal = work.operandsOf<arith::DivFOp>(reach(work, factors[1]));
  std::optional<APFloat> one =
      reciprocal.empty() ? std::nullopt : getFloat(reciprocal[0]);
  return one && one->isExactlyValue(1) && isSum(reciprocal[1]) &&
         isExponential(factors[0]);
}

bool Matcher::isLogOfSum(const Element &element) {
  auto log = formula.work.operandsOf<math::LogOp>(reach(formula.work, element));
  return !log.empty() && isSum(log[0]);
}

/// (x - max) - log(sum), or x - (log(sum) + max).
bool Matcher::isLogarithm(const Element &element) {
  Tracer &work = formula.work;
  SmallVector<Element> operands = work.operandsOf<arith::SubFOp>(element);
  if (operands.empty())
    return false;
  formula.log = true;
  auto terms = work.operandsOf<arith::AddFOp>(reach(work, operands[1]));
  if (terms.empty())
    return isLogOfSum(operands[1]) && isDifference(operands[0]);
  auto isLog = [](const Element &term) {
    return !Tracer().operandsOf<math::LogOp>(term).empty();
  };
  return moveToFront(terms, isLog) && isLogOfSum(terms[0]) &&
         isMaximum(terms[1]) && isInput(operands[0]);
}

static bool areNeighbours(ArrayRef<AffineExpr> axes, ArrayRef<int64_t> shape) {
  unsigned first = cast<AffineDimExpr>(axes.front()).getPosition();
  unsigned last = cast<AffineDimExpr>(axes.back()).getPosition();
  ArrayRef<int64_t> sizes = shape.slice(first, last - first + 1);
  return sizes.size() - llvm::count(sizes, 1) <= axes.size();
}

std::optional<SoftmaxFormula> Matcher::match() {
  // An op that only moves a softmax is left to the op that computes it.
  std::optional<Element> yielded = stepBack(result);
  if (!yielded || !yielded->value.getDefiningOp())
    return std::nullopt;
  formula.work.add(result.value.getDefiningOp());
  bool matches = isQuotient(*yielded) || isLogarithm(*yielded);
  if (!comesClose)
    return std::nullopt;
  assert((matches || !formula.obstacle.empty()) && "a near miss has a cause");
  if (!matches)
    return formula;

  // A row of -inf then sums to the epsilon alone.
  formula.zeroIfMasked = hasFiniteFloor && hasEpsilon;
  ArrayRef<int64_t> shape = getShape(result.value);
  if (const int64_t *unit = llvm::find(shape, 1);
      formula.axes.empty() && unit != shape.end())
    formula.axes = {
        getAffineDimExpr(unit - shape.begin(), result.value.getContext())};
  if (formula.axes.empty())
    miss("the sum does not run along a dimension of the result");
  else if (!areNeighbours(formula.axes, shape))
    miss("it runs along dimensions that are not neighbours");
  return formula;
}

std::optional<SoftmaxFormula> SoftmaxFormula::match(linalg::LinalgOp op) {
  return Matcher(op->getResult(0)).match();
}
