//===- Scan.h - What the CPU schedules of scan share ------------*- C++ -*-===//
//
// The error of a float scan must not grow with its length. So lines are cut
// into short *runs*. A run is scanned from the identity in the compute type,
// and what comes before it is a *carry* in f64.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SCAN_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SCAN_H

#include "Lines.h"

namespace mlir::tk {

/// A scan's combiner, for `width` lines at once.
class ScanMath {
public:
  ScanMath(Emitter &e, ScanKernelOp op, ElementType element, int64_t width);
  ScanMath withWidth(int64_t newWidth) const;

  Vals operator()(const Vals &earlier, const Vals &later) const {
    return combiner.combine(earlier, later);
  }
  Vals lift(const Vals &element) const { return combiner.lift(element); }

  Vals toCarry(const Vals &state) const;
  Vals fromCarry(const Vals &carry) const;

  /// Carries in memory: `numSlots` lanes, of which each call moves a vector.
  Buffer allocateCarries(Val numSlots) const;
  Buffer allocateCarriesOnStack(int64_t numSlots) const;
  Vals loadCarry(const Buffer &carries, Val slot) const;
  void storeCarry(const Vals &carry, const Buffer &carries, Val slot) const;

  Emitter &e;
  Combiner combiner;
  int64_t width;
  bool exclusive, reverse;
  Vals identity;
};

void emitScanRows(const ScanMath &math, const Rows &rows);
void emitScanColumns(const ScanMath &math, const LineView &view);

/// Scans the steps [begin, end) of `lines` on from the state `before`, if there
/// is one, and returns their own total.
Vals scanBundle(const ScanMath &math, const Bundle &lines, Term begin, Term end,
                const Vals &before = {});

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SCAN_H
