//===- CompensatedSum.h - A sum that loses nothing --------------*- C++ -*-===//

#ifndef TK_LIB_EMIT_COMPENSATEDSUM_H
#define TK_LIB_EMIT_COMPENSATEDSUM_H

#include "Emitter.h"

namespace mlir::tk {

/// An f64 sum that keeps what its additions round off, so that its error does
/// not grow with the number of terms. The terms must be finite.
struct CompensatedSum {
  /// Knuth's two-sum: `high + term` is `sum + lost` exactly.
  CompensatedSum plus(Val term) const {
    Val sum = high + term;
    Val kept = sum - high;
    Val lostOfHigh = high - (sum - kept);
    Val lost = lostOfHigh + (term - kept);
    return {sum, low + lost};
  }
  Val total() const { return high + low; }

  auto tie() { return std::tie(high, low); }

  Val high;
  Val low;
};

} // namespace mlir::tk

#endif // TK_LIB_EMIT_COMPENSATEDSUM_H
