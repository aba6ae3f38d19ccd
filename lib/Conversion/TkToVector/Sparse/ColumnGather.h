//===- ColumnGather.h - Elements of a B with one column ---------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_COLUMNGATHER_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_COLUMNGATHER_H

#include "Kernel/CPU/Machine.h"
#include "Kernel/Reader.h"

namespace mlir::tk {

/// How many threads `cost` entries keep busy, if `dense` is one column.
Val countGatherThreads(const Reader &dense, Val cost);

/// A vector for each part, of the scalars that `read` gives for each lane.
Vals readLanes(int64_t count, function_ref<Vals(int64_t lane)> read);

/// Reads `dense` along `inner`, at the places that `list` has along `axis`.
struct ColumnGather {
  /// Whether one instruction loads the elements for a vector of places.
  bool usesInstruction() const;
  /// The elements for `count` places from `position` on, which are in bounds.
  Vals read(Val position, int64_t count) const;

  Reader dense;
  const Axis &inner;
  const Reader &list;
  const Axis &axis;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_COLUMNGATHER_H
