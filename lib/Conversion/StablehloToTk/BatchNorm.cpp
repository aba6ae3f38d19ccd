//===- BatchNorm.cpp - The three batch_norm ops as linalg -----------------===//
//
// The first operand has a dimension of features. The next ones, and all results
// but the first, have a number for each feature.
//
//===----------------------------------------------------------------------===//

#include "Accumulator.h"
#include "Scalars.h"
#include "Tensors.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

namespace {
/// Formulas get an element of each tensor, in the accumulator's type.
class Batch {
public:
  using Formula = function_ref<Val(const Vals &elements)>;

  /// Nothing if `op` is refused.
  static std::optional<Batch> read(Import &op, unsigned numVectors);

  /// A tensor like the first operand.
  Val map(ArrayRef<Val> tensors, Formula formula) const;
  /// A sum for each feature, which is not rounded yet.
  Val sum(ArrayRef<Val> tensors, Formula formula) const;
  Val round(Val sums) const { return convertElements(sums, type); }
  /// Each feature has this many elements.
  Val getCount() const { return count; }
  Val getDeviation(Val variance) const {
    return e->emit<math::SqrtOp>((variance + epsilon).getValue());
  }

private:
  SmallVector<Walk> walkAll(ArrayRef<Val> tensors) const;
  Val evaluate(Formula formula, const Vals &elements) const;

  Emitter *e = nullptr;
  Vals shape;
  Val count;
  Type type;
  int64_t featureDim = 0;
  double epsilon = 0;
};
} // namespace

std::optional<Batch> Batch::read(Import &op, unsigned numVectors) {
  Batch batch;
  Emitter &e = op.e;
  batch.e = &e;
  batch.shape = e.shapeOf(op.getOperand(0));
  batch.type = elementTypeOf(op.getOperand(0));
  batch.featureDim = op.readInteger("feature_index");
  auto epsilon =
      dyn_cast_if_present<FloatAttr>(findAttribute(op.get(), "epsilon"));
  op.expect(epsilon != nullptr, "needs a float as 'epsilon'");
  op.expect(isa<FloatType>(batch.type), "needs floats");
  if (!op.expectDimensions(batch.featureDim, llvm::size(batch.shape),
                           "feature_index"))
    return std::nullopt;
  for (unsigned i : llvm::seq(1U, op->getNumOperands()))
    op.expectShape(op.getOperand(i),
                   i <= numVectors ? Vals{batch.shape[batch.featureDim]}
                                   : batch.shape,
                   "operand " + Twine(i));
  Vals others = batch.shape;
  others.erase(others.begin() + batch.featureDim);
  batch.count = e.product(others).to(getAccumulatorType(batch.type));
  batch.epsilon = epsilon.getValueAsDouble();
  return op.isRefused() ? std::nullopt : std::optional(batch);
}

SmallVector<Walk> Batch::walkAll(ArrayRef<Val> tensors) const {
  return llvm::map_to_vector(tensors, [&](Val tensor) {
    return rankOf(tensor) == 1 ? walk(tensor, featureDim) : walk(tensor);
  });
}

Val Batch::evaluate(Formula formula, const Vals &elements) const {
  return formula(llvm::map_to_vector<4>(
      elements, [&](Val x) { return convert(x, getAccumulatorType(type)); }));
}

Val Batch::map(ArrayRef<Val> tensors, Formula formula) const {
  return generate(*e, shape, type, walkAll(tensors),
                  [&](const Vals &elements) -> Vals {
                    return {convert(evaluate(formula, elements), type)};
                  })[0];
}

Val Batch::sum(ArrayRef<Val> tensors, Formula formula) const {
  Val zeros =
      createFilled(shape[featureDim], e->constant(getAccumulatorType(type), 0));
  return buildGeneric(*e, shape.size(), walkAll(tensors), walkAll(zeros),
                      [&](const Vals &elements) -> Vals {
                        return {elements.back() + evaluate(formula, elements)};
                      })[0];
}

static Val normalize(Import &op, const Batch &batch, Val mean, Val variance) {
  return batch.map(
      concat({op.getOperands(0, 3), mean, variance}),
      [&](const Vals &elements) {
        Val x = elements[0], scale = elements[1];
        Val offset = elements[2], center = elements[3];
        return (x - center) / batch.getDeviation(elements[4]) * scale + offset;
      });
}

void hlo::convertBatchNormInference(Import &op) {
  if (!op.expectTensors(5, 1))
    return;
  if (std::optional<Batch> batch = Batch::read(op, /*numVectors=*/4))
    op.replace(normalize(op, *batch, op.getOperand(3), op.getOperand(4)));
}

void hlo::convertBatchNormTraining(Import &op) {
  if (!op.expectTensors(3, 3))
    return;
  std::optional<Batch> batch = Batch::read(op, /*numVectors=*/2);
  if (!batch)
    return;
  Val x = op.getOperand(0);
  Val mean = batch->sum(
      x, [&](const Vals &elements) { return elements[0] / batch->getCount(); });
  Val variance = batch->sum({x, mean}, [&](const Vals &elements) {
    Val centered = elements[0] - elements[1];
    return centered * centered / batch->getCount();
  });
  op.replace({normalize(op, *batch, mean, variance), batch->round(mean),
              batch->round(variance)});
}

void hlo::convertBatchNormGrad(Import &op) {
  if (!op.expectTensors(5, 3))
    return;
  std::optional<Batch> batch = Batch::read(op, /*numVectors=*/3);
  if (!batch)
    return;
  enum : uint8_t { X, Scale, Mean, Variance, Grad, ScaleGrad, OffsetGrad };
  auto standardize = [&](const Vals &at) {
    return (at[X] - at[Mean]) / batch->getDeviation(at[Variance]);
  };
  Vals operands = op.getOperands(0, 5);
  Val scaleGrad = batch->sum(
      operands, [&](const Vals &at) { return at[Grad] * standardize(at); });
  Val offsetGrad =
      batch->sum(operands, [&](const Vals &at) { return at[Grad]; });
  Val grad = batch->map(
      concat({operands, scaleGrad, offsetGrad}), [&](const Vals &at) {
        Val shared = at[OffsetGrad] + standardize(at) * at[ScaleGrad];
        return (at[Grad] - shared / batch->getCount()) * at[Scale] /
               batch->getDeviation(at[Variance]);
      });
  op.replace({grad, batch->round(scaleGrad), batch->round(offsetGrad)});
}
