//===- SoftmaxFormula.h - Softmax, found in its arithmetic ------*- C++ -*-===//
//
//   y[i, j] = exp(x[i, j] - max x[i, :]) / sum exp(x[i, :] - max x[i, :])
//
// Over rows, the maximum and the sum are linalg reductions. Over segments they
// are scatters, which each entry then looks up by a gather.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_UPSTREAMTOTK_SOFTMAXFORMULA_H
#define TK_LIB_CONVERSION_UPSTREAMTOTK_SOFTMAXFORMULA_H

#include "Elements.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk::upstream {

/// Whether each index of a gather or a scatter is one id, from a list of them.
template <typename Op>
bool takesIds(Op op) {
  ArrayRef<int64_t> shape = getShape(op.getIndices());
  return op.getBatchDims() == 0 && shape.size() == 2 && shape[1] == 1;
}

/// The ops of a formula that take segment ids. Whether they all take the same
/// is still open.
struct IdUsers {
  /// The first gives the sum.
  SmallVector<ScatterNdOp, 3> scatters;
  SmallVector<GatherNdOp, 2> gathers;
  /// Where one of these is false, a constant takes the place of a lookup.
  SmallVector<Element, 0> conditions;
};

struct SoftmaxFormula {
  /// Nothing unless the result of `op` is a softmax, or comes close.
  static std::optional<SoftmaxFormula> match(linalg::LinalgOp op);

  bool hasSegments() const { return !ids.gathers.empty(); }

  /// Why it only comes close. If so, the rest is incomplete.
  StringRef obstacle;
  Value input;
  /// The neighbouring dimensions that make up a row, or that of the entries.
  SmallVector<AffineExpr, 1> axes;
  bool log = false, zeroIfMasked = false;
  IdUsers ids;
  /// The steps from the exponential on. The rest are cheap to repeat.
  Tracer work;
};

} // namespace mlir::tk::upstream

#endif // TK_LIB_CONVERSION_UPSTREAMTOTK_SOFTMAXFORMULA_H
