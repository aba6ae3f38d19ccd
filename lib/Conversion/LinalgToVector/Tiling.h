//===- Tiling.h - Outputs and their terms, divided into tasks ---*- C++ -*-===//
//
// The outputs are a matrix of rows x columns, and each takes `depth` steps. A
// task has a tile of the matrix. If that makes few tasks, and the terms may be
// reordered, the depth is cut into *splits* as well: the first accumulates in
// the outputs and the others in scratch memory, which is merged in afterwards.
// Only sizes decide all this, so results do not depend on the threads.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_LINALGTOVECTOR_TILING_H
#define TK_LIB_CONVERSION_LINALGTOVECTOR_TILING_H

#include "Kernel/Nest.h"

namespace mlir::tk {

/// How many inputs and lookups of `reader` are neither contiguous nor constant
/// along the end of `axis`.
int64_t countGathers(const Reader &reader, const Axis &axis);

/// Whether one step along `dim` is one element in `input`.
bool isContiguous(const Access &input, unsigned dim);

/// The axes of a nest. Only `columns` is sure to be linear.
struct Space {
  Axis rows, columns, depth;
};

class Tiling {
public:
  /// A row of a tile, in one split.
  class Strip {
  public:
    /// One value for each output, from `column` on.
    SmallVector<Vals> load(Val column, Lanes lanes) const;
    void store(ArrayRef<Vals> values, Val column, Lanes lanes) const;

    /// Walks the split's steps, with `reader` at the start of each stretch's
    /// linear tail.
    Vals forEachStretch(
        const Reader &reader, const Vals &initial,
        function_ref<Vals(const Reader &, Val begin, Val end, const Vals &)>
            body) const;

    Val row, columnBegin, columnEnd;

  private:
    friend class Tiling;
    const Tiling *tiling = nullptr;
    Val split, scratchOffset;
    SmallVector<Access, 1> outputs;
  };

  /// Tiles are a multiple of `minColumns` wide. They are no wider than it takes
  /// to fill a task, with one row or, if `isTall`, with all of them.
  Tiling(const Nest &nest, const Space &space, int64_t minColumns, bool isTall);

  Val getTileColumns() const { return tileColumns; }

  /// Builds all tasks, and merges the splits with vectors of `width`.
  void forEachStrip(int64_t width, function_ref<void(const Strip &)> body);

private:
  Strip getStrip(Val split, Val row) const;
  void allocateScratch(int64_t width);
  void mergeScratch(int64_t width) const;

  const Nest &nest;
  Space space;
  Val tileRows, tileColumns, numSplits;
  /// For each output, [numSplits - 1, rows, columns].
  SmallVector<Buffer, 1> scratch;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_LINALGTOVECTOR_TILING_H
