//===- Math.h - Elementary functions as plain arithmetic --------*- C++ -*-===//
//
// Each function takes a scalar or vector of f32 or f64 and builds branch-free
// `arith` ops, so that neither libm nor libdevice is needed. The error bounds
// hold with and without fused multiply-add.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_EMIT_MATH_H
#define TK_LIB_EMIT_MATH_H

#include "Emitter.h"

namespace mlir::tk {

Val abs(Val x);
/// By Horner's rule, with the coefficients for f32 or for f64, the lowest
/// first.
Val polynomial(Val x, ArrayRef<double> inSingle, ArrayRef<double> inDouble);

/// These are within 4 units in the last place over the whole range, and treat
/// NaN, infinities, zeros and subnormal numbers as C does.
Val exp(Val x);
Val exp2(Val x);
Val expm1(Val x);
Val log(Val x);
Val log2(Val x);
Val log10(Val x);
Val log1p(Val x);
Val tanh(Val x);
Val erf(Val x);

/// A faster exp for x <= 0 or NaN, with a relative error under 1e-6 in f32 and
/// 1e-14 in f64. It is exactly 1 at 0. Results under 1e-37 (1e-307 in f64) may
/// be 0, and are never subnormal; -inf gives 0.
Val expNonPositive(Val x);
/// The same in one instruction less, for a processor that has `math.fma`.
Val expNonPositiveWithFMA(Val x);
/// The same for any x, which is first capped at a `limit` of 80 or less.
Val expUpTo(double limit, Val x);
/// A faster log1p for x that is finite and above -1.
Val log1pOfNormal(Val x);

} // namespace mlir::tk

#endif // TK_LIB_EMIT_MATH_H
