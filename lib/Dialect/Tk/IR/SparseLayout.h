//===- SparseLayout.h - The words that tk.sparse_layout gives ---*- C++ -*-===//
//
// Rows are cut into *bands* and columns into *blocks*, which makes tiles. In a
// tile, the rows are sorted by their number of entries, and each eight form a
// *slice*, with a lane each. Its nth *step* has a slot for the nth entry of
// each lane. Three rows of one tile, in a slice of four lanes:
//
//   row 0: a . b .      lanes    row 1   row 0   row 2   none
//   row 1: c d . e      step 0     c       a       f      -
//   row 2: . f . .      step 1     d       b       -      -
//                       step 2     e       -       -      -
//
// So loops over neighbouring rows end together, and a block of B serves a whole
// band from the cache. A long row takes several lanes, as *fragments*.
//
//   header   the words of `Header`
//   tiles    the first slice and the first step of each, band by band, and then
//            the numbers of all slices and steps
//   lanes    a word of `Lane` for each lane of each slice
//   columns  for each slot, its column within the block; 0 if it is empty
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_DIALECT_TK_IR_SPARSELAYOUT_H
#define TK_LIB_DIALECT_TK_IR_SPARSELAYOUT_H

#include "Emit/Emitter.h"

#include <functional>

namespace mlir::tk::layout {

/// Changes with the meaning of any word.
constexpr int64_t kVersion = 0x746b0001;
constexpr int64_t kLanes = 8, kMaxBandRows = 256, kMaxLength = 255;
/// Sizes and the numbers of entries fit a word.
constexpr int64_t kMaxSize = std::numeric_limits<int32_t>::max();

enum Header {
  kMark,
  kRows,
  kColumns,
  kBandRows,
  kBlockColumns,
  kSlices,
  kSteps,
  kHeaderWords
};

// A layout is made by the compiler or by generated code, so an `Int` is int64_t
// or `Val`. These are the formulas of Emitter.h for the first.
inline int64_t min(int64_t lhs, int64_t rhs) { return std::min(lhs, rhs); }
inline int64_t max(int64_t lhs, int64_t rhs) { return std::max(lhs, rhs); }
inline int64_t ceilDiv(int64_t lhs, int64_t rhs) {
  return (lhs + rhs - 1) / rhs;
}
inline int64_t select(bool condition, int64_t whenTrue, int64_t whenFalse) {
  return condition ? whenTrue : whenFalse;
}

/// The header, and where it puts the other words.
template <typename Int>
struct Geometry {
  Int countBands() const { return ceilDiv(numRows, bandRows); }
  Int countBlocks() const { return max(ceilDiv(numColumns, blockColumns), 1); }
  Int countTiles() const { return countBands() * countBlocks(); }
  Int countRows(Int band) const {
    return min(numRows - band * bandRows, bandRows);
  }

  static Int findTile(Int tile) { return tile * 2 + int64_t{kHeaderWords}; }
  /// Slices and steps are aligned as vectors.
  Int findSlice(Int slice) const {
    return (ceilDiv(findTile(countTiles() + 1), kLanes) + slice) * kLanes;
  }
  Int findStep(Int step) const { return findSlice(numSlices) + step * kLanes; }
  Int countWords() const { return findStep(numSteps); }

  Int numRows, numColumns, bandRows, blockColumns, numSlices, numSteps;
};

/// A row or a fragment. A lane that holds neither is 0, and adds nothing to the
/// first row.
template <typename Int>
struct Lane {
  static constexpr int64_t kLengthShift = 8;
  /// Whether no lane before it, or none after it, has the same row.
  static constexpr int64_t kIsFirst = 1 << 16, kIsLast = 1 << 17;

  /// Within the band.
  Int getRow() const { return word & (kMaxBandRows - 1); }
  Int getLength() const { return (word >> kLengthShift) & kMaxLength; }
  auto isFirst() const { return (word & kIsFirst) != 0; }
  auto isLast() const { return (word & kIsLast) != 0; }

  Int word;
};

struct Tile {
  Val firstRow, numRows, firstColumn, numColumns;
  Val firstSlice, endSlice, firstStep, endStep;
};

/// Reads a layout that may be damaged, or no layout at all.
class Words {
public:
  /// Gives `width` words from `position` on, as i32.
  using Load = std::function<Val(Val position, int64_t width)>;

  /// Reads the header, if `size` words can hold one.
  Words(Val size, Load load);
  static Words ofTensor(Emitter &e, Value tensor);

  /// Fails the call unless the header agrees with the size. All that follows
  /// relies on that.
  void checkHeader() const;
  const Geometry<Val> &getGeometry() const { return geometry; }
  Val get(Val position) const;

  Tile getTile(Val band, Val block) const;
  /// Whether the slices, steps and rows that `tile` names are in bounds, as all
  /// below needs. If it has steps, it then has columns. These two read `width`
  /// words at a time.
  Val hasSoundSlices(const Tile &tile, int64_t width) const;
  Val hasSoundColumns(const Tile &tile, int64_t width) const;
  /// Both.
  Val isSound(const Tile &tile) const;
  static void checkTile(Val isSound, Val firstRow);

  Lane<Val> getLane(Val slice, Term lane) const;
  /// Calls `body` with each slice and its first step.
  Vals forEachSlice(
      const Tile &tile, const Vals &initial,
      function_ref<Vals(Val slice, Val step, const Vals &carried)> body) const;
  void forEachSlice(const Tile &tile,
                    function_ref<void(Val slice, Val step)> body) const;
  /// Calls `body` with each slot that is not empty, and its place in A; or with
  /// those of `onlyRow`.
  Vals forEachEntry(
      const Tile &tile, const Vals &initial,
      function_ref<Vals(Val slot, Val row, Val column, const Vals &)> body,
      Val onlyRow = {}) const;

private:
  Emitter &e;
  Load load;
  Val hasValidHeader;
  Geometry<Val> geometry;
};

} // namespace mlir::tk::layout

#endif // TK_LIB_DIALECT_TK_IR_SPARSELAYOUT_H
