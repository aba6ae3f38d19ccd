//===- Panels.h - B and the result, in panels of columns --------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_PANELS_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_PANELS_H

#include "Kernel/CPU/Machine.h"
#include "Kernel/ProductView.h"

namespace mlir::tk {

/// The work of an entry, beside half a unit for each column of the result.
constexpr int64_t kIndexWork = 4;

/// Calls `use` on a `dense` with contiguous rows, which may be a copy.
void withContiguousRows(const Machine &machine, const ProductView &view,
                        function_ref<void(const Reader &dense)> use);

/// Whether the result is so large that it had better bypass the caches, and
/// vectors of `width` can do so where they are aligned.
Val wantsStreaming(const ProductView &view, int64_t width);

/// Runs `body` in parallel for each panel and each share of the rows.
/// Neighbouring tasks have one panel, within one of `numBands` equal bands of
/// shares.
void forEachPanelTask(Val numPanels, Val numShares, Val numBands,
                      function_ref<void(Val panel, Val share)> body);

/// A panel is at most half as wide as all registers, so that a row of the
/// result stays in those while the entries of that row of A go by.
class Panels {
public:
  /// `view.dense` has contiguous rows.
  Panels(const Machine &machine, const ProductView &view);

  int64_t getWidth() const { return width; }
  /// Of a whole panel.
  int64_t getNumVectors() const { return numVectors; }
  int64_t getNumColumns() const { return numVectors * width; }
  /// What a row of so many columns takes of the caches.
  Val getRowBytes(Term numColumns) const;
  /// A panel gets half of the cache; the entries and the result take the rest.
  Val isCached(Val numRows, Term numColumns) const;
  /// Whether B is one panel that a copy would not improve.
  Val isPackedAlready() const;
  /// Scratch memory for the sums of `numRows` in any panel. The caller frees
  /// it.
  Buffer makeSums(Val numRows) const;

  /// Whether a few rows should go through all panels before the next ones. If
  /// no panel stays in a cache, whole rows of B come from memory more quickly.
  Val suitsWholeRows(Val numRows) const;
  /// So they do from the last cache, unless a panel's rows are read often.
  Val hasLittleReuse(Val numEntries) const;
  /// How many entries ahead to prefetch, if each goes through `numPanels`.
  Val getPrefetchDistance(Val numPanels) const;

  /// How many threads `cost` entries keep busy.
  Val countThreads(Val cost) const;
  /// Threads that wrote the panels of one short row would fetch one another's
  /// cache lines. Each then gets a *band* of rows, in all panels.
  Val countBands(Val threads) const;
  /// Into how many shares to cut the rows, a multiple of `multiple`. If one
  /// task took them all, it would read a packed row `reuse` times.
  Val countShares(Val threads, Val numPanels, Val mayPack, Val reuse,
                  Term multiple = 1) const;
  /// Calls `body` with the pieces of the panel at `column`, where panels start
  /// `step` apart: as far as a whole one is wide, or half as far.
  void withPieces(Val column, Term step,
                  function_ref<void(const Pieces &)> body) const;

private:
  friend class Panel;

  Emitter &e;
  const CpuModel &cpu;
  const Machine &machine;
  const ProductView &view;
  ElementType element, packed;
  int64_t width, numVectors;
};

/// The rows of B in one panel, where they lie or in a copy.
struct PanelRows {
  /// `sums` plus `value` times row `k`.
  Vals addProduct(const Vals &value, Val k, const Vals &sums) const;
  void prefetch(Val k) const;

  Reader dense;
  const ProductView &view;
  Pieces pieces;
};

/// One panel. Its *sums* are the parts of one piece after those of another.
class Panel {
public:
  Panel(const Panels &panels, Val column, const Pieces &pieces);

  int64_t getNumVectors() const { return static_cast<int64_t>(pieces.size()); }
  int64_t getNumColumns() const {
    return getNumVectors() * pieces.front().lanes.getWidth();
  }
  Vals getZeros() const;

  /// Such rows are so little work that the processor looks ahead by itself, if
  /// their panel stays in the last-level cache.
  bool isNarrow() const;
  /// Whether to prefetch from `numRows` of B. A panel that is cached never is.
  Val shouldPrefetch(Val numRows) const;

  /// The rows of B from `first` on.
  PanelRows getRows(Term first = 0) const;
  /// In B, the rows of a panel may straddle cache lines, and compete for a few
  /// sets of the cache. A copy is dense and aligned, and needs no mask. The
  /// caller frees it.
  Access makeCopy(Val numRows) const;
  PanelRows pack(const Access &copy, Term first, Val numRows) const;

  /// The `n`th stretch of `memory` that holds the sums of `numRows`.
  Access getSums(const Buffer &memory, Val numRows, Term n = 0) const;
  Vals loadSums(const Access &scratch, Val row) const;
  void storeSums(const Vals &sums, const Access &scratch, Val row) const;

  /// Writes `sums` to the panel's part of `row`.
  void write(const Vals &sums, const Writer &row) const;
  /// The same for the result, which may be streamed. If not, and `prefetches`,
  /// this fetches the row that is so many rows `ahead`.
  void writeResult(const Vals &sums, const Writer &row, Val prefetches,
                   Term ahead = 0) const;

private:
  Val shouldStream(const Access &row) const;
  Vals getSum(const Vals &sums, size_t piece) const;

  const Panels &panels;
  Emitter &e;
  const ProductView &view;
  Val column;
  /// Where its vectors lie in B and the result, and in scratch memory.
  Pieces pieces, whole;
};

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_PANELS_H
