//===- Places.h - The entries in the order of their segments ----*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_PLACES_H
#define TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_PLACES_H

#include "Kernel/GPU/Sort.h"
#include "Kernel/SegmentsView.h"

namespace mlir::tk::device {

/// A *place* counts entries in that order, so a segment is a range of places.
/// Entries without a grouping are cut into segments of equal length.
class Places {
public:
  /// On the host. It sorts ids, and tests the order of unchecked offsets.
  explicit Places(const SegmentsView &view);
  void free() const;
  /// Launches the writer of `stage` for the entries that are in no segment.
  void writeDropped(const Stage &stage) const;

  Val countEntries() const { return view.numEntries; }
  Val countSegments() const { return numSegments; }
  Val getMeanLength() const;
  bool isGrouped() const { return view.grouping.has_value(); }
  /// Whether segments may share entries, as offsets that decrease make them.
  bool mayOverlap() const { return isGroupedBy(Grouping::Offsets) && skips; }

  // In a kernel.
  Val areInOrder() const;
  std::pair<Val, Val> getRange(Val segment) const;
  /// The segment that has `place`, if one does and they are in order. Otherwise
  /// any segment.
  Val findSegment(Val place) const;
  Val getEntry(Val place) const;
  /// Whether `segment` is the last that has `place`, and so writes its results.
  Val owns(Val segment, Val place) const;

private:
  bool isGroupedBy(Grouping kind) const { return view.grouping == kind; }
  void sortIds();
  void testOrder();
  void findOwners();

  Emitter &e;
  const SegmentsView &view;
  bool skips;
  Val numSegments;
  /// For ids.
  std::optional<SortedEntries> sorted;
  std::optional<Buffer> offsets;
  /// Where segments may overlap. Owners are filled in only out of order.
  std::optional<Buffer> hasDecrease, owners;
};

} // namespace mlir::tk::device

#endif // TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_PLACES_H
