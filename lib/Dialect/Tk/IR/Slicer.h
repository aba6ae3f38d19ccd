//===- Slicer.h - The operands of a tile ------------------------*- C++ -*-===//

#ifndef TK_LIB_DIALECT_TK_IR_SLICER_H
#define TK_LIB_DIALECT_TK_IR_SLICER_H

#include "Emit/Emitter.h"

namespace mlir::tk {

/// The part of one dimension that a tile covers.
struct TileRange {
  OpFoldResult offset, size;
};

/// The type of a tile of `whole`.
RankedTensorType getTileType(RankedTensorType whole, ArrayRef<TileRange> tile);

/// Takes the slices of a tile's operands, and lists them for producer fusion.
struct Slicer {
  /// A dimension whose range has a null size stays whole.
  Value slice(Value tensor, ArrayRef<TileRange> ranges);
  /// A copy of `op`, whose first operand and result are cut to `tile`.
  Operation *cloneOnSlice(Operation *op, ArrayRef<TileRange> tile);

  Emitter &e;
  SmallVector<Operation *> slices = {};
};

} // namespace mlir::tk

#endif // TK_LIB_DIALECT_TK_IR_SLICER_H
