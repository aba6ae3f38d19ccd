//===- Indexing.h - What a scatter and a gather share -----------*- C++ -*-===//

#ifndef TK_LIB_DIALECT_TK_IR_INDEXING_H
#define TK_LIB_DIALECT_TK_IR_INDEXING_H

#include "BuildKernel.h"
#include "Slicer.h"

namespace mlir::tk::detail {

/// How `indices` names slices of `table`, which is the destination of a scatter
/// or the source of a gather. `slices` lists them: the updates, or the result.
struct Indexing {
  template <typename Op>
  static Indexing of(Op op, Value table) {
    return {op, cast<TypedValue<RankedTensorType>>(table), op.getIndices(),
            op.getAxis(), op.getBatchDims()};
  }

  int64_t getDepth() const { return indices.getType().getShape().back(); }
  /// The dimensions of `indices` between the batch and the depth.
  template <typename Size>
  ArrayRef<Size> getPositions(ArrayRef<Size> ofIndices) const {
    return ofIndices.drop_front(batchDims).drop_back();
  }
  int64_t getPositionRank() const {
    return indices.getType().getRank() - batchDims - 1;
  }

  /// The shape of the slices, from those of `table` and `indices`.
  template <typename Size>
  SmallVector<Size, 4> getSlices(ArrayRef<Size> ofTable,
                                 ArrayRef<Size> ofIndices) const {
    SmallVector<Size, 4> shape(ofTable.take_front(axis));
    llvm::append_range(shape, getPositions(ofIndices));
    llvm::append_range(shape, ofTable.drop_front(axis + getDepth()));
    return shape;
  }

  /// C3 to C5, and the constraint `onAxis`. The names are for messages.
  LogicalResult verify(StringRef onAxis, StringRef tableName,
                       StringRef slicesName, ShapedType slices) const;
  /// Whether an index may be bad, or the shapes may disagree.
  bool canFail(OutOfBounds outOfBounds, ShapedType slices) const;
  /// Checks the batch of `indices`, and returns the shape of the slices.
  Vals checkShapes(Emitter &e) const;

  /// An input for each number of an index. `dims`, in a space of `rank`, stand
  /// for all but the last dimension of `indices`.
  SmallVector<BodyInput> readIndex(unsigned rank,
                                   ArrayRef<unsigned> dims) const;
  SmallVector<BodyInput> readIndex() const;

  /// The part of `indices` for a tile of the slices.
  Value sliceIndices(Slicer &slicer, ArrayRef<TileRange> ofSlices) const;

  Operation *op;
  TypedValue<RankedTensorType> table, indices;
  int64_t axis, batchDims;
};

} // namespace mlir::tk::detail

#endif // TK_LIB_DIALECT_TK_IR_INDEXING_H
