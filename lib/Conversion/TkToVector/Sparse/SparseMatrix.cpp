//===- SparseMatrix.cpp - CSR times a dense matrix ------------------------===//
//
// Each row of A goes through all of a panel of B in one go.
//
//===----------------------------------------------------------------------===//

#include "SparseShares.h"
#include "StagedRows.h"

using namespace mlir;
using namespace mlir::tk;

namespace {

class MatrixMultiplier {
public:
  MatrixMultiplier(const Machine &machine, const SparseView &view,
                   const SparseRows &a)
      : e(a.numEntries.getEmitter()), cpu(e.getCpu()), machine(machine),
        view(view), a(a), shares(view, a), panels(machine, view),
        panelStep(choosePanelStep()),
        numPanels(ceilDiv(view.columns.getSize(), panelStep)),
        takesWholeRows((numPanels > 1) &
                       (panels.suitsWholeRows(view.inner.getSize()) |
                        panels.hasLittleReuse(view.entries.getSize()))),
        prefetchDistance(
            panels.getPrefetchDistance(select(takesWholeRows, numPanels, 1))) {}

  void emit() const;

private:
  Val isCached(Term numColumns) const {
    return panels.isCached(view.inner.getSize(), numColumns);
  }

  Vals sumSpan(const RowShares::Span &span, const Panel &panel,
               const PanelRows &b, Val prefetches) const;
  void multiply(const RowShares::Share &share, const Panel &panel, Val packs,
                const StagedRows &staged) const;
  void forEachStretch(const RowShares::Share &share, const StagedRows &staged,
                      function_ref<void(const RowShares::Share &)> body) const;
  void runTask(const RowShares::Share &share, Val firstPanel, Val endPanel,
               Val packs) const;

  Val choosePanelStep() const;
  Val estimateReuse(Val numColumns) const;

  Emitter &e;
  const CpuModel &cpu;
  const Machine &machine;
  const SparseView &view;
  const SparseRows &a;
  RowShares shares;
  Panels panels;
  /// How far apart panels start.
  Val panelStep;
  Val numPanels, takesWholeRows, prefetchDistance;
};

} // namespace

/// Prefetching changes the order of sums. So a panel that may be packed, which
/// depends on the threads, is never prefetched.
Vals MatrixMultiplier::sumSpan(const RowShares::Span &span, const Panel &panel,
                               const PanelRows &b, Val prefetches) const {
  auto addEntry = [&](Val entry, const Vals &sums) {
    return a.withColumn(entry, view.inner.getSize(), sums, [&](Val k) {
      return b.addProduct(a.getValue(entry), k, sums);
    });
  };

  Vals sums = panel.getZeros();
  size_t numSums = sums.size();
  Val rest = span.begin;
  // Several sets of sums hide the latency of an addition, in rows that are long
  // enough to pay for a second loop.
  if (size_t unroll = cpu.sparseSums / numSums; unroll > 1) {
    auto setOf = [&](const Vals &sets, size_t set) {
      return Vals(ArrayRef(sets).slice(set * numSums, numSums));
    };
    Val pays = !prefetches &
               (a.numEntries >= view.rows.getSize() * cpu.sparseUnrolledRow);
    rest = select(pays, span.end - (span.end - span.begin) % unroll, rest);
    Vals sets =
        e.loop(span.begin, rest, unroll, Vals(unroll * numSums, sums.front()),
               [&](Val entry, const Vals &before) {
                 Vals after;
                 for (size_t set : llvm::seq(unroll))
                   after.append(addEntry(entry + set, setOf(before, set)));
                 return after;
               });
    sums = setOf(sets, 0);
    for (size_t set : llvm::seq<size_t>(1, unroll))
      sums = add(sums, setOf(sets, set));
  }
  return e.loop(rest, span.end, 1, sums, [&](Val entry, const Vals &before) {
    // In so short a loop, one more taken branch would show.
    Val skips = !prefetches;
    e.when(panel.isNarrow() ? likely(skips) : skips, nullptr, [&] {
      b.prefetch(a.getColumn(min(entry + prefetchDistance, a.numEntries - 1)));
    });
    return addEntry(entry, before);
  });
}

void MatrixMultiplier::multiply(const RowShares::Share &share,
                                const Panel &panel, Val packs,
                                const StagedRows &staged) const {
  auto accumulate = [&](const PanelRows &b, Val prefetches, Val stages) {
    shares.forEachSpan(share, [&](const RowShares::Span &span) {
      Vals sums = sumSpan(span, panel, b, prefetches);
      shares.write(
          span,
          [&](const Writer &row) {
            e.when(
                stages, [&] { panel.write(sums, staged.redirect(row, 0)); },
                [&] {
                  panel.writeResult(sums, row, prefetches,
                                    cpu.sparsePrefetchRows);
                });
          },
          [&](const Writer &row) { panel.write(sums, row); });
    });
  };
  Val numRows = view.inner.getSize();
  e.when(
      packs & isCached(panel.getNumColumns()),
      [&] {
        Access copy = panel.makeCopy(numRows);
        accumulate(panel.pack(copy, 0, numRows),
                   /*prefetches=*/e.boolean(false),
                   /*stages=*/e.boolean(false));
        copy.getBuffer().free();
      },
      [&] {
        accumulate(panel.getRows(), panel.shouldPrefetch(numRows),
                   staged.areUsed());
      });
}

/// Half a panel may fit the cache where a whole one does not. That pays if it
/// is worth packing, and still has sums enough.
Val MatrixMultiplier::choosePanelStep() const {
  int64_t whole = panels.getNumColumns(), half = whole / 2;
  Val halves = e.boolean(panels.getNumVectors() / 2 >= cpu.sparseSums &&
                         !view.dense.getElement().isNarrow()) &
               (view.columns.getSize() > whole) & !isCached(whole) &
               isCached(half) &
               (view.entries.getSize() / max(view.inner.getSize(), 1) >=
                cpu.sparseAmpleReuse / 2);
  return select(halves, half, whole);
}

/// How often a row of a packed panel would be read if one task took all of A.
/// A large copy pushes B out of the cache, so its reads count for less.
Val MatrixMultiplier::estimateReuse(Val numColumns) const {
  Val numRows = view.inner.getSize();
  Val oversize = ceilDiv(numRows, cpu.sparseCheapPanelBytes /
                                      panels.getRowBytes(numColumns));
  return a.numEntries / max(numRows, 1) / max(oversize, 1);
}

/// The spans of `share` that go through a task's panels together: all, or for
/// whole rows about as many as are prefetched, or one if rows are staged.
void MatrixMultiplier::forEachStretch(
    const RowShares::Share &share, const StagedRows &staged,
    function_ref<void(const RowShares::Share &)> body) const {
  if (takesWholeRows.is(false))
    return body(share);
  Val numRows = share.endSegment - share.firstSegment;
  Val count = numRows + (share.endFragment - share.firstFragment);
  Val few =
      select(staged.areUsed(), 1,
             prefetchDistance * view.rows.getSize() / max(a.numEntries, 1));
  forEachRange(e, 0, count, max(select(takesWholeRows, few, count), 1),
               [&](Val from, Val to) {
                 body({share.firstSegment + min(from, numRows),
                       share.firstSegment + min(to, numRows),
                       share.firstFragment + max(from - numRows, 0),
                       share.firstFragment + max(to - numRows, 0)});
               });
}

void MatrixMultiplier::runTask(const RowShares::Share &share, Val firstPanel,
                               Val endPanel, Val packs) const {
  StagedRows staged(machine, view, takesWholeRows, /*numRows=*/1);
  auto flush = [&](const RowShares::Span &span) {
    auto toResult = [&](const Writer &row) {
      staged.flush(0, row);
      staged.prefetch(row.at(view.rows, cpu.sparsePrefetchRows));
    };
    shares.write(span, toResult, /*toScratch=*/[](const Writer &) {});
  };
  forEachStretch(share, staged, [&](const RowShares::Share &stretch) {
    e.loop(firstPanel, endPanel, 1, [&](Val panel) {
      Val column = panel * panelStep;
      panels.withPieces(column, panelStep, [&](const Pieces &pieces) {
        multiply(stretch, Panel(panels, column, pieces), packs, staged);
      });
    });
    e.when(staged.areUsed(), [&] { shares.forEachSpan(stretch, flush); });
  });
  staged.free();
}

/// A single thread takes all panels in one task, as does any that takes whole
/// rows.
void MatrixMultiplier::emit() const {
  Val numColumns = view.columns.getSize();
  Val threads = panels.countThreads(shares.getCost());
  Val packedColumns = min(roundUp(numColumns, panels.getWidth()), panelStep);
  Val mayPack = isCached(packedColumns) & !panels.isPackedAlready();
  Val reuse = estimateReuse(packedColumns);
  Val bands = panels.countBands(threads);
  Val panelsPerTask = select((threads == 1) | takesWholeRows, numPanels, 1);
  Val numGroups = numPanels / panelsPerTask;
  Val numShares = panels.countShares(threads, numGroups, mayPack, reuse, bands);

  Val packs = !panels.isPackedAlready() & !takesWholeRows &
              (reuse >= cpu.sparseMinReuse * numShares);
  forEachPanelTask(numGroups, numShares, bands, [&](Val panel, Val share) {
    runTask(shares.getShare(share, numShares), panel, panel + panelsPerTask,
            packs);
  });
  shares.finish(panels.getWidth());
}

void tk::multiplyByPanels(const Machine &machine, const SparseView &view,
                          const SparseRows &a) {
  MatrixMultiplier(machine, view, a).emit();
}
