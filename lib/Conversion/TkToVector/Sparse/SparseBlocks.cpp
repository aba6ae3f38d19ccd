//===- SparseBlocks.cpp - CSR with long rows, times a dense matrix --------===//
//
// A panel of B is cut into blocks of rows, each small enough for a cache. A
// band of rows of A goes through one block after another. Each row has a
// cursor, and takes entries for as long as they lie in the block. If its
// columns ascend, none is left at the end; any that are take B where it lies.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

using namespace mlir;
using namespace mlir::tk;

namespace {

class BlockMultiplier {
public:
  BlockMultiplier(const Machine &machine, const SparseView &view,
                  const SparseRows &a)
      : e(a.numEntries.getEmitter()), cpu(e.getCpu()), view(view), a(a),
        panels(machine, view), numRows(view.rows.getSize()),
        numInner(view.inner.getSize()), numBlocks(countBlocks()),
        blockRows(ceilDiv(numInner, numBlocks)) {}

  Val isWorthwhile() const;
  void emit() const;

private:
  struct Cursor {
    Val entry;
    Vals sums;
    auto tie() { return std::tie(entry, sums); }
  };

  Val countBlocks() const;
  Val getReuse() const { return a.numEntries / max(numInner, 1); }
  Val doColumnsAscend(Val row) const;

  Cursor advance(const Cursor &start, Val end, const PanelRows &b, Val first,
                 Val count) const;
  void finishRow(Val row, const Cursor &cursor, const Panel &panel) const;
  void multiply(Val begin, Val end, const Panel &panel) const;

  Emitter &e;
  const CpuModel &cpu;
  const SparseView &view;
  const SparseRows &a;
  Panels panels;
  Val numRows, numInner, numBlocks, blockRows;
};

} // namespace

/// Each block costs a row a mispredicted branch, and the load and the store of
/// its sums. So blocks fit the first-level cache only if rows are long enough.
Val BlockMultiplier::countBlocks() const {
  Val fitting =
      max(cpu.sparseBlockBytes / panels.getRowBytes(panels.getNumColumns()), 1);
  return max(min(ceilDiv(numInner, fitting),
                 a.numEntries / numRows / cpu.sparseBlockEntries),
             1);
}

/// Judges by the row's first entries.
Val BlockMultiplier::doColumnsAscend(Val row) const {
  auto [begin, end] = a.getRange(row);
  return iterate(e, begin + 1, min(end, begin + cpu.sparseBlockEntries), 1,
                 e.boolean(true), [&](Val entry, Val soFar) {
                   return soFar &
                          (a.getColumn(entry - 1) <= a.getColumn(entry));
                 });
}

Val BlockMultiplier::isWorthwhile() const {
  Val suitsSizes = (2 * view.columns.getSize() > panels.getNumColumns()) &
                   (numBlocks > 2) &
                   panels.isCached(blockRows, panels.getNumColumns()) &
                   (getReuse() >= 4 * cpu.sparseMinReuse);
  return e.choose(
      suitsSizes,
      [&] {
        Val early = doColumnsAscend(numRows / 3);
        return Vals{early & doColumnsAscend(numRows * 2 / 3)};
      },
      [&] { return Vals{e.boolean(false)}; })[0];
}

/// Takes the entries before `end` that lie in `count` rows of B from `first`
/// on.
BlockMultiplier::Cursor BlockMultiplier::advance(const Cursor &start, Val end,
                                                 const PanelRows &b, Val first,
                                                 Val count) const {
  auto getRow = [&](Val entry) { return a.getColumn(entry) - first; };
  auto goesOn = [&](const Cursor &cursor) {
    return e.choose(
        likely(cursor.entry < end),
        [&] { return Vals{unsignedLess(getRow(cursor.entry), count)}; },
        [&] { return Vals{e.boolean(false)}; })[0];
  };
  return iterateWhile(e, start, goesOn, [&](const Cursor &cursor) {
    Val k = getRow(cursor.entry);
    return Cursor{cursor.entry + 1,
                  b.addProduct(a.getValue(cursor.entry), k, cursor.sums)};
  });
}

void BlockMultiplier::finishRow(Val row, const Cursor &cursor,
                                const Panel &panel) const {
  Vals sums = e.loop(cursor.entry, a.getRange(row).second, 1, cursor.sums,
                     [&](Val entry, const Vals &before) {
                       return a.withColumn(entry, numInner, before, [&](Val k) {
                         return panel.getRows().addProduct(a.getValue(entry), k,
                                                           before);
                       });
                     });
  panel.writeResult(sums, view.writer.at(view.rows, row), e.boolean(false));
}

/// The rows [begin, end) of the result, in bands of equal size.
void BlockMultiplier::multiply(Val begin, Val end, const Panel &panel) const {
  Val numBands = max(ceilDiv(end - begin, cpu.sparseBandRows), 1);
  Val bandRows = max(ceilDiv(end - begin, numBands), 1);
  Access copy = panel.makeCopy(blockRows);
  Access sums = panel.getSums(panels.makeSums(bandRows), bandRows);
  Buffer entries = Buffer::onHeap(e.getIndexType(), bandRows);
  auto multiplyBlock = [&](Val firstRow, Val size, Val block) {
    Val first = block * blockRows;
    Val count = clamp(numInner - first, 0, blockRows);
    PanelRows b = panel.pack(copy, first, count);
    e.loop(0, size, 1, [&](Val i) {
      a.prefetch(entries.get(min(i + cpu.sparsePrefetchRows, size - 1)));
      Vals before = e.choose(
          block == 0, [&] { return panel.getZeros(); },
          [&] { return panel.loadSums(sums, i); });
      Val row = firstRow + i;
      Cursor cursor = advance({entries.get(i), before}, a.getRange(row).second,
                              b, first, count);
      e.when(
          block == numBlocks - 1, [&] { finishRow(row, cursor, panel); },
          [&] {
            entries.set(i, cursor.entry);
            panel.storeSums(cursor.sums, sums, i);
          });
    });
  };
  forEachRange(e, begin, end, bandRows, [&](Val from, Val to) {
    e.loop(from, to, 1,
           [&](Val row) { entries.set(row - from, a.getRange(row).first); });
    e.loop(0, numBlocks, 1,
           [&](Val block) { multiplyBlock(from, to - from, block); });
  });
  for (const Buffer &buffer : {copy.getBuffer(), sums.getBuffer(), entries})
    buffer.free();
}

void BlockMultiplier::emit() const {
  int64_t step = panels.getNumColumns();
  Val numPanels = ceilDiv(view.columns.getSize(), step);
  Val threads = panels.countThreads(a.numEntries);
  Val bands = panels.countBands(threads);
  Val numShares = panels.countShares(threads, numPanels, e.boolean(true),
                                     getReuse(), bands);
  forEachPanelTask(numPanels, numShares, bands, [&](Val panel, Val number) {
    Val column = panel * step;
    auto share = getShareByCost(numRows, a.numEntries, number, numShares,
                                [&](Val row) { return a.getRange(row).first; });
    panels.withPieces(column, step, [&](const Pieces &pieces) {
      multiply(share.first, share.second, Panel(panels, column, pieces));
    });
  });
}

Val tk::areBlocksWorthwhile(const Machine &machine, const SparseView &view,
                            const SparseRows &a) {
  return BlockMultiplier(machine, view, a).isWorthwhile();
}

void tk::multiplyByBlocks(const Machine &machine, const SparseView &view,
                          const SparseRows &a) {
  BlockMultiplier(machine, view, a).emit();
}
