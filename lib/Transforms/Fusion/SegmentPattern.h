//===- SegmentPattern.h - How an op groups its entries ----------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_SEGMENTPATTERN_H
#define TK_LIB_TRANSFORMS_FUSION_SEGMENTPATTERN_H

#include "Dialect/Tk/IR/KernelBody.h"
#include "Emit/Emitter.h"

namespace mlir::tk {

struct SegmentPattern {
  /// That of a scatter, a sparse product or a tk.kernel.segments, if it has
  /// one.
  static std::optional<SegmentPattern> of(Operation *op);

  /// Whether `later` has the same offsets or ids, given the checks of this one.
  bool hasListOf(const SegmentPattern &later) const;

  /// Whether both, which have one list, surely have as many segments.
  bool hasCountOf(const SegmentPattern &other) const;
  Val buildCount(Emitter &e) const;

  Grouping grouping;
  KernelBody list;
  /// The number of segments, or a result that has a row for each.
  Value counted;
  bool skips;
  /// Whether that number is still to be added to negative ids.
  bool wraps = false;
};

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_SEGMENTPATTERN_H
