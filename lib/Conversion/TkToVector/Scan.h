//===- Scan.h - What the CPU schedules of scan share ------------*- C++ -*-===//
//
// The error of a float scan must not grow with its length. So lines are cut
// into short *runs*. A run is scanned from the identity in the compute type,
// and what comes before it is a *carry* in f64. Where there is no such bound to
// keep, a run simply goes on from its carry.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SCAN_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SCAN_H

#include "Lines.h"

namespace mlir::tk {

/// How many elements ahead a row is fetched.
constexpr int64_t kScanPrefetchDistance = 512;

/// A scan's combiner, for `width` lines at once.
class ScanMath {
public:
  ScanMath(Emitter &e, const ScanView &scan, int64_t width);
  ScanMath withWidth(int64_t newWidth) const;
  ScanMath withUnguarded(const Combiner &other) const;

  Vals operator()(const Vals &earlier, const Vals &later) const {
    return combiner.combine(earlier, later);
  }

  bool isCheap() const { return combiner.isBuiltIn() && !combiner.isHeavy(); }
  /// The carry before lines that have the state `initial`, or none if empty.
  Vals getFirstCarry(const Vals &initial = {}) const {
    return combiner.toCarry(initial.empty() ? identity : initial);
  }

  Emitter &e;
  Combiner combiner;
  int64_t width, registerWidth;
  bool exclusive, reverse;
  /// Whether to try without the combiner's guard first, and to start again if
  /// the range was left. That is faster, and twice the code.
  bool triesUnguarded;
  Vals identity;
};

/// A run that follows a carry. Its states count from `getStart`.
class Run {
public:
  Run(const ScanMath &math, const Vals &carry);
  /// A whole line that is short enough to need no carry.
  static Run withoutCarry(const ScanMath &math, const Vals &initial);

  /// Walks through the run, and gives its last state.
  using Walk = function_ref<Vals(const Run &)>;
  /// Calls `walk` on this run, on an unguarded stand-in, or on both, and
  /// returns the carry after it. A heavy combiner has no stand-in without
  /// `readFirst`, which gives the first element.
  Vals walk(Walk walk, function_ref<Val()> readFirst = nullptr) const;

  /// States must be made and combined by these.
  const ScanMath &getMath() const { return math; }
  Vals lift(const Vals &element) const;
  const Vals &getStart() const { return start; }
  /// A state of the run as a state of the line.
  Vals inLine(const Vals &state) const {
    return base.empty() ? state : math(base, state);
  }
  /// The result for a state of the line.
  Vals finish(const Vals &state) const;

private:
  explicit Run(const ScanMath &math) : math(math) {}
  Vals walkAsSum(Val first, Walk walk) const;
  Vals walkAsPlainProduct(Walk walk) const;

  const ScanMath &math;
  /// `base` is the carry as a state. Both are empty if `start` includes them.
  Vals start, carry, base;
  /// If there is one, states are sums of exp(element - reference).
  Val reference;
  /// If there is one, `finish` adds all results up in it, to show any NaN.
  std::optional<Buffer> checksum;
};

/// Carries in memory, with a slot for each lane.
class Carries {
public:
  static Carries onHeap(const ScanMath &math, Val numSlots);
  static Carries onStack(const ScanMath &math, int64_t numSlots);
  void free() const;

  /// These move a vector of carries.
  Vals load(Val slot) const;
  void store(const Vals &carry, Val slot) const;

private:
  Carries(const ScanMath &math, function_ref<Buffer(Type)> allocate);

  SmallVector<Buffer, 2> parts;
  int64_t width;
};

/// If `maySpill`, short rows are scanned in whole vectors, into their
/// neighbours.
void emitScanRows(const ScanMath &math, const Rows &rows, bool maySpill);
/// The longest rows that `emitScanSegments` takes.
constexpr int64_t kMaxSegment = 15;
/// The rows of `view` must be adjacent, and have no initial state.
void emitScanSegments(const ScanMath &math, const Machine &machine,
                      const LineView &view);
void emitScanColumns(const ScanMath &math, const Machine &machine,
                     const LineView &view);

/// Scans the steps [begin, end) of `lines` as `run`, and returns its last
/// state.
Vals scanBundle(const Bundle &lines, Term begin, Term end, const Run &run);

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SCAN_H
