//===- Scatter.h - What the CPU schedules of scatter_nd share ---*- C++ -*-===//
//
// No schedule needs atomics, and none lets the threads decide the order in
// which the updates of one element combine.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SCATTER_SCATTER_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SCATTER_SCATTER_H

#include "Kernel/CPU/Machine.h"
#include "Kernel/ScatterView.h"
#include "Kernel/Schedule.h"

namespace mlir::tk {

class Picker;

class Scatter {
public:
  Scatter(Emitter &e, const Machine &machine, ScatterKernelOp op);
  /// Builds the schedule that suits the sizes, or a branch between several.
  void emit() const;

private:
  static const Schedules<const Scatter> kSchedules, kCopies;
  static constexpr int64_t kNoRow = -1;
  /// What an update costs beyond its slice, in elements.
  static constexpr int64_t kIndexWork = 4;
  /// Single elements are taken this many at a time: a cache line of indices.
  static constexpr int64_t kUnroll = kCacheLineBytes / sizeof(int64_t);

  /// For Fibonacci hashing in 32 bits, which vectors can multiply.
  static constexpr int64_t kGoldenRatio = 0x9E3779B9;

  static Val ceilLog2(Val value);
  /// The place of one of `numSamples` in [0, size). The steps are uneven, so as
  /// not to fall in with a period of the indices.
  static Val findSample(Val sample, int64_t numSamples, Val size) {
    Val step = size / numSamples;
    return sample * step + sample % step;
  }

  /// Whether rounding once needs an element's whole sum in one place.
  bool needsWideSums() const {
    return element.isNarrow() && view.combiner.rounds() && !isUnique;
  }

  Val getWork() const { return count * (view.slice.getSize() + kIndexWork); }
  /// How many updates of `size` elements ahead memory is fetched.
  Val getPrefetchDistance(Val size) const {
    return clamp(cpu.scatterPrefetchBytes / element.getBytes() / size, 1,
                 cpu.scatterPrefetchUpdates);
  }
  /// Covers [begin, end) with whole vectors of falling widths, and no masks: a
  /// load can then take its data from the last store to the same slice.
  void forEachPiece(Term begin, Term end,
                    function_ref<void(Val, Lanes)> body) const;
  /// Builds `body` for each way to cover a slice of `size`. It gets the pieces
  /// of a short slice, which may overlap, and none for a long one.
  void withShortPieces(Val size, function_ref<void(const Pieces &)> body) const;
  static bool isSingleElement(const Pieces &pieces) {
    return pieces.size() == 1 && pieces.front().lanes.getWidth() == 1;
  }
  bool unrolls(const Pieces &pieces) const {
    return isSingleElement(pieces) && !holdsMath(view.op);
  }
  /// Combines `pieces` of `update` into `sums`, whose columns are `along`.
  void combineInto(const Access &sums, const Axis &along, const Reader &update,
                   ArrayRef<Piece> pieces) const;
  /// Fetches the rows that an update, which must exist, looks up.
  void prefetchLookups(const Reader &update) const {
    update.prefetchLookups(cpu.lookupPrefetchBytes, cpu.cachedBytes);
  }
  /// Fetches `kUnroll` indices of `stretch` and elements of `all`, far ahead of
  /// `update`. Amid random accesses, the processor loses track of both.
  static void prefetchStreams(const ScatterView &all,
                              const ScatterView &stretch, Val update);
  /// Fetches the indices some way ahead of a vector of them.
  void prefetchIndices(const ScatterView &stretch, Val update,
                       Lanes lanes) const;
  /// Checks all indices, and shows `visit` each at least once.
  void checkIndices(
      function_ref<void(Val update, Lanes, ScatterView::Place)> visit) const;
  void checkIndices() const;

  // ScatterPlanes.cpp
  struct Cut;
  class Plane;
  /// A dimension of the positions that is also a number of the index.
  std::optional<unsigned> findSharedDim() const;
  /// Whether the updates fall into parts that share no element, and the most
  /// that are worth a task each.
  Val hasParts() const;
  Val countParts() const;
  Val wantsPlanes() const;
  void applyPlanesInPlace() const;
  void applyPlanesThroughSums() const;
  void emitPlanes() const;

  // ScatterCopies.cpp
  class Copies;
  Val countCopies() const;
  Val wantsPrivateCopies() const;
  void emitPlainCopies() const;
  void emitPrivateCopies() const;

  // ScatterSlots.cpp
  class Slots;
  Val fitsSlots() const;
  /// Whether many updates of a sample would be slowed by the one before.
  /// False, with no sample taken, unless that `matters` and they fit slots.
  Val samplesClash(Val matters) const;
  void emitSlots() const;

  // ScatterOwners.cpp
  struct Ownership;
  Ownership divideDestination() const;
  void emitOwners() const;
  /// Applies `size` columns, from `begin` on, of the updates that `picker`
  /// lists as distances from `first`.
  void applyPicked(function_ref<Val(Val update)> getRow, const Picker &picker,
                   Val first, Val numPicked, Val begin, Val size) const;

  // ScatterHotRow.cpp
  struct HotRowSearch;
  Val countHotTasks() const;
  /// The row that most of a sample of the updates name, or `kNoRow`.
  Val sampleHotRow() const;
  /// The same, if that is worth looking for.
  Val findHotRow() const;
  /// `areHot` is a test for a `Picker`.
  void applyToHotRow(Val row, function_ref<Val(Val first)> areHot) const;

  // ScatterChains.cpp
  void emitChains() const;
  Buffer linkChains(const Buffer &rows) const;
  struct Part;
  /// These take the chain of updates of `row` that starts at `head`.
  void prefetchChain(const Part &part, Val head, Val row) const;
  void sumShortChain(const Part &part, const Buffer &next, Val head, Val row,
                     const Pieces &pieces) const;
  void sumLongChain(const Part &part, const Buffer &next, Val head, Val row,
                    Val rowAhead) const;

  Emitter &e;
  const CpuModel &cpu;
  ScatterView view;
  ElementType element;
  /// A slice is [strips, columns], and usually one strip.
  Axis columns, strips;
  Val count;
  int64_t width, indexWidth;
  bool isUnique;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SCATTER_SCATTER_H
