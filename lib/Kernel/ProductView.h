//===- ProductView.h - The dense sides of a sparse product ------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_PRODUCTVIEW_H
#define TK_LIB_KERNEL_PRODUCTVIEW_H

#include "View.h"

namespace mlir::tk {

/// A product writes [rows, columns] from a sparse matrix, [rows, inner], and
/// from `dense`, [inner, columns].
struct ProductView {
  ProductView(Emitter &e, KernelOpInterface op, Val innerSize,
              const Vals &result)
      : dense(getReader(e, op, {innerSize, result[1]})),
        writer(getWriter(e, op, result)), rows(result[0], 0),
        inner(innerSize, 0), columns(result[1], 1) {}

  Reader dense;
  Writer writer;
  Axis rows, inner, columns;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_PRODUCTVIEW_H
