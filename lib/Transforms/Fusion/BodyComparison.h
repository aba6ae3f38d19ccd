//===- BodyComparison.h - Equal formulas in two bodies ----------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_BODYCOMPARISON_H
#define TK_LIB_TRANSFORMS_FUSION_BODYCOMPARISON_H

#include "Dialect/Tk/IR/KernelBody.h"

namespace mlir::tk {

/// Whether two values outside of any body are surely equal.
bool isSameNumber(Value a, Value b);

/// Compares values in two bodies, at one position.
class BodyComparison {
public:
  BodyComparison(KernelBody earlier, KernelBody later)
      : earlier(earlier), later(later) {}

  bool isSame(Value ofEarlier, Value ofLater);

private:
  bool isComputedAlike(Value a, Value b);

  KernelBody earlier, later;
  DenseMap<std::pair<Value, Value>, bool> known;
};

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_BODYCOMPARISON_H
