//===- Softmax.cpp - The definition of tk.softmax -------------------------===//

#include "Definitions.h"
#include "SoftmaxSteps.h"
#include "Tensors.h"

#include "Kernel/Nest.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

template <>
Vals reference::define(Emitter &e, SoftmaxOp op, const Vals &shape) {
  Val input = e.wrap(op.getInput());
  Type f64 = e.getF64Type();
  int64_t axis = op.getNormalizedAxis();
  Vals rows = shape;
  rows.erase(rows.begin() + axis);

  SoftmaxSteps steps = {e, op.getLog(), op.getZeroIfMasked()};
  auto raiseMax = [&](const Vals &in) -> Vals {
    Val x = in[0], max = in[1];
    return {steps.raise(max, x)};
  };
  auto addToSum = [&](const Vals &in) -> Vals {
    Val x = in[0], max = in[1];
    CompensatedSum sum = steps.add({in[2], in[3]}, x, max);
    return {sum.high, sum.low};
  };
  auto normalize = [&](const Vals &in) -> Vals {
    Val x = in[0], max = in[1];
    return {steps.normalize(x, max, {in[2], in[3]})};
  };

  Val result = createEmpty(e, shape, op.getType().getElementType());
  auto compute = [&] {
    Val lowest = createFilled(rows, e.constant(f64, SoftmaxSteps::kLowest));
    Val max = generic(e, input, lowest, axis, raiseMax)[0];
    Val zeros = createFilled(rows, e.constant(f64, 0));
    Vals sum = generic(e, {input, max}, {zeros, zeros}, axis, addToSum);
    return generic(e, {input, max, sum[0], sum[1]}, result, axis, normalize);
  };
  // An empty tensor may have more rows than memory has room for.
  return {
      e.choose(isEmpty(e, shape), [&] { return Vals{result}; }, compute)[0]};
}
