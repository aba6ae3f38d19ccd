//===- Accumulator.cpp - The state of a reduction -------------------------===//

#include "Accumulator.h"

#include "Scalars.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

Type hlo::getAccumulatorType(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32
             ? Float32Type::get(type.getContext())
             : type;
}

Accumulator::Accumulator(const Body &body)
    : body(body), types(body.getTypes()) {
  if (types.size() != 1 || getAccumulatorType(types[0]) == types[0])
    return;
  std::optional<CombinerKind> kind = body.findKind();
  if (kind != CombinerKind::Add && kind != CombinerKind::Mul)
    return;
  widenedOp = kind == CombinerKind::Add ? "add" : "multiply";
  types[0] = getAccumulatorType(types[0]);
}

Vals Accumulator::start(ArrayRef<Val> elements) const {
  Vals state;
  for (auto [element, type] : llvm::zip_equal(elements, types))
    state.push_back(convert(element, type));
  return state;
}

Vals Accumulator::absorb(ArrayRef<Val> state, ArrayRef<Val> elements) const {
  Vals arguments = concat({state, start(elements)});
  return isWidened() ? Vals{compute(widenedOp, arguments)}
                     : body.build(state.front().getEmitter(), arguments);
}
