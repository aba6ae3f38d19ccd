//===- Windows.h - Equal cuts through a list of entries ---------*- C++ -*-===//
//
// Segments.h shows what they are for.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_KERNEL_GPU_WINDOWS_H
#define TK_LIB_KERNEL_GPU_WINDOWS_H

#include "Segments.h"

namespace mlir::tk::device {

/// A window grows with the square root of the entries, which balances the work
/// within windows against that across them. It also grows with the columns,
/// which keeps the scratch memory in proportion to the entries.
Val chooseLogWindow(Val numEntries, Val numColumns);

/// The windows in [first, first + count) lie wholly within a range.
struct WholeWindows {
  WholeWindows(Val begin, Val end, Val logWindow)
      : first((begin + (1 << logWindow) - 1) >> logWindow),
        count(max((end >> logWindow) - first, 0)) {}

  Val first, count;
};

/// Scratch memory for the windows.
struct Windows {
  Windows(const Segments &segments, ElementType element);
  void free() const;
  Val isInOneSegment(const Segments &segments, Val window) const {
    return segments.shareSegment(window << logSize,
                                 ((window + 1) << logSize) - 1);
  }

  Val logSize, count;
  Buffer totals;
  /// Which windows lie within a segment, unless `shareSegment` is cheap.
  std::optional<Buffer> marks;
  /// Which have a fault. The launch for the segments reports the lowest of all.
  std::optional<Buffer> faults;
};

} // namespace mlir::tk::device

#endif // TK_LIB_KERNEL_GPU_WINDOWS_H
