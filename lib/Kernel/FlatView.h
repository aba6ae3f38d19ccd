//===- FlatView.h - A kernel op that combines nothing -----------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_FLATVIEW_H
#define TK_LIB_KERNEL_FLATVIEW_H

#include "View.h"

namespace mlir::tk {

/// A check runs `reader` at each of `positions`, in row-major order.
struct CheckView {
  static CheckView get(Emitter &e, CheckKernelOp op);

  Reader reader;
  Axis positions;
};

/// A gather writes what `reader` gives at each of [strips, columns].
struct GatherView {
  static GatherView get(Emitter &e, GatherKernelOp op);

  GatherView at(const Axis &axis, Term steps) const;
  /// See `Reader::along`.
  GatherView alongColumns() const;
  /// Writes the elements from `column` on.
  void copy(Term column, Lanes lanes) const {
    writer.write(reader.read(columns, column, lanes), columns, column, lanes);
  }

  Reader reader;
  Writer writer;
  Axis strips, columns;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_FLATVIEW_H
