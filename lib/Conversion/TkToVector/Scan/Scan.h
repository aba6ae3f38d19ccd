//===- Scan.h - What the CPU schedules of scan share ------------*- C++ -*-===//
//
// The error of a float scan must not grow with its length. So lines are cut
// into short chunks. A chunk is scanned from the identity in the compute type,
// and what comes before it is a *carry* in f64. Where there is no such bound to
// keep, a chunk simply goes on from its carry.
//
// The schedules pay no heed to overflow. ScanSuspects.h sees to that.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SCAN_SCAN_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SCAN_SCAN_H

#include "Conversion/TkToVector/Lines/Lines.h"
#include "ScanSuspects.h"

namespace mlir::tk {

/// A scan's combiner, for `width` lines at once.
class ScanMath {
public:
  ScanMath(Emitter &e, const ScanView &scan, int64_t width);
  ScanMath withWidth(int64_t newWidth) const;
  ScanMath withCombiner(const Combiner &other) const;
  /// Builds a task that writes lines in the positions [begin, end) of `outer`.
  /// The math that `task` gets marks its results, which count if `formsGroups`.
  void watchTask(Val begin, Val end, Val formsGroups,
                 function_ref<void(const ScanMath &)> task) const;
  /// Within such a task, which starts with `row`. If a product's first factors
  /// show their sign, `rest` need not mark the others. That is twice the code.
  void sampleFirst(const Rows &row,
                   function_ref<void(const ScanMath &)> rest) const;

  Vals operator()(const Vals &earlier, const Vals &later) const {
    return combiner.combine(earlier, later);
  }

  bool isCheap() const { return combiner.isBuiltIn() && !combiner.isHeavy(); }
  /// Whether the roundings of the carry itself could add up to the error bound.
  /// Of the scans in f64, only logaddexp has one.
  bool carryCanDrift() const {
    return combiner.isHeavy() && combiner.getElement().getType().isF64();
  }
  /// The carry before lines that have the state `initial`, or none if empty.
  Vals getFirstCarry(const Vals &initial = {}) const {
    return combiner.toCarry(initial.empty() ? identity : initial);
  }

  Emitter &e;
  Combiner combiner;
  int64_t width, registerWidth;
  bool exclusive, reverse;
  /// Whether to try logaddexp as a plain sum first, and to start again if that
  /// went wrong. That is faster, and twice the code.
  bool triesSum;
  /// Whether several of the `width` lanes belong to one line.
  bool isInterleaved = false;
  Vals identity;
  /// Null where there is nothing to watch.
  const Suspects *suspects = nullptr;
  const Marks *marks = nullptr;
  bool marksElements = true;
};

/// A chunk that follows a carry. Its states count from `getStart`.
class Chunk {
public:
  Chunk(const ScanMath &math, const Vals &carry);
  /// A whole line that is short enough to need no carry.
  static Chunk withoutCarry(const ScanMath &math, const Vals &initial);

  /// Walks through the chunk, and gives its last state.
  using Walk = function_ref<Vals(const Chunk &)>;
  /// Gives the element that many steps into the chunk, or else its last.
  using ReadElement = function_ref<Val(int64_t)>;
  /// Calls `walk` on this chunk, and returns the carry after it.
  Vals walk(Walk walk) const;
  /// The same, but first on a faster stand-in if the math `triesSum`. A
  /// logaddexp that is no sum takes `byPeaks`, if given, for the carry.
  Vals walk(Walk walk, ReadElement read,
            function_ref<Vals()> byPeaks = nullptr) const;

  /// States must be made and combined by these.
  const ScanMath &getMath() const { return math; }
  Vals lift(const Vals &elements, Lanes lanes) const;
  const Vals &getStart() const { return start; }
  /// A state of the chunk as a state of the line.
  Vals inLine(const Vals &state) const {
    return base.empty() ? state : math(base, state);
  }
  /// The result for a state of the line. `isFirst` says where a line starts.
  Vals finish(const Vals &state, Lanes lanes, Val isFirst) const;

private:
  /// The least magnitude that each lane has seen.
  struct Nearest {
    /// It sees nothing unless it `counts`.
    void reset(Val counts, Type type, int64_t lanes);
    void add(Val values, Lanes lanes) const;
    Val get() const { return slot->get(0, width); }

    std::optional<Buffer> slot;
    int64_t width = 0;
    Val isActive;
  };

  explicit Chunk(const ScanMath &math) : math(math) {}
  /// Gives whether the sum holds, and then the carry.
  Vals walkAsSum(Walk walk, ReadElement read, Val r) const;

  const ScanMath &math;
  /// `base` is the carry as a state. Both are empty if `start` includes them.
  Vals start, carry, base;
  /// If there is one, states are sums of exp(element - reference).
  Val reference;
  /// Only with a reference.
  Nearest nearestElement, nearestResult;
};

/// A carry over the totals of any number of blocks, which does not drift.
struct BlockCarry {
  BlockCarry(const ScanMath &math, const Vals &first);
  BlockCarry plus(const ScanMath &math, const Vals &total) const;
  auto tie() { return std::tie(carry, error); }

  Vals carry;
  /// What rounding has added to it so far; empty unless `carryCanDrift`.
  Vals error;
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

/// If `mayOverhang`, short rows are scanned in whole vectors, into their
/// neighbours.
void emitScanRows(const ScanMath &math, const Rows &rows, bool mayOverhang);
/// The rows of `view` must be adjacent, at most `scanShortLine` long, and have
/// no initial state.
void emitScanSegments(const ScanMath &math, const Machine &machine,
                      const LineView &view);
void emitScanColumns(const ScanMath &math, const LineView &view);

/// Scans the chunk [begin, end) of a row by logaddexp, and returns the carry
/// after it.
Vals scanByPeaks(const ScanMath &math, const Rows &row, Val begin, Val end,
                 const Vals &carry);

/// Scans the steps [begin, end) of `lines` as `chunk`, and returns its last
/// state.
Vals scanLines(const LineVector &lines, Term begin, Term end,
               const Chunk &chunk);

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SCAN_SCAN_H
