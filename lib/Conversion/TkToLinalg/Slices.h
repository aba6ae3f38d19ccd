//===- Slices.h - Loops over the slices that indices name -------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOLINALG_SLICES_H
#define TK_LIB_CONVERSION_TKTOLINALG_SLICES_H

#include "Dialect/Tk/IR/IndexChecks.h"
#include "Dialect/Tk/IR/Indexing.h"

namespace mlir::tk::reference {

/// One index: its place in the batch, its position there, and what it names.
struct Slice {
  Vals batch, position, index;
};

/// The slices of a scatter or a gather. The *table* is the destination or the
/// source, and the *list* is the updates or the result.
class Slices {
public:
  template <typename Op>
  Slices(Emitter &e, Op op, Value table)
      : e(e), indexing(detail::Indexing::of(op, table)),
        skips(op.getOutOfBounds() == OutOfBounds::Skip),
        wraps(op.getWrapNegative()), ofTable(e.shapeOf(table)) {}

  /// Fails at the first bad index, unless those are skipped.
  void check() const;
  /// Like forEachPosition, over the slices that are not skipped.
  Vals forEach(const Vals &initial,
               function_ref<Vals(const Slice &, const Vals &)> body) const;

  /// The shape of one slice: that of the table without the batch and the
  /// dimensions that an index names.
  Vals getShape() const;
  /// The most slices that forEach visits.
  Val getCount() const { return e.product(getBounds()); }
  /// The same number for two slices only if they are the same in the table.
  Val getKey(const Slice &slice) const;

  /// Where the element at `within` a slice lies.
  Vals inTable(const Slice &slice, ArrayRef<Val> within) const {
    return locate(slice.batch, slice.index, within);
  }
  Vals inList(const Slice &slice, ArrayRef<Val> within) const {
    return locate(slice.batch, slice.position, within);
  }

private:
  Vals getBounds() const;
  Vals readIndex(ArrayRef<Val> place) const;
  ResolvedIndex resolve(ArrayRef<Val> index) const;
  Vals locate(ArrayRef<Val> batch, ArrayRef<Val> atAxis,
              ArrayRef<Val> within) const;

  Emitter &e;
  detail::Indexing indexing;
  bool skips, wraps;
  Vals ofTable;
};

} // namespace mlir::tk::reference

#endif // TK_LIB_CONVERSION_TKTOLINALG_SLICES_H
