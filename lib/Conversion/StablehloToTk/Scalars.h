//===- Scalars.h - StableHLO's arithmetic on one element --------*- C++ -*-===//
//
// Values keep the program's types, so an unsigned one is cast around each op.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_STABLEHLOTOTK_SCALARS_H
#define TK_LIB_CONVERSION_STABLEHLOTOTK_SCALARS_H

#include "Emit/Emitter.h"

namespace mlir::tk::hlo {

/// `value` is an element of a dense attribute.
Val buildConstant(Emitter &e, Attribute value, Type type);
Val buildNumber(Emitter &e, int64_t number, Type type);

/// The same bits as an integer type of another signedness.
Val castSign(Val value, Type type);
Val dropSign(Val value);

/// As `stablehlo.convert`. As in XLA, a float that no integer of the type can
/// hold gives the nearest, and NaN gives 0.
Val convert(Val value, Type type);
/// An integer as a signed one that is at least as wide. A ui64 saturates.
Val toSigned(Val integer, Type type);
Val toIndex(Val integer);

/// As `stablehlo.MNEMONIC` on operands of one type; null if there is no rule.
Val compute(StringRef mnemonic, ArrayRef<Val> operands);
/// As `stablehlo.compare`; null for complex numbers and an unknown direction.
/// The total order of floats goes from -NaN over -0 and +0 to +NaN.
Val compare(StringRef direction, Val lhs, Val rhs, bool isTotal);
/// What the elementwise `op` gives for these elements of its operands; null if
/// there is no rule, or if `op` is not well formed.
Val computeElement(Operation *op, ArrayRef<Val> operands);

} // namespace mlir::tk::hlo

#endif // TK_LIB_CONVERSION_STABLEHLOTOTK_SCALARS_H
