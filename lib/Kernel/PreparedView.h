//===- PreparedView.h - A sparse product, as a layout -----------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_PREPAREDVIEW_H
#define TK_LIB_KERNEL_PREPAREDVIEW_H

#include "Dialect/Tk/IR/SparseLayout.h"
#include "ProductView.h"

namespace mlir::tk {

/// The sparse matrix is a `layout` along `words`, and `values` along `slots`.
struct PreparedView : ProductView {
  /// `numColumns` is that of the result, or a constant that it is known to be.
  PreparedView(PreparedMatmulKernelOp op, Val numColumns);

  /// This reads the header, so a GPU calls it in a kernel.
  layout::Words readWords() const;

  Axis words, slots;
  Reader layout, values;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_PREPAREDVIEW_H
