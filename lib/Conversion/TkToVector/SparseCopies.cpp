//===- SparseCopies.cpp - Entries in any order, without a sort ------------===//
//
// Each task adds its share of the entries into a private copy of the result.
// If rows are short, that costs less than moving the entries into order.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

using namespace mlir;
using namespace mlir::tk;

/// Beyond the second, each copy gets this many entries for each of its rows.
static constexpr int64_t kEntriesPerCopy = 16;
static constexpr int64_t kMaxCopies = 16;

/// The most vectors in a row of a copy; a wider result takes several rounds.
static constexpr int64_t kMaxVectors = 4;

Val tk::isSortWorthwhile(const Machine &machine, const SparseView &view) {
  ElementType wide(view.dense.getElement().getWideType());
  Val size = view.columns.getSize(), bytes = size * wide.getBytes();
  return (bytes > kCacheLineBytes) &
         ((size > kMaxVectors * machine.getWidth(wide)) |
          (view.rows.getSize() * bytes > kCachedBytes));
}

static Val countCopies(const SparseView &view, int64_t rowSize) {
  Val numEntries = view.entries.getSize();
  Val perRow = numEntries / view.rows.getSize();
  Val tasks = numEntries * (rowSize / 2 + 4) / kTaskWork;
  Val count = clamp(min(perRow / kEntriesPerCopy, tasks), 2, kMaxCopies);
  return select((perRow == 0) | (tasks < 2), 1, roundDown(count, 2));
}

/// Writes the `pieces` of each row, from column `first` on.
static void multiplyInCopies(const SparseView &view, const BadEntries &bad,
                             Val first, const Pieces &pieces) {
  Emitter &e = first.getEmitter();
  ElementType element = view.dense.getElement();
  int64_t width = pieces.front().lanes.getWidth();
  int64_t rowSize = width * static_cast<int64_t>(pieces.size());
  Val numCopies = countCopies(view, rowSize);
  Val size = roundUp(view.rows.getSize() * rowSize, 2 * kCacheLineBytes);
  Buffer copies = Buffer::onHeap(element.getWideType(), numCopies * size);
  auto locate = [&](Term copy, Val row, size_t piece) {
    return copy * size + row * rowSize + piece * width;
  };

  e.parallel(numCopies, [&](Val copy) {
    Vals zero(element.getNumParts(), e.constant(element.getComputeType(), 0));
    e.loop(0, size, kCacheLineBytes, [&](Val i) {
      copies.store(zero, copy * size + i, kCacheLineBytes);
    });
    Reader dense = view.dense.at(view.columns, first);
    forEachEntry(view, bad, copy, numCopies, [&](Val entry, Val row, Val k) {
      Vals value = splatParts(view.getValue(entry), width);
      Reader b = dense.at(view.inner, k);
      for (auto [i, piece] : llvm::enumerate(pieces)) {
        Val at = locate(copy, row, i);
        Vals factor = b.read(view.columns, piece.column, piece.lanes);
        copies.store(multiplyAdd(value, factor, copies.load(at, width)), at,
                     width);
      }
    });
  });

  auto writeRow = [&](Val row) {
    Writer to = view.writer.at(view.rows, row).at(view.columns, first);
    for (auto piece : llvm::enumerate(pieces)) {
      auto load = [&](Term copy) {
        return copies.load(locate(copy, row, piece.index()), width);
      };
      Vals total =
          e.loop(1, numCopies, 1, load(0),
                 [&](Val copy, const Vals &in) { return add(in, load(copy)); });
      to.write(total, view.columns, piece.value().column, piece.value().lanes);
    }
  };
  parallelRanges(e, view.rows.getSize(), numCopies * rowSize,
                 [&](Val from, Val to) { e.loop(from, to, 1, writeRow); });
  copies.free();
}

void tk::multiplyUnsorted(const Machine &machine, const SparseView &view,
                          const BadEntries &bad) {
  Val size = view.columns.getSize();
  Emitter &e = size.getEmitter();
  ElementType element = view.dense.getElement();
  int64_t width = machine.getWidth(element);
  auto multiplyColumns = [&](Val begin, Val end) {
    machine.withPieces(end - begin, element, kMaxVectors,
                       [&](const Pieces &pieces) {
                         multiplyInCopies(view, bad, begin, pieces);
                       });
  };
  e.when(
      size == 1,
      [&] {
        multiplyInCopies(view.asVector(), bad, e.index(0),
                         {{e.index(0), Lanes()}});
      },
      [&] { forEachRange(e, 0, size, kMaxVectors * width, multiplyColumns); });
}
