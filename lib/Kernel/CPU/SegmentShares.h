//===- SegmentShares.h - Segments, shared out by their entries --*- C++ -*-===//

#ifndef TK_LIB_KERNEL_CPU_SEGMENTSHARES_H
#define TK_LIB_KERNEL_CPU_SEGMENTSHARES_H

#include "FirstFailure.h"

#include <functional>

namespace mlir::tk {

/// Ranges of a list of entries, such as the rows of CSR.
struct SegmentList {
  Val count, numEntries;
  std::function<std::pair<Val, Val>(Val segment)> getRange;
  /// If not, segments may share entries.
  Val areInOrder;
};

/// Looks for one of `numSegments` + 1 offsets that is below the one before it.
FirstFailure findDecrease(const Machine &machine, Val numSegments,
                          function_ref<Val(Val position, Lanes)> getOffset);

/// The range of one of `numShares` shares of `count` items, which are not cut.
/// `getCost` gives the cost of all items before one. Whatever it gives, each
/// item is in one share.
std::pair<Val, Val> getShareByCost(Val count, Val totalCost, Val share,
                                   Val numShares,
                                   function_ref<Val(Val item)> getCost);

/// Divides segments into shares of about equal cost. A long segment is cut into
/// *fragments*, whose results are merged afterwards. The cuts depend on the
/// segments alone, so the shares do not show in the result.
class SegmentShares {
public:
  /// Entries that are taken in one go: a segment or a fragment.
  struct Span {
    Val begin, end;
    Val isFragment, number;
  };
  struct Share {
    Val firstSegment, endSegment, firstFragment, endFragment;
  };

  /// Only segments that are in order are cut, and only those longer than
  /// `fragmentSize`. There are at most `maxEntries`, which may be a constant.
  SegmentShares(const SegmentList &list, Val fragmentSize, Val maxEntries);
  void free() const;

  /// The cost of all segments, in entries.
  Val getCost() const;
  Share getShare(Val share, Val numShares) const;
  void forEachSpan(const Share &share,
                   function_ref<void(const Span &)> body) const;

  /// The most entries in a span.
  Val getMaxSpan() const { return fragmentSize; }
  Val isLong(Val begin, Val end) const;
  Val countFragments() const { return numFragments; }
  Val getSegmentOf(Val fragment) const { return owners.get(fragment); }
  std::pair<Val, Val> getRangeOf(Val fragment) const;
  /// Visits each segment that is cut, with the range of its fragments.
  void forEachLongSegment(
      function_ref<void(Val segment, Val first, Val last)> body) const;

private:
  Val listFragments() const;

  Emitter &e;
  SegmentList list;
  Val fragmentSize, capacity;
  /// By fragment: its segment, and its first entry.
  Buffer owners, begins;
  Val numFragments;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_CPU_SEGMENTSHARES_H
