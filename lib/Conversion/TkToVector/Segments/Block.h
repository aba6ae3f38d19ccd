//===- Block.h - Some entries, taken through all stages ---------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_BLOCK_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_BLOCK_H

#include "Kernel/CPU/SegmentShares.h"
#include "Kernel/SegmentsView.h"

namespace mlir::tk {

/// The entries in the order of their segments. A *place* counts in that order.
struct EntryOrder {
  /// Both are empty for an op without a grouping.
  std::function<std::pair<Val, Val>(Val segment)> getRange;
  /// Also empty if each entry is in its place.
  std::function<Val(Val place)> getEntry;
};

/// A task's memory for one stage, with `pitch` elements for each entry.
struct StageBuffer {
  Buffer buffer;
  Val pitch;
};

/// The places [begin, end): some whole segments, or one fragment.
struct EntryBlock {
  /// The part of `segment` that lies in it.
  std::pair<Val, Val> getRange(Val segment) const;

  /// `buffer`, which holds a result of `source` for each place, from the space
  /// of `stage`. `map` takes that to the space of the writer of `source`.
  Access see(const StageBuffer &buffer, const Stage &source, const Stage &stage,
             AffineMap map) const;
  Access see(const StageBuffer &buffer, const Stage &stage) const;
  /// `body`, which belongs to `stage`, with the results of earlier ones.
  Reader bind(const Stage &stage, const Reader &body) const;

  /// Moves a reader or an access to the entry at `place`.
  template <typename Mover>
  Mover at(const Stage &stage, const Mover &mover, Val place) const {
    if (!order.getEntry)
      return mover.at(stage.entries, place);
    return mover.at(stage.entries, order.getEntry(place))
        .at(stage.places, place);
  }
  /// The same for the reader of `stage`, which also learns its segment.
  Reader readAt(const Stage &stage, const Reader &reader, Val place) const;
  /// Fetches what `reader` will look up some entries after `place`.
  void prefetch(const Stage &stage, const Reader &reader, Val place,
                Term maxBytes) const;

  /// Copies all elements of `from` to `buffer`, or to the destination of
  /// `stage`, or to both. They pass through its writer if `writes`.
  void transfer(const Stage &stage, const Reader &from, bool writes,
                const std::optional<StageBuffer> &buffer) const;

  Emitter &e;
  const Machine &machine;
  const SegmentsView &view;
  const EntryOrder &order;
  /// By stage: what its writer has given, if a later stage reads that.
  ArrayRef<std::optional<StageBuffer>> results;
  /// By place from `begin` on, if some reader asks.
  std::optional<Buffer> segmentOf;

  Val begin, end;
  Val firstSegment = {}, endSegment = {};
  Val isFragment = {}, fragment = {};
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SEGMENTS_BLOCK_H
