//===- View.h - What the views of all ops share -----------------*- C++ -*-===//
//
// A view reduces a bufferized kernel op of any rank and layout to a few axes.
// All its readers, writers and accesses start at the origin.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_KERNEL_VIEW_H
#define TK_LIB_KERNEL_VIEW_H

#include "Dialect/Tk/IR/KernelBody.h"
#include "Reader.h"

namespace mlir::tk {

/// `body`, over an iteration space of `shape`, which may have more dimensions.
Reader getReader(Emitter &e, KernelBody body, ArrayRef<Val> shape);
/// The same for a writer; nothing if it yields what it is given.
std::optional<Reader> getEpilogue(Emitter &e, KernelBody writer,
                                  ArrayRef<Val> shape);

/// The first reader and the writer of `op`.
Reader getReader(Emitter &e, KernelOpInterface op, ArrayRef<Val> shape);
Writer getWriter(Emitter &e, KernelOpInterface op, ArrayRef<Val> shape);

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_VIEW_H
