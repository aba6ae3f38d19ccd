//===- Rows.h - Lanes along the axis of softmax and scan --------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_LINES_ROWS_H
#define TK_LIB_CONVERSION_TKTOVECTOR_LINES_ROWS_H

#include "Kernel/CPU/Machine.h"
#include "Kernel/LineView.h"

namespace mlir::tk {

/// Whether rows of more than one element follow one another in every operand,
/// and so are one long row.
bool areRowsAdjacent(const LineView &view);

/// How vectors cover a *row*: all of `length` and `inner` at one position of
/// `outer`. Usually `inner` is 1, and a row is one line. If it is merely small,
/// a row interleaves that many lines, and a vector holds whole groups:
///
///   inner = 3, width = 8:   | a0 b0 c0 | a1 b1 c1 | -- -- |
///
/// Positions count in the direction of travel, so from the end if `reverse`.
class Rows {
public:
  using Combine = function_ref<Vals(const Vals &, const Vals &)>;

  /// `view` must have a plane, and an `inner` of 1 or else in [2, width).
  /// Loops take `unroll` vectors at a time as a single wide one, which
  /// interleaves their chains of instructions.
  Rows(const Machine &machine, const LineView &view, int64_t unroll,
       bool reverse = false);

  /// Takes `inner` to be this, which if it is dynamic is at least `lowest`.
  void assumeInner(Val inner, int64_t lowest);

  /// If `inner` is dynamic, loops get a faster copy for each of these.
  Rows withLikelyInners(ArrayRef<int64_t> inners) const;
  Rows withUnrollAtMost(int64_t most) const;

  const Machine &getMachine() const { return machine; }
  const LineView &getView() const { return view; }
  Val getCount() const { return view.outer.getSize(); }
  Val getSize() const { return plane.getSize(); }
  int64_t getWidth() const { return width; }
  /// The elements in a vector. Ranges must start at a multiple of it.
  Val getStep() const { return step; }
  Val getWideStep() const { return step * unroll; }
  bool isInterleaved() const { return !view.inner.getSize().is(1); }
  /// The lanes that it takes to hold a value for each line of a row.
  int64_t getLineLanes() const { return isInterleaved() ? width : 1; }

  /// Makes `read` and `write` refer to a row.
  Rows at(Val row) const;
  /// The adjacent rows [begin, end) as a single one.
  Rows joined(Val begin, Val end) const;
  /// The same row, where `read` gives what `write` left in the cache.
  Rows inResult() const;
  Vals read(Val position, Lanes lanes) const;
  void write(ArrayRef<Val> parts, Val position, Lanes lanes) const;
  /// One element of each line from `position` on, in `getLineLanes` lanes.
  Vals readLines(Val position) const;
  /// The state before the row, in `getLineLanes` lanes; empty if there is none.
  Vals readInitial() const;
  /// A position past the end reaches into what follows the row in memory.
  void prefetch(Val position, Lanes lanes) const;
  void prefetchResult(Val position, Lanes lanes) const;

  /// The lanes are wide, or one vector, or part of one.
  Vals forEachVector(Term begin, Term end, const Vals &initial,
                     function_ref<Vals(Val, Lanes, const Vals &)> body) const;
  void forEachVector(Term begin, Term end,
                     function_ref<void(Val, Lanes)> body) const;
  /// The total of each line of what `term` gives, in `getLineLanes` lanes.
  /// `combine` must commute.
  Vals reduce(Term begin, Term end, const Vals &identity,
              function_ref<Vals(Val, Lanes)> term, Combine combine) const {
    return joinLanes(reduceInLanes(begin, end, identity, term, combine),
                     identity, combine);
  }
  /// The two halves of `reduce`.
  Vals reduceInLanes(Term begin, Term end, const Vals &identity,
                     function_ref<Vals(Val, Lanes)> term,
                     Combine combine) const;
  Vals joinLanes(const Vals &state, const Vals &identity,
                 Combine combine) const;

  /// The inclusive scan of each line within one vector. With a `reach`, each
  /// lane takes in only that many lanes before it.
  Vals scanLanes(Vals state, const Vals &identity, Combine combine,
                 bool isSum = false, Val reach = {}) const;
  /// For each lane, how many of those in use come before it in its line.
  Val countEarlier(Lanes lanes) const;
  /// Which lanes of the vector at `position` are the first of their line.
  Val startsLine(Val position, Lanes lanes) const;
  /// Gives each lane what its predecessor in the line holds, or `identity`.
  Vals shiftLanes(const Vals &state, const Vals &identity) const;
  /// What the last lane of each line holds, in `getLineLanes` lanes.
  Vals getLast(const Vals &state) const;

private:
  Val getOffset(Val position, Lanes lanes) const;
  /// Whether results are so many that this row had better bypass the cache, and
  /// it is aligned so that it can.
  Val shouldStream() const;
  int64_t getStreamingAlignment() const;
  /// The group of each of `numLanes` lanes, in the direction of travel.
  Val getGroups(int64_t numLanes) const;
  /// Gives each lane what its line holds in the lowest lanes.
  Vals spread(const Vals &lines) const;
  /// Gives each lane what its line holds in the group that `groups` names.
  Vals takeFrom(const Vals &state, Val groups) const;

  /// How a round of `scanLanes` leaves the lower halves as they are.
  enum class Round {
    /// They are combined with the identity.
    Identity,
    /// The same, where they are half a register: one instruction joins them.
    Insert,
    /// They are put back afterwards.
    Blend,
    /// They get the identity of a sum as -1 * +0, since +0 comes for free.
    NegatedZero
  };
  Round chooseRound(Type type, int64_t half, int64_t numLanes,
                    bool isSum) const;

  Machine machine;
  LineView view;
  Axis plane;
  int64_t width, unroll, lowestInner;
  bool reverse;
  Val step, streams;
  /// Divided once: LLVM moves no division out of a loop.
  Val groupOfLane, numGroups;
  SmallVector<int64_t, 2> likelySteps;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_LINES_ROWS_H
