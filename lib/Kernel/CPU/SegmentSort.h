//===- SegmentSort.h - Entries, sorted by their segment ---------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_CPU_SEGMENTSORT_H
#define TK_LIB_KERNEL_CPU_SEGMENTSORT_H

#include "Picker.h"
#include "SegmentShares.h"

namespace mlir::tk {

/// Finds the offsets of segments whose entries come in any order, and a place
/// for each entry that keeps that order within a segment.
class SegmentSort {
public:
  using Ids = std::function<Val(Term entry, Lanes)>;
  /// Takes an entry and its segment, which exists. Once places are known, it
  /// calls `move` with that of the entry.
  using Visitor = function_ref<void(Val entry, Val segment,
                                    function_ref<void(Val place)> move)>;

  /// `getId` gives an entry's segment, or any other number for a bad entry. If
  /// `isWorthTesting`, this tests whether they came in order.
  SegmentSort(Val numSegments, Val numEntries, Ids getId, Val isWorthTesting);
  void free() const { offsets.free(); }

  /// Whether the test found them in order, in segments that exist. Each entry
  /// is then in its place.
  Val wasSorted() const { return isSorted; }
  /// Sorts them if need be. `visitShare` visits the good entries of one of
  /// `numShares` shares, in order, and moves them into `lists`.
  SegmentList
  sort(function_ref<void(Val share, Val numShares, Visitor)> visitShare,
       ArrayRef<Buffer> lists) const;

private:
  /// The segments after `previous`, up to `segment`, begin at `entry`.
  void beginSegments(Term previous, Val segment, Term entry) const;
  Val followEntries(const Picker &picker, Val begin, Val end,
                    Val lastSegment) const;
  Val areSharesInOrder(Val numShares) const;
  Val findOffsetsIfSorted(Val isWorthTesting) const;

  /// The segment of `entry` if both exist, and otherwise any segment.
  Val guessSegment(Val entry) const;
  void turnCountsIntoPlaces(const Buffer &places, Val numShares) const;

  Emitter &e;
  Val numSegments, numEntries;
  Ids getId;
  Buffer offsets;
  Val isSorted;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_CPU_SEGMENTSORT_H
