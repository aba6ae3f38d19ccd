//===- SortedEntries.h - Entries in the order of their ids ------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_SORTEDENTRIES_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_SORTEDENTRIES_H

#include "Block.h"
#include "Kernel/CPU/SegmentSort.h"

namespace mlir::tk {

/// After a sort, neighbouring entries lie far apart in their inputs. So an
/// input with one element for each entry, such as its column, moves along with
/// it. Entries keep their own numbers only if something else still needs them.
class SortedEntries {
public:
  /// Makes the readers of `view` take such inputs by place.
  explicit SortedEntries(SegmentsView &view);
  void free() const;

  const SegmentList &getSegments() const { return segments; }
  EntryOrder getOrder() const;

private:
  struct List {
    BodyInput input;
    Access given;
    Buffer sorted;
  };
  /// `along` is the axis that the schedule will move by places.
  void takeLists(SegmentsView &view, Axis Stage::*along);
  Access takeList(const Stage &stage, const Axis &along, BodyInput input,
                  const Access &given);
  void sortEntries(const SegmentsView &view);

  Emitter &e;
  SegmentSort sort;
  /// None if they came in order.
  Val numMoved;
  SmallVector<List, 0> lists;
  std::optional<Buffer> numbers;
  SegmentList segments;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_SORTEDENTRIES_H
