//===- Panels.cpp - B and the result, in panels of columns ----------------===//

#include "Panels.h"

using namespace mlir;
using namespace mlir::tk;

void tk::withContiguousRows(const Machine &machine, const ProductView &view,
                            function_ref<void(const Reader &)> use) {
  Vals shape = {view.inner.getSize(), view.columns.getSize()};
  if (shape[1].is(1) ||
      llvm::all_of(view.dense.getInputs(), [&](const Access &input) {
        return input.getStride(view.columns).is(1);
      }))
    return use(view.dense);

  Emitter &e = shape[0].getEmitter();
  ElementType element = view.dense.getElement();
  int64_t width = machine.getWidth(element);
  Access copy(Buffer::onHeap(element.getType(), e.product(shape)), shape);
  // A few rows at a time, so that the cache lines of a transpose are used up.
  int64_t rowsAtOnce = e.getCpu().sparseContiguousRows;
  auto copyRows = [&](Val begin, Val end) {
    forEachVector(e, 0, shape[1], width, [&](Val column, Lanes lanes) {
      e.loop(begin, end, 1, [&](Val row) {
        copy.at(view.inner, row)
            .store(view.dense.at(view.inner, row)
                       .read(view.columns, column, lanes),
                   view.columns, column, lanes);
      });
    });
  };
  parallelRanges(
      e, shape[0], 2 * shape[1],
      [&](Val from, Val to) {
        forEachRange(e, from, to, rowsAtOnce, copyRows);
      },
      rowsAtOnce);
  use(Reader(copy));
  copy.getBuffer().free();
}

void tk::forEachPanelTask(Val numPanels, Val numShares, Val numBands,
                          function_ref<void(Val, Val)> body) {
  Emitter &e = numPanels.getEmitter();
  e.parallel(numPanels * numShares, [&](Val task) {
    Val perBand = numShares / numBands;
    Vals at = e.delinearize(task, {numBands, numPanels, perBand});
    Val band = at[0], panel = at[1], shareInBand = at[2];
    body(panel, band * perBand + shareInBand);
  });
}

Val tk::wantsStreaming(const ProductView &view, int64_t width) {
  const Access &result = view.writer.getDestination();
  int64_t bytes = result.getElement().getBytes();
  constexpr int64_t kMinStoreBytes = 16;
  Val size = view.rows.getSize() * view.columns.getSize();
  return (size >= getCpu(size).streamingBytes / bytes) &
         (result.getStride(view.columns).is(1) &&
          width * bytes >= kMinStoreBytes);
}

//===----------------------------------------------------------------------===//
// All panels
//===----------------------------------------------------------------------===//

Panels::Panels(const Machine &machine, const ProductView &view)
    : e(view.rows.getSize().getEmitter()), cpu(e.getCpu()), machine(machine),
      view(view), element(view.dense.getElement()),
      packed(view.dense.isPlain() && machine.widensOnLoad(element)
                 ? element.getType()
                 : element.getWideType()),
      width(machine.getWidth(element)),
      numVectors(std::clamp<int64_t>(
          cpu.sparsePanelRowBytes / (width * packed.getBytes()), 2,
          machine.getNumRegisters() / 2 / element.getNumParts())) {}

Val Panels::getRowBytes(Term numColumns) const {
  return max(e.index(numColumns) * element.getBytes(), kCacheLineBytes);
}

Val Panels::isCached(Val numRows, Term numColumns) const {
  return numRows <= cpu.privateCacheBytes / 2 / getRowBytes(numColumns);
}

Val Panels::isPackedAlready() const {
  if (!view.dense.isPlain() || packed.getType() != element.getType())
    return e.boolean(false);
  const Access &b = view.dense.getInputs().front();
  Val size = view.columns.getSize();
  return (size <= getNumColumns()) & (size % width == 0) &
         (b.getStride(view.inner) == size) &
         b.getBuffer().isAligned(b.getOffset(), kCacheLineBytes);
}

Buffer Panels::makeSums(Val numRows) const {
  return Buffer::onHeap(element.getWideType(), numRows * getNumColumns());
}

Val Panels::suitsWholeRows(Val numRows) const {
  return !isCached(numRows, getNumColumns() / 2) &
         (numRows > cpu.cachedBytes / getRowBytes(getNumColumns()));
}

Val Panels::hasLittleReuse(Val numEntries) const {
  return numEntries < view.inner.getSize() * cpu.sparsePanelReuse;
}

Val Panels::getPrefetchDistance(Val numPanels) const {
  return max(cpu.sparsePrefetchEntries / numPanels,
             llvm::divideCeil(cpu.sparsePrefetchEntries, 4));
}

Val Panels::countThreads(Val cost) const {
  return countThreadsFor(cost * (view.columns.getSize() / 2 + kIndexWork));
}

Val Panels::countBands(Val threads) const {
  Val rowBytes = view.columns.getSize() * element.getBytes();
  return select(rowBytes <= cpu.sparseBandedRowBytes, threads, 1);
}

// Many shares balance the threads. But each packs its panel anew, so n shares
// leave each copy an nth of the reuse. If packing pays with the fewest shares
// that occupy all threads, there are more only as far as reuse stays ample.
Val Panels::countShares(Val threads, Val numPanels, Val mayPack, Val reuse,
                        Term multiple) const {
  Val fewest = roundUp(ceilDiv(threads, numPanels), multiple);
  Val most = ceilDiv(threads * cpu.segmentTasksPerThread, numPanels);
  Val count = select(mayPack & (reuse >= cpu.sparseMinReuse * fewest),
                     clamp(reuse / cpu.sparseAmpleReuse, fewest, most), most);
  return select(threads == 1, 1, roundUp(count, fewest));
}

void Panels::withPieces(Val column, Term step,
                        function_ref<void(const Pieces &)> body) const {
  auto cover = [&](Term count) {
    machine.withPieces(e.index(count), element, numVectors, body);
  };
  Val numColumns = view.columns.getSize();
  if (!numColumns.getConstant()) {
    Val count = min(numColumns - column, step);
    return e.when(
        count == getNumColumns(), [&] { cover(getNumColumns()); },
        [&] { cover(count); });
  }
  // In each of these branches, the panel's size is a constant.
  for (int64_t size : {getNumColumns(), getNumColumns() / 2})
    e.when(e.index(step) == size, [&] {
      Val rest = numColumns % size;
      Val isWhole =
          (rest == 0) | ((numColumns > size) & (column < numColumns - rest));
      e.when(isWhole, [&] { cover(size); }, [&] { cover(rest); });
    });
}

//===----------------------------------------------------------------------===//
// One panel
//===----------------------------------------------------------------------===//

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

Vals PanelRows::addProduct(const Vals &value, Val k, const Vals &sums) const {
  Vals factor = splatParts(value, pieces.front().lanes.getWidth()), next;
  Reader row = dense.at(view.inner, k);
  for (const Piece &piece : pieces)
    next.append(multiplyAdd(factor,
                            row.read(view.columns, piece.column, piece.lanes),
                            ArrayRef(sums).slice(next.size(), value.size())));
  return next;
}

void PanelRows::prefetch(Val k) const {
  for (Val column : getLineColumns(pieces, dense.getElement()))
    dense.at(view.inner, k).at(view.columns, column).prefetch();
}

Panel::Panel(const Panels &panels, Val column, const Pieces &pieces)
    : panels(panels), e(panels.e), view(panels.view), column(column),
      pieces(pieces) {
  int64_t lanes = pieces.front().lanes.getWidth();
  for (int64_t i : llvm::seq(getNumVectors()))
    whole.push_back({e.index(i * lanes), lanes});
}

Vals Panel::getZeros() const {
  Type type = getLaneType(panels.element.getComputeType(),
                          pieces.front().lanes.getWidth());
  return Vals(pieces.size() * panels.element.getNumParts(),
              e.constant(type, 0));
}

Vals Panel::getSum(const Vals &sums, size_t piece) const {
  size_t numParts = panels.element.getNumParts();
  return Vals(ArrayRef(sums).slice(piece * numParts, numParts));
}

bool Panel::isNarrow() const {
  return getNumVectors() <= panels.cpu.sparseUnfetchedVectors;
}

Val Panel::shouldPrefetch(Val numRows) const {
  const CpuModel &cpu = panels.cpu;
  int64_t numColumns = getNumColumns(), bytes = panels.element.getBytes();
  // With narrower rows, the instructions cost more than a few misses.
  bool isWide = numColumns * bytes > 2 * kCacheLineBytes;
  int64_t limit = isWide ? cpu.sparseUnfetchedBytes : cpu.cachedBytes;
  Val overflows = !panels.isCached(numRows, numColumns) &
                  (numRows > limit / panels.getRowBytes(numColumns));
  if (!isNarrow())
    return overflows;
  Val rowBytes = min(view.columns.getSize() * bytes, 2 * kCacheLineBytes);
  return overflows & (numRows > cpu.sharedCacheBytes / rowBytes);
}

PanelRows Panel::getRows(Term first) const {
  return {view.dense.at(view.columns, column).at(view.inner, first), view,
          pieces};
}

Access Panel::makeCopy(Val numRows) const {
  Vals shape = {numRows, e.index(getNumColumns())};
  return {Buffer::onHeap(panels.packed.getType(), e.product(shape)), shape};
}

PanelRows Panel::pack(const Access &copy, Term first, Val numRows) const {
  Reader dense = getRows(first).dense;
  e.loop(0, numRows, 1, [&](Val k) {
    Reader row = dense.at(view.inner, k);
    for (auto [from, to] : llvm::zip_equal(pieces, whole))
      copy.at(view.inner, k)
          .store(row.read(view.columns, from.column, from.lanes), view.columns,
                 to.column, to.lanes);
  });
  return {Reader(copy), view, whole};
}

Access Panel::getSums(const Buffer &memory, Val numRows, Term n) const {
  Val size = e.index(getNumColumns());
  return {memory,
          n * numRows * panels.getNumColumns(),
          {size, e.index(1)},
          e.getMultiDimIdentityMap(2),
          {numRows, size}};
}

Vals Panel::loadSums(const Access &scratch, Val row) const {
  Vals sums;
  for (const Piece &piece : whole)
    sums.append(scratch.at(view.rows, row)
                    .load(view.columns, piece.column, piece.lanes));
  return sums;
}

void Panel::storeSums(const Vals &sums, const Access &scratch, Val row) const {
  for (auto [i, piece] : llvm::enumerate(whole))
    scratch.at(view.rows, row)
        .store(getSum(sums, i), view.columns, piece.column, piece.lanes);
}

void Panel::write(const Vals &sums, const Writer &row) const {
  Writer to = row.at(view.columns, column);
  for (auto [i, piece] : llvm::enumerate(pieces))
    to.write(getSum(sums, i), view.columns, piece.column, piece.lanes);
}

/// Whether a row of a panel had better bypass the cache, and it can.
Val Panel::shouldStream(const Access &row) const {
  int64_t bytes = row.getElement().getBytes(), width = panels.width;
  return wantsStreaming(view, width) &
         row.getBuffer().isAligned(row.getOffset(),
                                   std::max(kCacheLineBytes, width * bytes));
}

void Panel::writeResult(const Vals &sums, const Writer &row, Val prefetches,
                        Term ahead) const {
  int64_t width = panels.width;
  if (!pieces.back().column.is(panels.getNumColumns() - width))
    return write(sums, row);
  Access start = row.getDestination().at(view.columns, column);
  e.when(
      shouldStream(start),
      [&] {
        write(sums, row.streaming(width * start.getElement().getBytes()));
      },
      [&] {
        e.when(prefetches, [&] {
          Access later = start.at(view.rows, ahead);
          for (Val line : getLineColumns(pieces, later.getElement()))
            later.at(view.columns, line).prefetch(/*forWriting=*/true);
        });
        write(sums, row);
      });
}
