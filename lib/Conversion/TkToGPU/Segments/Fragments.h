//===- Fragments.h - Long segments, cut up for several teams ----*- C++ -*-===//
//
// A segment is *long* if it has two windows' worth of entries. It is then cut
// into *fragments* of one window's length, and the last takes the rest too. So
// at most one fragment starts in each window, whose number it takes:
//
//   windows    | 0     | 1     | 2     | 3     | 4     | 5     |
//   segments   |  | | ..........................|  |     |  |
//   fragments       ^0      ^1      ^2
//
// Segments that are out of order are never cut.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_FRAGMENTS_H
#define TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_FRAGMENTS_H

#include "Places.h"

namespace mlir::tk::device {

/// What one team takes: a segment that is not long, a fragment, or nothing.
struct Span {
  Val exists, segment;
  /// Its places. The count is 0 unless it exists, and is an i32 where it fits.
  Val begin, count;
  Val isFragment;
  /// Its own number, and that of its segment's first fragment.
  Val fragment, firstFragment;
};

/// What one team merges into the place of the `first`: the results of `count`
/// fragments, `stride` apart. The count may be 0.
struct Merge {
  Val segment, first, count, stride;
  /// Whether that completes the segment.
  Val isLast;
};

class Fragments {
public:
  /// On the host.
  Fragments(const Places &places, Val logWindow);
  void free() const { segments.free(); }

  /// The numbers that fragments may have.
  Val getCount() const { return numWindows; }
  /// Fragments come first, since they take longest, and then all segments.
  Val countSpans() const { return numWindows + places.countSegments(); }
  Span getSpan(Val number, Val isActive) const;

  /// On the host. Merges form a tree, and `launch` gets each level's stride.
  void forEachLevel(function_ref<void(Val logStride)> launch) const;
  Merge getMerge(Val fragment, Val logStride, Val isActive) const;

private:
  /// The fragments that the places [begin, end) have if they are long.
  struct Cut {
    Val first, count;
  };
  Cut cut(Val begin, Val end) const;

  Emitter &e;
  const Places &places;
  Val logWindow, numWindows;
  /// By fragment; -1 if there is none of that number.
  Buffer segments;
};

} // namespace mlir::tk::device

#endif // TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_FRAGMENTS_H
