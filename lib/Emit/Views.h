//===- Views.h - Parts of a memref ------------------------------*- C++ -*-===//

#ifndef TK_LIB_EMIT_VIEWS_H
#define TK_LIB_EMIT_VIEWS_H

#include "Emitter.h"

namespace mlir::tk {

/// The box of `shape` that starts at `origin` in the strided `memref`.
Value viewBox(Emitter &e, Value memref, ArrayRef<Val> origin,
              ArrayRef<Val> shape);
/// The memory from `origin` on, as a row-major array of `shape`. An empty
/// `origin` is the first element.
Value viewRowMajor(Emitter &e, Value memref, ArrayRef<Val> origin,
                   ArrayRef<Val> shape);
/// Whether `memref` is such an array. With dynamic sizes, its type cannot say.
bool isRowMajorView(Value memref);

} // namespace mlir::tk

#endif // TK_LIB_EMIT_VIEWS_H
