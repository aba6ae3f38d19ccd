//===- Scatter.h - A scatter with any combiner ------------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_STABLEHLOTOTK_SCATTER_H
#define TK_LIB_CONVERSION_STABLEHLOTOTK_SCATTER_H

#include "Body.h"

namespace mlir::tk::hlo {

/// Tensors that are scattered together, in the layout of `tk.scatter_nd`.
struct Scatter {
  /// One `tk.scatter_nd` for each if the body has kinds for all, or else a
  /// serial loop. Updates out of bounds are skipped.
  Vals build(const Body &body) const;

  Vals dests;
  Val indices;
  Vals updates;
  int64_t axis = 0, batchDims = 0;
  bool unique = false;
};

} // namespace mlir::tk::hlo

#endif // TK_LIB_CONVERSION_STABLEHLOTOTK_SCATTER_H
