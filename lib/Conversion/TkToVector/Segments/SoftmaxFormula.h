//===- SoftmaxFormula.h - The arithmetic of a softmax stage -----*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_SOFTMAXFORMULA_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_SOFTMAXFORMULA_H

#include "Emit/Math.h"
#include "Kernel/CPU/Machine.h"
#include "Kernel/SegmentsView.h"

namespace mlir::tk {

/// NaN and +inf need no code: some x - shift is then NaN, and so is the sum.
struct SoftmaxFormula {
  static constexpr double kMasked = -std::numeric_limits<double>::infinity();

  /// It passes over NaN.
  static Val raise(Val maximum, Val x) { return max(x, maximum); }
  /// What to take from each element. With all of them masked, the sum is 0.
  static Val getShift(Val maximum) {
    return select(maximum == kMasked, 0, maximum);
  }

  Val getTerm(Val x, Val shift) const {
    return machine.hasFMA() ? expNonPositiveWithFMA(x - shift)
                            : expNonPositive(x - shift);
  }
  /// The factor for a term, or under `log` what to take from x - shift.
  Val getScale(Val sum) const {
    if (stage.getZeroIfMasked())
      sum = select(sum == 0, 1, sum);
    return stage.getLog() ? log(sum) : 1 / sum;
  }
  Val getResult(Val x, Val shift, Val term, Val scale) const {
    return stage.getLog() ? x - shift - scale : term * scale;
  }

  const Machine &machine;
  StageAttr stage;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_SOFTMAXFORMULA_H
