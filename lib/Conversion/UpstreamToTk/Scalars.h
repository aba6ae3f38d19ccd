//===- Scalars.h - Where sizes and other scalars come from ------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_UPSTREAMTOTK_SCALARS_H
#define TK_LIB_CONVERSION_UPSTREAMTOTK_SCALARS_H

#include "mlir/IR/Value.h"

namespace mlir::tk::upstream {

/// `scalar`, before it was put into a tensor of rank 0 and taken out again.
/// StableHLO does that to sizes, and to each step of a reduction.
Value unwrap(Value scalar);

/// Whether `op` gives its integer operand in as many bits or more.
bool widens(Operation *op);
unsigned getBits(Value integer);

/// One dimension of a tensor, or an integer value.
using Size = std::pair<Value, int64_t>;

inline Size asSize(Value integer) { return {integer, -1}; }

/// Whether `a` and `b` are surely equal.
bool isSameSize(Size a, Size b);

} // namespace mlir::tk::upstream

#endif // TK_LIB_CONVERSION_UPSTREAMTOTK_SCALARS_H
