//===- Indexing.h - Dimension numbers as axis and batch_dims ----*- C++ -*-===//
//
// Gather and scatter pair the elements of an *operand* with those of *slices*:
// the result of the one, the updates of the other. tk's ops take
//
//   operand   batch x whole x named x whole
//   slices    batch x whole x positions x whole
//
// The operand is never moved. The named dimensions are the shortest run that
// holds all which an index or a batch picks from, and the indices spell out
// whatever else lies in that run. For x[i, :, j:j + 2]:
//
//   slices[p, m, w] = x[i[p], m, j[p] + w]
//
// so the index is (i[p], m, j[p] + w).
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_STABLEHLOTOTK_INDEXING_H
#define TK_LIB_CONVERSION_STABLEHLOTOTK_INDEXING_H

#include "Import.h"

namespace mlir::tk::hlo {

/// What gather or scatter calls the attribute and its fields.
struct DimensionNames {
  StringRef attribute, mnemonic;
  StringRef windows, dropped, operandBatch, indicesBatch, indexed;
};

/// What becomes of a window that does not fit where its index puts it.
enum class Bounds { Clamp, Drop, Clip };

class Indexing {
public:
  /// Nothing if `op` is refused.
  static std::optional<Indexing> read(Import &op, const DimensionNames &names,
                                      Val operand, Val indices,
                                      int64_t slicesRank);

  /// The size of the window in each dimension of the operand.
  Vals getWindowOf(Val slices) const;
  /// Settles the layout. False if `op` is refused.
  bool setWindow(Import &op, ArrayRef<Val> window, Bounds bounds);

  /// In StableHLO's layout.
  ArrayRef<Val> getSlicesShape() const { return slicesShape; }
  /// For each dimension of tk's slices, that of StableHLO's.
  ArrayRef<int64_t> getOrder() const { return order; }
  /// The part of the operand that a window can reach.
  Vals getReach() const;
  int64_t getAxis() const { return axis; }
  int64_t getBatchDims() const { return batchDims; }
  /// Indices for an op that skips those out of bounds.
  Val buildIndices() const;

private:
  /// One of the numbers in each index, and the tensor to read it from.
  struct Component {
    Value tensor;
    int64_t offset;
  };
  /// A dimension of the operand.
  struct Dimension {
    Val size, window;
    /// The dimensions of the slices that step through its window, and through
    /// it as a batch.
    std::optional<int64_t> windowDim, batchDim;
    std::optional<Component> start;
  };

  explicit Indexing(Emitter &e) : e(&e) {}
  void findHiddenBatches();
  void chooseLayout();
  ArrayRef<Dimension> getNamed() const {
    return ArrayRef(dimensions).slice(axis, depth);
  }
  Type chooseIndexType() const;
  Val findStack() const;
  Val buildComponent(const Dimension &dimension, Val start,
                     function_ref<Val(int64_t)> getStep) const;

  Emitter *e;
  Val indices;
  /// The dimension of `indices` along which an index lies.
  int64_t vectorDim = 0;
  /// For each other dimension of `indices`, that of the slices.
  Integers positionDims;
  SmallVector<Dimension> dimensions;
  Vals slicesShape;
  Integers order;
  int64_t batchDims = 0, axis = 0, depth = 0;
  Bounds bounds = Bounds::Drop;
};

/// The dimension along which `tensor` holds 0, 1, 2 and so on, if it is known
/// to. Its shape is then static.
std::optional<int64_t> findCountingDim(Value tensor);

} // namespace mlir::tk::hlo

#endif // TK_LIB_CONVERSION_STABLEHLOTOTK_INDEXING_H
