//===- LookupBody.cpp - Where the values of a body come from --------------===//

#include "LookupBody.h"

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Dialect/Tk/IR/EmitCheck.h"
#include "Elements.h"
#include "Rewrites.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::upstream;

static unsigned getBits(Value integer) {
  Type type = integer.getType();
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

Value upstream::stripWidening(Value integer) {
  Operation *op = integer.getDefiningOp();
  if (!isa_and_present<arith::ExtSIOp, arith::IndexCastOp>(op))
    return integer;
  unsigned bits = getBits(op->getOperand(0));
  return bits > 1 && bits <= getBits(integer) ? stripWidening(op->getOperand(0))
                                              : integer;
}

std::pair<Value, Value> upstream::matchWrap(Value integer) {
  auto select = stripWidening(integer).getDefiningOp<arith::SelectOp>();
  if (!select)
    return {};
  Value given = stripWidening(select.getFalseValue());
  auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
  auto sum = select.getTrueValue().getDefiningOp<arith::AddIOp>();
  if (!test || !sum || test.getPredicate() != arith::CmpIPredicate::slt ||
      stripWidening(test.getLhs()) != given ||
      !matchPattern(test.getRhs(), m_Zero()))
    return {};
  Value term = stripWidening(sum.getLhs()), size = stripWidening(sum.getRhs());
  if (size == given)
    std::swap(term, size);
  return term == given ? std::pair(given, size) : std::pair<Value, Value>();
}

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

/// The coordinate that `element` is equal to, if its tensor is an iota.
static AffineExpr matchIota(Element element) {
  while (std::optional<Element> source = stepBack(element))
    element = *source;
  if (element.owner) {
    auto index = stripWidening(element.value).getDefiningOp<linalg::IndexOp>();
    return index && index->getParentOp() == element.owner
               ? element.position[index.getDim()]
               : nullptr;
  }
  DenseIntElementsAttr numbers;
  if (element.position.size() != 1 ||
      !matchPattern(element.value, m_Constant(&numbers)))
    return nullptr;
  for (auto [i, number] : llvm::enumerate(numbers.getValues<APInt>()))
    if (number.getSExtValue() != static_cast<int64_t>(i))
      return nullptr;
  return element.position.front();
}

/// The earliest tensor that `element` is broadcast from, or else its own.
static Element undoBroadcasts(const Element &element) {
  auto countLoops = [](const Element &at) {
    return llvm::count_if(at.position, llvm::IsaPred<AffineDimExpr>);
  };
  // Nothing would check a size that no loop has.
  auto hasKnownSizes = [](const Element &at) {
    return llvm::all_of_zip(at.position, getShape(at.value),
                            [](AffineExpr index, int64_t size) {
                              return isa<AffineDimExpr>(index) || size > 0;
                            });
  };
  Element best = element;
  for (auto at = stepBack(element); at; at = stepBack(*at))
    if (!at->owner && isDenseTensor(at->value.getType()) &&
        countLoops(*at) < countLoops(best) && hasKnownSizes(*at))
      best = *at;
  return best;
}

void LookupBody::addInput(OpOperand &input) {
  BlockArgument argument = op.getMatchingBlockArgument(&input);
  AffineMap map = op.getMatchingIndexingMap(&input);
  reads[argument] = {input.get(), map};
  if (op.isScalar(&input) || !isIndex(argument.getType()))
    return;
  Element element = {input.get(), Position(map.getResults()), nullptr};
  if (auto loop = dyn_cast_if_present<AffineDimExpr>(matchIota(element))) {
    reads.erase(argument);
    positions[argument] = loop.getPosition();
    return;
  }
  Element source = undoBroadcasts(element);
  if (source.value == input.get())
    return;
  reads[argument] = {
      source.value,
      AffineMap::get(op.getNumLoops(), 0, source.position, op.getContext())};
  checkSizes(reads[argument], input.getOperandNumber());
}

void LookupBody::checkSizes(Read read, unsigned operand) const {
  for (auto [dim, index] : llvm::enumerate(read.map.getResults())) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    if (!loop || Size::of(read.tensor, dim) == getLoopSize(loop.getPosition()))
      continue;
    Val size = e.shapeOf(read.tensor)[dim];
    Val expected = e.materialize(buildSize(loop));
    emitCheck(size == expected,
              op->getName().getStringRef() + ": operand " + Twine(operand) +
                  " has size {} in dimension " + Twine(dim) +
                  ", but expected {}",
              {size, expected});
  }
}

LookupBody::LookupBody(Emitter &e, linalg::LinalgOp op)
    : e(e), op(op), loopSizes(op.getNumLoops()) {
  auto isDynamic = [](Dimension size) {
    return ShapedType::isDynamic(getShape(size.tensor)[size.dim]);
  };
  for (OpOperand &operand : op->getOpOperands())
    for (auto [dim, index] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(index)) {
        Dimension &size = loopSizes[loop.getPosition()],
                  own = {operand.get(), dim};
        if (!size.tensor || (isDynamic(size) && !isDynamic(own)))
          size = own;
      }

  for (OpOperand &operand : op->getOpOperands()) {
    checkSizes({operand.get(), op.getMatchingIndexingMap(&operand)},
               operand.getOperandNumber());
    if (op.isDpsInput(&operand))
      addInput(operand);
  }
  for (linalg::IndexOp index : op.getBlock()->getOps<linalg::IndexOp>())
    positions[index] = index.getDim();
}

//===----------------------------------------------------------------------===//
// Questions
//===----------------------------------------------------------------------===//

OpFoldResult LookupBody::buildSize(AffineExpr index) const {
  auto loop = dyn_cast<AffineDimExpr>(index);
  if (!loop)
    return e.getIndexAttr(1);
  auto [tensor, dim] = loopSizes[loop.getPosition()];
  return tensor::getMixedSize(e, e.getLoc(), tensor, dim);
}

std::optional<unsigned> LookupBody::findLoop(Value integer) const {
  // No position is negative.
  Value given = matchWrap(integer).first;
  auto found = positions.find(given ? given : stripWidening(integer));
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

std::optional<LookupBody::Read> LookupBody::findRead(Value value) const {
  auto found = reads.find(value);
  return found == reads.end() ? std::nullopt : std::optional(found->second);
}

SetVector<Value> LookupBody::findSources(ValueRange values) const {
  SetVector<Value> sources(values.begin(), values.end());
  for (Operation &inner : llvm::reverse(*op.getBlock()))
    if (llvm::any_of(inner.getResults(), [&](Value result) {
          return sources.contains(result) && !reads.contains(result);
        }))
      sources.insert_range(inner.getOperands());
  return sources;
}

llvm::SmallBitVector LookupBody::findLoops(ValueRange values) const {
  llvm::SmallBitVector loops(op.getNumLoops());
  for (Value source : findSources(values)) {
    if (positions.contains(source))
      loops.set(positions.lookup(source));
    else if (std::optional<Read> read = findRead(source))
      loops |= ~getUnusedDimsBitVector(read->map);
  }
  return loops;
}

//===----------------------------------------------------------------------===//
// New ops
//===----------------------------------------------------------------------===//

ValueRange LookupBody::build(ValueRange yielded, ArrayRef<AffineExpr> space,
                             ArrayRef<Read> outputs,
                             ArrayRef<utils::IteratorType> iterators) const {
  SmallVector<AffineExpr> loops(op.getNumLoops(), e.getAffineConstantExpr(0));
  for (auto [dim, index] : llvm::enumerate(space))
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      loops[loop.getPosition()] = e.getAffineDimExpr(dim);

  SetVector<Value> sources = findSources(yielded);
  SmallVector<Value> elements, inputs, inits;
  SmallVector<AffineMap> maps;
  auto addInput = [&](Value element, Read read) {
    elements.push_back(element);
    inputs.push_back(read.tensor);
    maps.push_back(read.map.replaceDimsAndSymbols(loops, {}, space.size(), 0));
  };
  for (Value source : llvm::reverse(sources))
    if (std::optional<Read> read = findRead(source))
      addInput(source, *read);
  // A loop of a reduction needs an input to give it a size.
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input);
    if (llvm::any_of(llvm::seq(iterators.size()), [&](size_t dim) {
          return iterators[dim] == utils::IteratorType::reduction &&
                 map.isFunctionOfDim(dim) &&
                 llvm::none_of(maps, [&](AffineMap other) {
                   return other.isFunctionOfDim(dim);
                 });
        }))
      addInput(Value(), {input->get(), map});
  }
  for (const Read &output : outputs) {
    inits.push_back(output.tensor);
    maps.push_back(output.map);
  }

  auto buildBody = [&](OpBuilder &builder, Location loc, ValueRange arguments) {
    Emitter e(loc, builder);
    IRMapping copies;
    for (auto [element, argument] : llvm::zip_first(elements, arguments))
      if (element)
        copies.map(element, argument);
    copies.map(op.getRegionOutputArgs(), arguments.drop_front(inputs.size()));
    for (Value source : sources)
      if (positions.contains(source)) {
        auto dim = cast<AffineDimExpr>(loops[positions.lookup(source)]);
        Val position = e.wrap(linalg::IndexOp::create(e, dim.getPosition()));
        copies.map(source, position.to(source.getType()).getValue());
      }
    for (Operation &inner : op.getBlock()->without_terminator())
      if (llvm::any_of(inner.getResults(), [&](Value result) {
            return sources.contains(result) && !copies.contains(result);
          }))
        e.clone(inner, copies);
    SmallVector<Value> results;
    for (auto [value, init] : llvm::zip_equal(yielded, inits)) {
      Val result = e.wrap(copies.lookupOrDefault(value));
      Type type = getElementTypeOrSelf(init);
      results.push_back(result.getType() == type ? result : result.to(type));
    }
    linalg::YieldOp::create(e, results);
  };
  return linalg::GenericOp::create(e, TypeRange(ValueRange(inits)), inputs,
                                   inits, maps, iterators, buildBody)
      .getResults();
}

Value LookupBody::buildTensor(Value value, Type type,
                              ArrayRef<AffineExpr> space) const {
  std::optional<Read> read = findRead(value);
  if (read && value.getType() == type && read->map.getResults() == space &&
      isDenseTensor(read->tensor.getType()) &&
      llvm::all_of_zip(space, getShape(read->tensor),
                       [](AffineExpr index, int64_t size) {
                         return isa<AffineDimExpr>(index) || size == 1;
                       }))
    return read->tensor;
  auto sizes = llvm::map_to_vector(
      space, [&](AffineExpr index) { return buildSize(index); });
  Read output = {tensor::EmptyOp::create(e, sizes, type),
                 e.getMultiDimIdentityMap(space.size())};
  SmallVector<utils::IteratorType> iterators(space.size(),
                                             utils::IteratorType::parallel);
  return build(value, space, output, iterators).front();
}

ValueRange LookupBody::buildRest() const {
  SmallVector<Read> outputs;
  for (OpOperand &init : op.getDpsInitsMutable())
    outputs.push_back({init.get(), op.getMatchingIndexingMap(&init)});
  return build(op.getBlock()->getTerminator()->getOperands(),
               e.getMultiDimIdentityMap(op.getNumLoops()).getResults(), outputs,
               op.getIteratorTypesArray());
}
