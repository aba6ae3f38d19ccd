//===- Memory.h - The memory behind a memref --------------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_FUSEROWS_MEMORY_H
#define TK_LIB_CONVERSION_FUSEROWS_MEMORY_H

#include "Emit/Emitter.h"

namespace mlir::tk::rows {

/// The memref that `view` is a cast or a reshape of, or else `view`.
Value getWhole(Value view);
Value withoutCasts(Value view);
/// The uses of `whole` and of its casts and reshapes, apart from those ops.
SmallVector<OpOperand *> getUses(Value whole);

/// Whether the two may be views of one allocation.
bool mayAlias(Value a, Value b);

/// The sizes of `view`. They do not refer to it if its whole is allocated.
Vals getShape(Emitter &e, Value view);

/// Whether `use` only frees a buffer, or asks for one of its sizes.
bool ignoresContents(OpOperand &use);
/// Erases the allocation `whole`, all of whose uses ignore its contents.
void eraseAllocation(Value whole);

} // namespace mlir::tk::rows

#endif // TK_LIB_CONVERSION_FUSEROWS_MEMORY_H
