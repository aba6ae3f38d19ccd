//===- SparseCopies.cpp - Entries in any order, without a sort ------------===//
//
// Each task adds its share of the entries into a private copy of the result.
// If rows are short, that costs less than moving the entries into order.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

#include "Kernel/CPU/PrivateCopies.h"

using namespace mlir;
using namespace mlir::tk;

/// A sort moves each entry once more, and then sums rows in registers. Copies
/// cost a load and a store of a row for each entry, which is cheap while a row
/// is one cache line, or all copies are cached and one round takes all columns.
Val tk::isSortWorthwhile(const Machine &machine, const SparseView &view) {
  ElementType wide(view.dense.getElement().getWideType());
  Val size = view.columns.getSize(), bytes = size * wide.getBytes();
  const CpuModel &cpu = getCpu(size);
  return (bytes > kCacheLineBytes) &
         ((size > cpu.sparseCopyVectors * machine.getWidth(wide)) |
          (view.rows.getSize() * bytes > cpu.cachedBytes));
}

/// Copies of `rowSize` columns of the result.
static PrivateCopies makeCopies(const SparseView &view, int64_t rowSize) {
  Val numRows = view.rows.getSize(), numEntries = view.entries.getSize();
  const CpuModel &cpu = getCpu(numEntries);
  Val perRow = numEntries / numRows;
  Val numTasks = numEntries * (rowSize / 2 + kIndexWork) / cpu.taskWork;
  Val count = PrivateCopies::countFor(select(perRow == 0, 1, numTasks),
                                      perRow / cpu.sparseEntriesPerCopy);
  return {Combiner(CombinerKind::Add, view.dense.getElement()), count,
          numRows * rowSize};
}

/// Runs `write` on ranges of rows, in parallel, and frees the copies.
static void finish(const PrivateCopies &copies, const SparseView &view,
                   int64_t rowSize, function_ref<void(Val, Val)> write) {
  Val numRows = view.rows.getSize();
  parallelRanges(numRows.getEmitter(), numRows, copies.getCount() * rowSize,
                 write, /*multiple=*/kCacheLineBytes);
  copies.free();
}

void tk::multiplyUnsortedByVector(const Machine &machine,
                                  const SparseView &view,
                                  const BadEntries &bad) {
  int64_t width = machine.getWidth(view.dense.getElement());
  Emitter &e = view.rows.getSize().getEmitter();
  PrivateCopies copies = makeCopies(view, /*rowSize=*/1);
  copies.fillEach(view.dense.getElement().getZero(e), [&](Val copy) {
    forEachProduct(view, bad, copy, copies.getCount(), width,
                   [&](Val row, const Vals &product) {
                     Access sum = copies.at(copy, row);
                     sum.store(add(sum.load(), product));
                   });
  });
  finish(copies, view, /*rowSize=*/1, [&](Val from, Val to) {
    forEachVector(e, from, to, width, [&](Val row, Lanes lanes) {
      view.writer.write(copies.merge(row, width), view.rows, row, lanes);
    });
  });
}

/// Writes the `pieces` of each row, from column `first` on.
static void multiplyPieces(const SparseView &view, const BadEntries &bad,
                           Val first, const Pieces &pieces) {
  Emitter &e = first.getEmitter();
  int64_t width = pieces.front().lanes.getWidth();
  int64_t rowSize = width * static_cast<int64_t>(pieces.size());
  PrivateCopies copies = makeCopies(view, rowSize);
  const Axis &flat = copies.getAxis();

  copies.fillEach(view.dense.getElement().getZero(e), [&](Val copy) {
    Reader dense = view.dense.at(view.columns, first);
    auto addEntry = [&](Val entry, Val row, Val k) {
      Vals value = splatParts(view.getValue(entry), width);
      Reader b = dense.at(view.inner, k);
      for (auto [i, piece] : llvm::enumerate(pieces)) {
        Vals factor = b.read(view.columns, piece.column, piece.lanes);
        Access sum = copies.at(copy, row * rowSize + i * width);
        sum.store(multiplyAdd(value, factor, sum.load(flat, 0, width)), flat, 0,
                  width);
      }
    };
    forEachEntry(view, bad, copy, copies.getCount(), addEntry);
  });

  auto writeRow = [&](Val row) {
    Writer to = view.writer.at(view.rows, row).at(view.columns, first);
    for (auto [i, piece] : llvm::enumerate(pieces))
      to.write(copies.merge(row * rowSize + i * width, width), view.columns,
               piece.column, piece.lanes);
  };
  finish(copies, view, rowSize,
         [&](Val from, Val to) { e.loop(from, to, 1, writeRow); });
}

/// A wide result takes several rounds.
void tk::multiplyUnsortedByMatrix(const Machine &machine,
                                  const SparseView &view,
                                  const BadEntries &bad) {
  Val size = view.columns.getSize();
  Emitter &e = size.getEmitter();
  ElementType element = view.dense.getElement();
  int64_t most = e.getCpu().sparseCopyVectors;
  auto multiplyColumns = [&](Val begin, Val end) {
    machine.withPieces(end - begin, element, most, [&](const Pieces &pieces) {
      multiplyPieces(view, bad, begin, pieces);
    });
  };
  forEachRange(e, 0, size, most * machine.getWidth(element), multiplyColumns);
}
