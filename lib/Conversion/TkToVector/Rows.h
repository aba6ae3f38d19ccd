//===- Rows.h - Lanes along the axis of softmax and scan --------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_ROWS_H
#define TK_LIB_CONVERSION_TKTOVECTOR_ROWS_H

#include "tk/Conversion/Common/Views.h"
#include "tk/Conversion/TkToVector/Machine.h"

namespace mlir::tk {

/// How vectors cover a *row*: all of `length` and `inner` at one position of
/// `outer`. Usually `inner` is 1, and a row is one line. If it is merely small,
/// a row interleaves that many lines, and a vector holds whole groups:
///
///   inner = 3, width = 8:   | a0 b0 c0 | a1 b1 c1 | -- -- |
///
/// Positions count in the direction of travel, so from the end if `reverse`.
class Rows {
public:
  using Combine = function_ref<Vals(const Vals &, const Vals &)>;

  /// `view` must have a plane, and an `inner` of 1 or else in [2, width).
  Rows(const LineView &view, int64_t width, bool reverse = false);

  const LineView &getView() const { return view; }
  Val getCount() const { return view.outer.getSize(); }
  Val getSize() const { return plane.getSize(); }
  int64_t getWidth() const { return width; }
  /// The elements in a vector. Ranges must start at a multiple of it.
  Val getStep() const { return step; }
  bool isInterleaved() const { return !view.inner.getSize().is(1); }

  /// Makes `read` and `write` refer to a row.
  Rows at(Val row) const;
  Vals read(Val position, Lanes lanes) const;
  void write(ArrayRef<Val> parts, Val position, Lanes lanes) const;
  /// A position past the end reaches into what follows the row in memory.
  void prefetch(Val position) const;
  void prefetchResult(Val position) const;
  /// Whether results are so many that this row had better bypass the cache, and
  /// it can.
  Val shouldStream() const;
  /// Builds `body` for rows that write through the cache and, as the other
  /// side of a branch on `streams`, past it.
  Vals withStores(Val streams, function_ref<Vals(const Rows &)> body) const;

  Vals forEachVector(Term begin, Term end, const Vals &initial,
                     function_ref<Vals(Val, Lanes, const Vals &)> body) const;
  /// Combines what `term` gives for each vector, lane by lane. It is unrolled,
  /// and keeps the order of the vectors.
  Vals fold(Term begin, Term end, const Vals &initial,
            function_ref<Vals(Val, Lanes)> term, Combine combine) const;

  /// The inclusive scan of each line within one vector.
  Vals scanLanes(Vals state, const Vals &identity, Combine combine) const;
  /// Gives each lane what its predecessor in the line holds, or `identity`.
  Vals shiftLanes(const Vals &state, const Vals &identity) const;
  /// Gives each lane what the last lane of its line holds.
  Vals spreadLast(const Vals &state) const;
  /// Gives each lane its line's total; a scalar, unless `isInterleaved`.
  Val reduceLines(Val vector, Val identity,
                  function_ref<Val(Val, Val)> combine) const;

private:
  Val getOffset(Val position, Lanes lanes) const;
  /// The group of each lane, in the direction of travel.
  Val getGroups() const;
  /// Gives each lane what its line holds in the group that `groups` names.
  Vals takeFrom(const Vals &state, Val groups) const;

  LineView view;
  Axis plane;
  int64_t width;
  bool reverse;
  Val step;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_ROWS_H
