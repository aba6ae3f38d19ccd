//===- SoftmaxSteps.h - A softmax's work on one element ---------*- C++ -*-===//
//
// Three passes over a line, in f64: its maximum, its sum, the result. NaN, +inf
// and a line of only -inf need no code: x - max is then NaN somewhere in the
// line, and spreads through the sum.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TKTOLINALG_SOFTMAXSTEPS_H
#define TK_LIB_CONVERSION_TKTOLINALG_SOFTMAXSTEPS_H

#include "Emit/CompensatedSum.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <limits>

namespace mlir::tk::reference {

struct SoftmaxSteps {
  static constexpr double kLowest = -std::numeric_limits<double>::infinity();

  Val raise(Val max, Val x) const {
    return e.emit<arith::MaximumFOp>(max.getValue(), widen(x).getValue());
  }
  CompensatedSum add(CompensatedSum sum, Val x, Val max) const {
    return sum.plus(e.emit<math::ExpOp>(widen(x) - max));
  }
  /// In the type of `x`.
  Val normalize(Val x, Val max, CompensatedSum sum) const {
    Val total = sum.total(), shifted = widen(x) - max;
    Val y = log ? shifted - e.emit<math::LogOp>(total)
                : e.emit<math::ExpOp>(shifted) / total;
    if (zeroIfMasked)
      y = select(max == kLowest, getMasked(), y);
    return y.to(x.getType());
  }
  /// The result for an element that takes no part.
  double getMasked() const { return log ? kLowest : 0.0; }

  Emitter &e;
  bool log, zeroIfMasked;

private:
  Val widen(Val x) const { return x.to(e.getF64Type()); }
};

} // namespace mlir::tk::reference

#endif // TK_LIB_CONVERSION_TKTOLINALG_SOFTMAXSTEPS_H
