//===- Reductions.cpp - Sums that the legaliser gets wrong ----------------===//
//
// It accumulates in the result's type, so that 1024 bf16 ones sum to 256. It
// extends unsigned factors by their sign, and adds booleans modulo 2. It leaves
// reductions of nothing.
//
//===----------------------------------------------------------------------===//

#include "Accumulator.h"
#include "Scalars.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

void hlo::convertReduce(Import &op) {
  unsigned count = std::max(op->getNumResults(), 1U);
  if (!op.expectTensors(2 * count, count, /*numRegions=*/1))
    return;
  Emitter &e = op.e;
  Vals inputs = op.getOperands(0, count);
  Integers reduced = op.readIntegers("dimensions");
  op.expectDimensions(reduced, rankOf(inputs[0]), "dimensions");
  std::optional<Body> body = Body::readCombiner(op, op->getRegion(0), count);
  if (!body || !expectReductionOperands(op, count) ||
      (body->suitsLegaliser(inputs[0]) && !isEmpty(inputs[0]) &&
       !reduced.empty()))
    return;

  Integers kept;
  Vals shape = e.shapeOf(inputs[0]), keptShape, inits;
  for (int64_t dim : llvm::seq(rankOf(inputs[0])))
    if (!llvm::is_contained(reduced, dim)) {
      kept.push_back(dim);
      keptShape.push_back(shape[dim]);
    }
  for (Val init : op.getOperands(count, count))
    inits.push_back(readElement(e, init));
  Accumulator accumulator(*body);
  SmallVector<Walk> terms, states;
  for (auto [input, init] : llvm::zip_equal(inputs, accumulator.start(inits))) {
    terms.push_back(walk(input));
    states.push_back(walk(createFilled(keptShape, init), kept));
  }
  Vals results =
      buildGeneric(e, shape.size(), terms, states, [&](ArrayRef<Val> elements) {
        return accumulator.absorb(elements.drop_front(count),
                                  elements.take_front(count));
      });
  for (auto [result, type] : llvm::zip_equal(results, body->getTypes()))
    result = convertElements(result, type);
  op.replace(results);
}

/// Whether the legaliser's sum of products of the two operands is right.
static bool accumulatesWell(Import &op) {
  Type type = op.getResultType().getElementType();
  return getAccumulatorType(type) == type && !type.isInteger(1) &&
         llvm::all_of(op->getOperands(), [&](Value factor) {
           return elementTypeOf(factor) == type ||
                  (isa<FloatType>(elementTypeOf(factor)) &&
                   isa<FloatType>(type));
         });
}

void hlo::convertDot(Import &op) {
  if (!op.expectTensors(2, 1))
    return;
  Emitter &e = op.e;
  SmallVector<Integers> fields = op.readFields(
      "dot_dimension_numbers", "dot",
      {"lhs_batching_dimensions", "rhs_batching_dimensions",
       "lhs_contracting_dimensions", "rhs_contracting_dimensions"});
  ArrayRef<Integers> batch = ArrayRef(fields).take_front(2);
  ArrayRef<Integers> contracted = ArrayRef(fields).take_back(2);
  Vals factors = op.getOperands(0, 2);
  op.expect(batch[0].size() == batch[1].size() &&
                contracted[0].size() == contracted[1].size(),
            "needs as many batching and contracting dimensions on both sides");
  for (size_t side : {0, 1})
    op.expectDimensions(llvm::to_vector(llvm::concat<const int64_t>(
                            batch[side], contracted[side])),
                        rankOf(factors[side]),
                        "its batching and contracting dimensions");
  // Without a sum it is elementwise, and can fuse.
  bool sums = !contracted[0].empty();
  if (op.isRefused() ||
      (sums && accumulatesWell(op) && llvm::none_of(factors, isEmpty)))
    return;

  // The loops are the batch, the free dimensions of each side, and the sum.
  Vals shapes[] = {e.shapeOf(factors[0]), e.shapeOf(factors[1])}, shape;
  Integers loops[] = {Integers(shapes[0].size(), -1),
                      Integers(shapes[1].size(), -1)};
  auto addSharedLoops = [&](ArrayRef<Integers> dims) {
    for (auto [left, right] : llvm::zip_equal(dims[0], dims[1])) {
      op.expect(shapes[0][left] == shapes[1][right],
                "pairs a dimension of size {} with one of size {}",
                {shapes[0][left], shapes[1][right]});
      loops[0][left] = loops[1][right] = llvm::size(shape);
      shape.push_back(shapes[0][left]);
    }
  };
  addSharedLoops(batch);
  for (size_t side : {0, 1})
    for (int64_t dim : llvm::seq(rankOf(factors[side])))
      if (loops[side][dim] < 0 && !llvm::is_contained(contracted[side], dim)) {
        loops[side][dim] = llvm::size(shape);
        shape.push_back(shapes[side][dim]);
      }
  Vals resultShape = shape;
  addSharedLoops(contracted);
  if (op.isRefused())
    return;

  Type type = op.getResultType().getElementType();
  Type wide = getAccumulatorType(type);
  Walk inputs[] = {walk(factors[0], loops[0]), walk(factors[1], loops[1])};
  auto multiply = [&](const Vals &elements) {
    Val left = convert(elements[0], wide), right = convert(elements[1], wide);
    return compute("multiply", {left, right});
  };
  if (!sums)
    return op.replace(
        generate(e, shape, type, inputs, [&](const Vals &elements) -> Vals {
          return {convert(multiply(elements), type)};
        }));
  Val zeros = createFilled(resultShape, buildNumber(e, 0, wide));
  Val sum = buildGeneric(
      e, shape.size(), inputs, walk(zeros), [&](const Vals &elements) -> Vals {
        return {compute("add", {elements[2], multiply(elements)})};
      })[0];
  op.replace(convertElements(sum, type));
}

/// The op stays for the legaliser, in a type in which that is right.
void hlo::convertConvolution(Import &op) {
  if (!op.expectTensors(2, 1) || accumulatesWell(op))
    return;
  Emitter &e = op.e;
  Type type = op.getResultType().getElementType();
  Type wide = type.isInteger(1) ? e.getI64Type() : getAccumulatorType(type);
  SmallVector<Value> factors;
  for (Val factor : op.getOperands(0, 2))
    factors.push_back(convertElements(factor, wide));
  Operation *widened = e.clone(*op.get());
  widened->setOperands(factors);
  widened->getResult(0).setType(op.getResultType().clone(wide));
  op.replace(convertElements(e.wrap(widened->getResult(0)), type));
}
