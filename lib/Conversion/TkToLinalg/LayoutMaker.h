//===- LayoutMaker.h - Making the words of a sparse layout ------*- C++ -*-===//
//
// The compiler lays out constants, and generated code all other patterns. Both
// follow this one text, in which a `Host` either computes or writes the IR that
// does. It has:
//
//   Int, Array        a number, and words with `get(i)` and `set(i, number)`
//   number(n)         n as an Int
//   fill(size, n)     a new Array
//   loop(from, to, body(i))
//   fold(from, to, initial, body(i, carried)), which carries an Int
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_TKTOLINALG_LAYOUTMAKER_H
#define TK_LIB_CONVERSION_TKTOLINALG_LAYOUTMAKER_H

#include "Dialect/Tk/IR/SparseLayout.h"
#include "Target/CpuModel.h"

namespace mlir::tk::layout {

template <typename Host>
class Maker {
public:
  using Int = typename Host::Int;
  using Array = typename Host::Array;
  using EntryVisitor = function_ref<void(Int entry, Int row, Int column)>;

  /// `forEachEntry` visits the entries, which are in bounds. `rowBytes` is the
  /// size of a row of the B that the layout is meant for.
  Maker(Host host, const CpuModel &cpu, Int numRows, Int numColumns,
        Int numEntries, Int rowBytes,
        function_ref<void(EntryVisitor)> forEachEntry)
      : host(host), cpu(cpu), zero(host.number(0)), numEntries(numEntries) {
    g.numRows = numRows;
    g.numColumns = numColumns;
    g.bandRows = chooseBandRows();
    g.blockColumns = chooseBlockColumns(rowBytes);
    sortIntoCells(forEachEntry);
    formSlices();
  }

  /// The two results of tk.sparse_layout.
  std::pair<Array, Array> finish() {
    Array words = host.fill(g.countWords(), 0);
    Array order = host.fill(g.numSteps * kLanes, -1);
    std::pair<Header, Int> header[] = {{kMark, host.number(kVersion)},
                                       {kRows, g.numRows},
                                       {kColumns, g.numColumns},
                                       {kBandRows, g.bandRows},
                                       {kBlockColumns, g.blockColumns},
                                       {kSlices, g.numSlices},
                                       {kSteps, g.numSteps}};
    for (auto [position, word] : header)
      words.set(host.number(position), word);
    Int ofTiles = g.findTile(zero), ofLanes = g.findSlice(zero);
    Int ofColumns = g.findStep(zero);
    host.loop(zero, (g.countTiles() + 1) * 2,
              [&](Int i) { words.set(ofTiles + i, tiles.get(i)); });
    host.fold(zero, g.numSlices, zero, [&](Int slice, Int step) {
      host.loop(zero, host.number(kLanes), [&](Int i) {
        Int lane = slice * kLanes + i, begin = begins.get(lane);
        words.set(ofLanes + lane, lanes.get(lane));
        host.loop(zero, getLength(lane), [&](Int n) {
          Int slot = (step + n) * kLanes + i;
          words.set(ofColumns + slot, columns.get(begin + n));
          order.set(slot, entries.get(begin + n));
        });
      });
      return step + getLength(slice * kLanes);
    });
    return {std::move(words), std::move(order)};
  }

private:
  /// A tile has this many fragments' worth of entries, unless it is very small.
  /// That bounds the empty slots beside a long row.
  static constexpr int64_t kFragmentsPerTile = 16, kShortestFragment = 8;

  /// Bands are equal, and a multiple of four shares out well.
  Int chooseBandRows() const {
    Int count = max(ceilDiv(g.numRows, 4 * kMaxBandRows), 1) * 4;
    return max(ceilDiv(g.numRows, count * kLanes), 1) * kLanes;
  }

  /// Each block costs a row the load and the store of its sums. Blocks of up to
  /// twice the first-level cache are still mostly read from there.
  Int chooseBlockColumns(Int rowBytes) const {
    Int bytes = min(max(rowBytes, 1), cpu.sparsePanelRowBytes);
    auto countBlocks = [&](int64_t cacheBytes) {
      return ceilDiv(g.numColumns, max(cacheBytes / bytes, 1));
    };
    // Narrow rows are cheaper to fetch, so it takes more to pay for a block.
    Int most = numEntries / max(g.numRows, 1) / cpu.layoutBlockEntries /
               select(2 * bytes > cpu.sparsePanelRowBytes, 1, 2);
    Int forFirst = countBlocks(cpu.sparseBlockBytes);
    Int forSecond = countBlocks(cpu.privateCacheBytes / 2);
    Int count = select(2 * most >= forFirst, min(forFirst, most),
                       select(most >= forSecond, forSecond, 1));
    return max(ceilDiv(g.numColumns, max(count, 1)), 1);
  }

  /// Adds to a word, and returns what it was.
  static Int advance(Array &array, Int position, Int amount) {
    Int before = array.get(position);
    array.set(position, before + amount);
    return before;
  }

  /// A *cell* is a row's part of a block.
  Int findCell(Int block, Int row) const { return block * g.numRows + row; }

  /// A counting sort, which keeps the order of entries within a cell.
  void sortIntoCells(function_ref<void(EntryVisitor)> forEachEntry) {
    Int one = host.number(1), numCells = g.countBlocks() * g.numRows;
    // While it is filled, each cell has its next place one word later.
    cells = host.fill(numCells + 1, 0);
    rowSizes = host.fill(g.numRows, 0);
    forEachEntry([&](Int, Int row, Int column) {
      advance(cells, findCell(column / g.blockColumns, row) + 1, one);
      advance(rowSizes, row, one);
    });
    host.fold(one, numCells + 1, zero, [&](Int i, Int place) {
      Int count = cells.get(i);
      cells.set(i, place);
      return place + count;
    });
    entries = host.fill(numEntries, 0);
    columns = host.fill(numEntries, 0);
    forEachEntry([&](Int entry, Int row, Int column) {
      Int block = column / g.blockColumns;
      Int place = advance(cells, findCell(block, row) + 1, one);
      entries.set(place, entry);
      columns.set(place, column - block * g.blockColumns);
    });
  }

  Int getLength(Int lane) const {
    return Lane<Int>{lanes.get(lane)}.getLength();
  }

  /// Gives each fragment of a tile a lane from `firstLane` on, the longest
  /// first, and returns where they end. Those of one row keep their order.
  Int assignLanes(Int band, Int block, Int firstLane) {
    Int firstRow = band * g.bandRows, numRows = g.countRows(band);
    Int firstCell = findCell(block, firstRow), one = host.number(1);
    Int size = cells.get(firstCell + numRows) - cells.get(firstCell);
    Int longest = min(max(ceilDiv(size, kFragmentsPerTile), kShortestFragment),
                      cpu.layoutFragmentEntries);
    auto forEachFragment = [&](auto body) {
      host.loop(zero, numRows, [&](Int row) {
        Int begin = cells.get(firstCell + row);
        Int count = cells.get(firstCell + row + 1) - begin;
        // An empty row needs a lane, to be written.
        Int fewest = select(block + rowSizes.get(firstRow + row) == 0, 1, 0);
        host.loop(zero, max(ceilDiv(count, longest), fewest), [&](Int i) {
          body(row, begin + i * longest, min(count - i * longest, longest));
        });
      });
    };

    host.loop(zero, longest + 1, [&](Int i) { places.set(i, zero); });
    forEachFragment(
        [&](Int, Int, Int length) { advance(places, longest - length, one); });
    Int total = host.fold(zero, longest + 1, zero, [&](Int i, Int place) {
      Int count = places.get(i);
      places.set(i, place);
      return place + count;
    });
    forEachFragment([&](Int row, Int begin, Int length) {
      Int lane = firstLane + advance(places, longest - length, one);
      Int before = advance(taken, firstRow + row, length);
      Int after = rowSizes.get(firstRow + row) - before - length;
      begins.set(lane, begin);
      lanes.set(lane, row | (length << Lane<Int>::kLengthShift) |
                          select(before == 0, Lane<Int>::kIsFirst, 0) |
                          select(after == 0, Lane<Int>::kIsLast, 0));
    });
    return firstLane + total;
  }

  void formSlices() {
    Int numTiles = g.countTiles(), numBlocks = g.countBlocks();
    Int capacity = numBlocks * g.numRows +
                   numEntries / cpu.layoutFragmentEntries +
                   numTiles * (kFragmentsPerTile + kLanes);
    lanes = host.fill(capacity, 0);
    begins = host.fill(capacity, 0);
    places = host.fill(host.number(kMaxLength + 1), 0);
    taken = host.fill(g.numRows, 0);
    tiles = host.fill((numTiles + 1) * 2, 0);
    host.loop(zero, numTiles, [&](Int tile) {
      Int first = tiles.get(2 * tile);
      Int end = ceilDiv(
          assignLanes(tile / numBlocks, tile % numBlocks, first * kLanes),
          kLanes);
      tiles.set(2 * tile + 2, end);
      tiles.set(2 * tile + 3, host.fold(first, end, tiles.get(2 * tile + 1),
                                        [&](Int slice, Int step) {
                                          return step +
                                                 getLength(slice * kLanes);
                                        }));
    });
    g.numSlices = tiles.get(2 * numTiles);
    g.numSteps = tiles.get(2 * numTiles + 1);
  }

  Host host;
  const CpuModel &cpu;
  Int zero, numEntries;
  Geometry<Int> g;
  /// Where each cell begins among the sorted `entries` and their `columns`.
  Array cells, entries, columns;
  /// By row: its entries, and how many of them have a lane so far.
  Array rowSizes, taken;
  /// By lane: its word, and where it begins among the sorted entries.
  Array lanes, begins;
  /// Within a tile, the next lane for each length, the longest first.
  Array places;
  Array tiles;
};

} // namespace mlir::tk::layout

#endif // TK_LIB_CONVERSION_TKTOLINALG_LAYOUTMAKER_H
