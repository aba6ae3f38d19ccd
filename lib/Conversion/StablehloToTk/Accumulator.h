//===- Accumulator.h - The state of a reduction -----------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_STABLEHLOTOTK_ACCUMULATOR_H
#define TK_LIB_CONVERSION_STABLEHLOTOTK_ACCUMULATOR_H

#include "Body.h"

namespace mlir::tk::hlo {

/// Sums and products of narrow floats are held in f32, and round once.
Type getAccumulatorType(Type type);

/// A combiner, and the types in which a reduction holds its state.
class Accumulator {
public:
  explicit Accumulator(const Body &body);

  ArrayRef<Type> getTypes() const { return types; }
  bool isWidened() const { return !widenedOp.empty(); }
  /// Elements as a state.
  Vals start(ArrayRef<Val> elements) const;
  Vals absorb(ArrayRef<Val> state, ArrayRef<Val> elements) const;

private:
  const Body &body;
  SmallVector<Type> types;
  StringRef widenedOp;
};

} // namespace mlir::tk::hlo

#endif // TK_LIB_CONVERSION_STABLEHLOTOTK_ACCUMULATOR_H
