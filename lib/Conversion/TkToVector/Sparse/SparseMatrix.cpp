//===- SparseMatrix.cpp - CSR times a dense matrix ------------------------===//
//
// B is cut into panels of columns, at most half as wide as all registers. A row
// of the result stays in those while the entries of that row of A go by.
//
//===----------------------------------------------------------------------===//

#include "SparseShares.h"

using namespace mlir;
using namespace mlir::tk;

namespace {

class MatrixMultiplier {
public:
  MatrixMultiplier(const Machine &machine, const SparseView &view,
                   const SparseRows &a)
      : e(a.numEntries.getEmitter()), cpu(e.getCpu()), machine(machine),
        view(view), a(a), shares(view, a), element(view.dense.getElement()),
        packed(view.dense.isPlain() && machine.widensOnLoad(element)
                   ? element.getType()
                   : element.getWideType()),
        width(machine.getWidth(element)),
        panelVectors(std::clamp<int64_t>(
            cpu.sparsePanelRowBytes / (width * packed.getBytes()), 2,
            machine.getNumRegisters() / 2 / element.getNumParts())),
        panelColumns(panelVectors * width), panelStep(choosePanelStep()) {}

  void emit() const;

private:
  /// A share of the rows of the result, in one panel.
  struct Block {
    RowShares::Share share;
    Val column;
    /// Whether its columns of B are worth a copy.
    Val packs;
  };

  Val getRowBytes(Term numColumns) const {
    return max(e.index(numColumns) * element.getBytes(), kCacheLineBytes);
  }
  /// A panel gets half of the cache; the entries and the result take the rest.
  Val isCached(Term numColumns) const {
    return view.inner.getSize() <=
           cpu.privateCacheBytes / 2 / getRowBytes(numColumns);
  }

  /// Such rows are so little work that the processor looks ahead by itself, if
  /// their panel stays in the last-level cache.
  bool isNarrow(const Pieces &pieces) const {
    return static_cast<int64_t>(pieces.size()) <= cpu.sparseUnfetchedVectors;
  }

  /// Whether B is one panel that a copy would not improve.
  Val isPackedAlready() const {
    if (!view.dense.isPlain() || packed.getType() != element.getType())
      return e.boolean(false);
    const Access &b = view.dense.getInputs().front();
    Val size = view.columns.getSize();
    return (size <= panelColumns) & (size % width == 0) &
           (b.getStride(view.inner) == size) &
           b.getBuffer().isAligned(b.getOffset(), kCacheLineBytes);
  }

  /// Whether a row of a panel had better bypass the cache, and it can.
  Val shouldStream(const Access &row) const {
    int64_t bytes = row.getElement().getBytes();
    constexpr int64_t kMinStoreBytes = 16;
    if (!row.getStride(view.columns).is(1) || width * bytes < kMinStoreBytes)
      return e.boolean(false);
    Val size = view.rows.getSize() * view.columns.getSize();
    return (size >= cpu.streamingBytes / bytes) &
           row.getBuffer().isAligned(row.getOffset(),
                                     std::max(kCacheLineBytes, width * bytes));
  }

  SmallVector<Vals> sumSpan(const RowShares::Span &span, const Reader &dense,
                            const Pieces &pieces, Val prefetches) const;
  void accumulate(const Block &block, const Reader &dense, const Pieces &read,
                  const Pieces &written, Val prefetches) const;
  Val shouldPrefetch(const Pieces &pieces) const;
  void multiply(const Block &block, const Pieces &pieces) const;

  void multiplyPanel(const Block &block) const;
  Val choosePanelStep() const;
  Val estimateReuse(Val numColumns) const;
  Val countBands(Val threads) const;
  Val countShares(Val threads, Val numPanels, Val bands, Val mayPack,
                  Val reuse) const;

  Emitter &e;
  const CpuModel &cpu;
  const Machine &machine;
  const SparseView &view;
  const SparseRows &a;
  RowShares shares;
  ElementType element, packed;
  int64_t width, panelVectors, panelColumns;
  /// How far apart panels start: `panelColumns`, or half as far.
  Val panelStep;
};

} // namespace

/// A column in each cache line that `pieces` touch, however they are aligned.
static Vals getLineColumns(const Pieces &pieces, ElementType element) {
  const auto &[lastColumn, lanes] = pieces.back();
  size_t perLine = std::max<size_t>(
      kCacheLineBytes / element.getBytes() / lanes.getWidth(), 1);
  Vals columns;
  for (size_t i = 0; i < pieces.size(); i += perLine)
    columns.push_back(pieces[i].column);
  columns.push_back(lastColumn + lanes.getCount(lastColumn.getEmitter()) - 1);
  return columns;
}

/// The sum for each piece.
SmallVector<Vals> MatrixMultiplier::sumSpan(const RowShares::Span &span,
                                            const Reader &dense,
                                            const Pieces &pieces,
                                            Val prefetches) const {
  size_t numParts = element.getNumParts(), numSums = pieces.size() * numParts;
  int64_t lanes = pieces.front().lanes.getWidth();
  auto prefetch = [&](Val entry) {
    Val k =
        a.getColumn(min(entry + cpu.sparsePrefetchEntries, a.numEntries - 1));
    for (Val column : getLineColumns(pieces, element))
      dense.at(view.inner, k).at(view.columns, column).prefetch();
  };
  auto addEntry = [&](Val entry, const Vals &sums) {
    return a.withColumn(entry, view.inner.getSize(), sums, [&](Val k) {
      Vals value = splatParts(a.getValue(entry), lanes), next;
      Reader b = dense.at(view.inner, k);
      for (const Piece &piece : pieces)
        next.append(multiplyAdd(value,
                                b.read(view.columns, piece.column, piece.lanes),
                                ArrayRef(sums).slice(next.size(), numParts)));
      return next;
    });
  };

  Val zero = e.constant(getLaneType(element.getComputeType(), lanes), 0);
  Vals sums(numSums, zero);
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
        e.loop(span.begin, rest, unroll, Vals(unroll * numSums, zero),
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
  sums = e.loop(rest, span.end, 1, sums, [&](Val entry, const Vals &before) {
    // In so short a loop, one more taken branch would show.
    Val skips = !prefetches;
    e.when(isNarrow(pieces) ? likely(skips) : skips, nullptr,
           [&] { prefetch(entry); });
    return addEntry(entry, before);
  });
  return llvm::map_to_vector(llvm::seq(pieces.size()), [&](size_t piece) {
    return Vals(ArrayRef(sums).slice(piece * numParts, numParts));
  });
}

/// `dense` starts at the block's column.
void MatrixMultiplier::accumulate(const Block &block, const Reader &dense,
                                  const Pieces &read, const Pieces &written,
                                  Val prefetches) const {
  Val isWhole = e.boolean(written.back().column.is(panelColumns - width));
  shares.forEachSpan(block.share, [&](const RowShares::Span &span) {
    SmallVector<Vals> sums = sumSpan(span, dense, read, prefetches);
    auto write = [&](const Writer &row) {
      Writer to = row.at(view.columns, block.column);
      for (auto [sum, piece] : llvm::zip_equal(sums, written))
        to.write(sum, view.columns, piece.column, piece.lanes);
    };
    auto writeResult = [&](const Writer &row) {
      Access start = row.getDestination().at(view.columns, block.column);
      e.when(
          isWhole & shouldStream(start),
          [&] { write(row.streaming(width * start.getElement().getBytes())); },
          [&] {
            e.when(isWhole & prefetches, [&] {
              Access ahead = start.at(view.rows, cpu.sparsePrefetchRows);
              for (Val column : getLineColumns(written, ahead.getElement()))
                ahead.at(view.columns, column).prefetch(/*forWriting=*/true);
            });
            write(row);
          });
    };
    shares.write(span, writeResult, write);
  });
}

/// Prefetching changes the order of sums. So a panel that may be packed, which
/// depends on the threads, is never prefetched.
Val MatrixMultiplier::shouldPrefetch(const Pieces &pieces) const {
  int64_t numColumns =
      static_cast<int64_t>(pieces.size()) * pieces.front().lanes.getWidth();
  // With narrower rows, the instructions cost more than a few misses.
  bool isWide = numColumns * element.getBytes() > 2 * kCacheLineBytes;
  int64_t limit = isWide ? cpu.sparseUnfetchedBytes : cpu.cachedBytes;
  Val numRows = view.inner.getSize();
  Val overflows =
      !isCached(numColumns) & (numRows > limit / getRowBytes(numColumns));
  if (!isNarrow(pieces))
    return overflows;
  Val rowBytes =
      min(view.columns.getSize() * element.getBytes(), 2 * kCacheLineBytes);
  return overflows & (numRows > cpu.sharedCacheBytes / rowBytes);
}

/// In B, the rows of a block may straddle cache lines, and compete for a few
/// sets of the cache. A copy is dense and aligned, and needs no mask.
void MatrixMultiplier::multiply(const Block &block,
                                const Pieces &pieces) const {
  Reader dense = view.dense.at(view.columns, block.column);
  auto numVectors = static_cast<int64_t>(pieces.size());
  int64_t lanes = pieces.front().lanes.getWidth();
  auto multiplyPacked = [&] {
    Vals shape = {view.inner.getSize(), e.index(numVectors * lanes)};
    Access copy(Buffer::onHeap(packed.getType(), e.product(shape)), shape);
    Pieces whole = llvm::map_to_vector(llvm::seq(numVectors), [&](int64_t i) {
      return Piece{e.index(i * lanes), lanes};
    });
    e.loop(0, shape[0], 1, [&](Val k) {
      Reader row = dense.at(view.inner, k);
      for (auto [from, to] : llvm::zip_equal(pieces, whole))
        copy.at(view.inner, k)
            .store(row.read(view.columns, from.column, from.lanes),
                   view.columns, to.column, to.lanes);
    });
    accumulate(block, Reader(copy), whole, pieces, e.boolean(false));
    copy.getBuffer().free();
  };
  e.when(block.packs & isCached(numVectors * lanes), multiplyPacked, [&] {
    accumulate(block, dense, pieces, pieces, shouldPrefetch(pieces));
  });
}

void MatrixMultiplier::multiplyPanel(const Block &block) const {
  auto multiplyColumns = [&](Term count) {
    machine.withPieces(e.index(count), element, panelVectors,
                       [&](const Pieces &pieces) { multiply(block, pieces); });
  };
  Val numColumns = view.columns.getSize();
  if (!numColumns.getConstant()) {
    Val count = min(numColumns - block.column, panelStep);
    return e.when(
        count == panelColumns, [&] { multiplyColumns(panelColumns); },
        [&] { multiplyColumns(count); });
  }
  // In each of these branches, the panel's size is a constant.
  for (int64_t step : {panelColumns, panelColumns / 2})
    e.when(panelStep == step, [&] {
      Val rest = numColumns % step;
      Val isWhole = (rest == 0) |
                    ((numColumns > step) & (block.column < numColumns - rest));
      e.when(
          isWhole, [&] { multiplyColumns(step); },
          [&] { multiplyColumns(rest); });
    });
}

/// Half a panel may fit the cache where a whole one does not. That pays if it
/// is worth packing, and still has sums enough.
Val MatrixMultiplier::choosePanelStep() const {
  int64_t half = panelColumns / 2;
  Val halves =
      e.boolean(panelVectors / 2 >= cpu.sparseSums && !element.isNarrow()) &
      (view.columns.getSize() > panelColumns) & !isCached(panelColumns) &
      isCached(half) &
      (view.entries.getSize() / max(view.inner.getSize(), 1) >=
       cpu.sparseAmpleReuse / 2);
  return select(halves, half, panelColumns);
}

/// How often a row of a packed panel would be read if one task took all of A.
/// A large copy pushes B out of the cache, so its reads count for less.
Val MatrixMultiplier::estimateReuse(Val numColumns) const {
  Val numRows = view.inner.getSize();
  Val oversize =
      ceilDiv(numRows, cpu.sparseCheapPanelBytes / getRowBytes(numColumns));
  return a.numEntries / max(numRows, 1) / max(oversize, 1);
}

/// Where panels meet within cache lines of a narrow result, threads would pass
/// those back and forth. Each then gets a *band* of rows, in all panels.
Val MatrixMultiplier::countBands(Val threads) const {
  Val rowBytes = view.columns.getSize() * element.getBytes();
  return select((rowBytes % kCacheLineBytes != 0) &
                    (rowBytes <= cpu.sparseBandedRowBytes),
                threads, 1);
}

/// Many shares balance the threads. But each packs its panel anew, so n shares
/// leave each copy an nth of the reuse. If packing pays with the fewest shares
/// that occupy all threads, there are more only as far as reuse stays ample.
Val MatrixMultiplier::countShares(Val threads, Val numPanels, Val bands,
                                  Val mayPack, Val reuse) const {
  Val fewest = roundUp(ceilDiv(threads, numPanels), bands);
  Val most = ceilDiv(threads * cpu.segmentTasksPerThread, numPanels);
  Val count = select(mayPack & (reuse >= cpu.sparseMinReuse * fewest),
                     clamp(reuse / cpu.sparseAmpleReuse, fewest, most), most);
  return select(threads == 1, 1, roundUp(count, fewest));
}

/// Tasks are panels by shares of the rows. Neighbouring tasks have one panel,
/// within a band of shares. A single thread takes all panels in one task.
void MatrixMultiplier::emit() const {
  Val numColumns = view.columns.getSize();
  Val numPanels = ceilDiv(numColumns, panelStep);
  Val threads =
      countThreadsFor(shares.getCost() * (numColumns / 2 + kIndexWork));
  Val packedColumns = min(roundUp(numColumns, width), panelStep);
  Val mayPack = isCached(packedColumns) & !isPackedAlready();
  Val reuse = estimateReuse(packedColumns);
  Val bands = countBands(threads);
  Val numShares = countShares(threads, numPanels, bands, mayPack, reuse);
  Val panelsPerTask = select(threads == 1, numPanels, 1);

  e.parallel(numPanels * numShares / panelsPerTask, [&](Val task) {
    Block block;
    block.packs =
        !isPackedAlready() & (reuse >= cpu.sparseMinReuse * numShares);
    Val perBand = numShares / bands;
    Vals at = e.delinearize(task, {bands, numPanels, perBand});
    Val band = at[0], firstPanel = at[1], shareInBand = at[2];
    block.share = shares.getShare(band * perBand + shareInBand, numShares);
    e.loop(firstPanel, firstPanel + panelsPerTask, 1, [&](Val panel) {
      block.column = panel * panelStep;
      multiplyPanel(block);
    });
  });
  shares.finish(width);
}

void tk::multiplyByMatrix(const Machine &machine, const SparseView &view,
                          const SparseRows &a) {
  MatrixMultiplier(machine, view, a).emit();
}
