//===- Elements.cpp - Following one element through a program -------------===//

#include "Elements.h"

#include "Analysis/TensorUses.h"
#include "Rewrites.h"
#include "Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::upstream;

Element Element::anyOf(Value tensor) {
  Builder builder(tensor.getContext());
  Position position;
  for (auto [dim, size] : llvm::enumerate(getShape(tensor)))
    position.push_back(size == 1 ? builder.getAffineConstantExpr(0)
                                 : builder.getAffineDimExpr(dim));
  return {tensor, position, nullptr};
}

//===----------------------------------------------------------------------===//
// Moves
//===----------------------------------------------------------------------===//

/// The scalar that `op` yields for `element` of a result.
static std::optional<Element> enter(linalg::LinalgOp op, const Element &element,
                                    ArrayRef<AffineExpr> axes) {
  if (!isMemoryEffectFree(op))
    return std::nullopt;
  auto result = cast<OpResult>(element.value);
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  Position loops(op.getNumLoops());
  for (auto [index, coordinate, size] :
       llvm::zip_equal(op.getIndexingMapMatchingResult(result).getResults(),
                       element.position, getShape(result))) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    if (loop && !loops[loop.getPosition()])
      loops[loop.getPosition()] = coordinate;
    else if (size != 1)
      return std::nullopt;
  }
  for (auto [loop, iterator, size] :
       llvm::zip_equal(loops, iterators, op.getStaticLoopRanges())) {
    if (loop)
      continue;
    if (size == 1)
      loop = getAffineConstantExpr(0, op.getContext());
    else if (iterator == utils::IteratorType::reduction && !axes.empty())
      loop = axes.consume_front();
    else
      return std::nullopt;
  }
  if (!axes.empty())
    return std::nullopt;
  Operation *yield = op.getBlock()->getTerminator();
  return Element{unwrap(yield->getOperand(result.getResultNumber())), loops,
                 op};
}

/// The element of an operand that `argument`, in a linalg body, stands for.
static std::optional<Element> leave(const Element &argument) {
  linalg::LinalgOp op = argument.owner;
  OpOperand *operand =
      op.getMatchingOpOperand(cast<BlockArgument>(argument.value));
  Element element = {operand->get(), {}, nullptr};
  for (AffineExpr index : op.getMatchingIndexingMap(operand).getResults()) {
    if (!isa<AffineDimExpr, AffineConstantExpr>(index))
      return std::nullopt;
    element.position.push_back(index.replaceDims(argument.position));
  }
  return element;
}

/// Goes back through a reshape that only adds or drops dimensions of size 1.
template <typename Op>
static std::optional<Element> undoReshape(Op op, const Element &element) {
  constexpr bool kExpands = std::is_same_v<Op, tensor::ExpandShapeOp>;
  ArrayRef<int64_t> expanded =
      getShape(kExpands ? op.getResult() : op.getSrc());
  Position position(op.getSrcType().getRank(),
                    getAffineConstantExpr(0, op.getContext()));
  for (auto [collapsed, group] :
       llvm::enumerate(op.getReassociationIndices())) {
    auto kept = llvm::filter_to_vector(
        group, [&](int64_t dim) { return expanded[dim] != 1; });
    if (kept.size() > 1)
      return std::nullopt;
    for (int64_t dim : kept)
      position[kExpands ? collapsed : dim] =
          element.position[kExpands ? dim : collapsed];
  }
  return Element{op.getSrc(), position, nullptr};
}

static bool isInBody(Element element) {
  return element.owner &&
         element.value.getParentBlock() == element.owner.getBlock();
}

std::optional<Element> upstream::stepBack(const Element &element) {
  if (auto argument = dyn_cast<BlockArgument>(element.value)) {
    linalg::LinalgOp owner = element.owner;
    // In a reduction, an output changes from step to step.
    if (!isInBody(element) ||
        (owner.getNumReductionLoops() != 0 &&
         argument.getArgNumber() >= owner.getNumDpsInputs()))
      return std::nullopt;
    return leave(element);
  }
  if (Value scalar = unwrap(element.value); scalar != element.value)
    return element.at(scalar);
  Operation *op = element.value.getDefiningOp();
  if (auto extract = dyn_cast<tensor::ExtractOp>(op);
      extract && extract.getIndices().empty() &&
      !isInBody(element.at(extract.getTensor())))
    return Element{extract.getTensor(), {}, nullptr};
  if (element.owner)
    return std::nullopt;
  if (auto linalg = dyn_cast<linalg::LinalgOp>(op);
      linalg && linalg.getNumReductionLoops() == 0)
    return enter(linalg, element, /*axes=*/{});
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    return undoReshape(expand, element);
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
    return undoReshape(collapse, element);
  if (isa<tensor::SplatOp>(op) ||
      (isa<tensor::FromElementsOp>(op) && element.position.empty()))
    return Element{op->getOperand(0), {}, nullptr};
  if (auto cast = dyn_cast<tensor::CastOp>(op);
      cast && isDenseTensor(cast.getSource().getType()))
    return element.at(cast.getSource());
  return std::nullopt;
}

std::optional<Element> upstream::findTensor(const Element &element,
                                            size_t rank) {
  std::optional<Element> place = element;
  while (place && (!isDenseTensor(place->value.getType()) ||
                   place->position.size() != rank ||
                   place->value.getDefiningOp<tensor::CastOp>()))
    place = stepBack(*place);
  return place;
}

std::optional<Reduction> Reduction::enter(const Element &reduced,
                                          ArrayRef<AffineExpr> axes) {
  auto op = reduced.value.getDefiningOp<linalg::LinalgOp>();
  std::optional<Element> yielded =
      op && !reduced.owner ? ::enter(op, reduced, axes) : std::nullopt;
  Operation *combiner = yielded ? yielded->value.getDefiningOp() : nullptr;
  if (!combiner || combiner->getNumOperands() != 2)
    return std::nullopt;
  Value running =
      op.getRegionOutputArgs()[cast<OpResult>(reduced.value).getResultNumber()];
  Value term = unwrap(combiner->getOperand(0)),
        other = unwrap(combiner->getOperand(1));
  if (term == running)
    std::swap(term, other);
  std::optional<Element> start = leave(yielded->at(running));
  if (other != running || !start)
    return std::nullopt;
  return Reduction{combiner, *start, yielded->at(term)};
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

static bool isSamePlace(const Element &a, const Element &b) {
  if (a.value != b.value)
    return false;
  if (!isa<TensorType>(a.value.getType()))
    return !isInBody(a) || a.position == b.position;
  for (auto [size, i, j] :
       llvm::zip_equal(getShape(a.value), a.position, b.position))
    if (size != 1 && i != j)
      return false;
  return true;
}

static SmallVector<Element> getPlaces(const Element &element) {
  SmallVector<Element> places = {element};
  while (std::optional<Element> source = stepBack(places.back()))
    places.push_back(*source);
  return places;
}

/// Compares at most `depth` levels of arithmetic, as the time doubles with
/// each.
static bool isSameWithin(const Element &a, const Element &b, unsigned depth) {
  SmallVector<Element> left = getPlaces(a), right = getPlaces(b);
  for (const Element &place : left)
    if (llvm::any_of(right,
                     [&](auto &other) { return isSamePlace(place, other); }))
      return true;
  if (auto x = getFloat(a), y = getFloat(b); x && y)
    return x->bitwiseIsEqual(*y);
  if (auto x = getInteger(a), y = getInteger(b); x && y)
    return x->getBitWidth() == y->getBitWidth() && *x == *y;

  const Element &x = left.back(), &y = right.back();
  Operation *first = x.value.getDefiningOp(), *second = y.value.getDefiningOp();
  if (depth == 0 || !x.owner || !y.owner || !first || !second ||
      first->getName() != second->getName())
    return false;
  if (auto index = dyn_cast<linalg::IndexOp>(first))
    return isInBody(x) && isInBody(y) &&
           x.position[index.getDim()] ==
               y.position[cast<linalg::IndexOp>(second).getDim()];
  return first->hasTrait<OpTrait::Elementwise>() &&
         first->getNumResults() == 1 &&
         x.value.getType() == y.value.getType() &&
         first->getAttrDictionary() == second->getAttrDictionary() &&
         llvm::equal(first->getOperands(), second->getOperands(),
                     [&](Value p, Value q) {
                       return isSameWithin(x.at(p), y.at(q), depth - 1);
                     });
}

bool upstream::isSame(const Element &a, const Element &b) {
  constexpr unsigned kMaxDepth = 6;
  return isSameWithin(a, b, kMaxDepth);
}

std::optional<APInt> upstream::getInteger(const Element &element) {
  APInt value;
  if (matchPattern(Tracer().trace(element).value, m_ConstantInt(&value)))
    return value;
  return std::nullopt;
}

std::optional<APFloat> upstream::getFloat(const Element &element) {
  Tracer tracer;
  Element scalar = tracer.trace(element);
  APFloat value(0.0);
  if (matchPattern(scalar.value, m_ConstantFloat(&value)))
    return value;
  auto type = dyn_cast<FloatType>(scalar.value.getType());
  if (!type)
    return std::nullopt;

  constexpr auto kRounding = APFloat::rmNearestTiesToEven;
  if (auto from = tracer.operandsOf<arith::SIToFPOp>(scalar); !from.empty())
    if (std::optional<APInt> integer = getInteger(from[0])) {
      value = APFloat(type.getFloatSemantics());
      value.convertFromAPInt(*integer, /*IsSigned=*/true, kRounding);
      return value;
    }
  auto from = tracer.operandsOf<arith::ExtFOp, arith::TruncFOp>(scalar);
  std::optional<APFloat> converted =
      from.empty() ? std::nullopt : getFloat(from[0]);
  if (bool losesInfo = false; converted)
    converted->convert(type.getFloatSemantics(), kRounding, &losesInfo);
  return converted;
}

//===----------------------------------------------------------------------===//
// Tracer
//===----------------------------------------------------------------------===//

Element Tracer::trace(Element element, Value stop) {
  while (element.value != stop) {
    std::optional<Element> source = stepBack(element);
    if (!source)
      break;
    if (!element.owner)
      add(element.value.getDefiningOp());
    element = *source;
  }
  return element;
}

Operation *Tracer::findOtherUser(Operation *last, const OpSet &known) const {
  for (Operation *step : steps) {
    if (step == last)
      continue;
    for (OpOperand &use : step->getUses())
      if (Operation *user = use.getOwner();
          user != last && !steps.contains(user) && !known.contains(user) &&
          needsElements(use) && !isOpTriviallyDead(user))
        return user;
  }
  return nullptr;
}
