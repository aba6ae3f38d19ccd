//===- SparseInPlace.cpp - Few entries, added into the result -------------===//
//
// With few entries for each row, clearing and merging a private copy would cost
// more than they do. A thread owns a range of rows instead, and picks their
// entries out of all.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

#include "Kernel/CPU/Picker.h"

using namespace mlir;
using namespace mlir::tk;

bool tk::canAddInPlace(const SparseView &view) {
  if (!view.writer.isPlain())
    return false;
  return !view.writer.getDestination().getElement().isNarrow();
}

/// The rows [begin, end).
static void clear(const SparseView &view, Val begin, Val end, int64_t width) {
  const Access &result = view.writer.getDestination();
  Val size = view.columns.getSize();
  Emitter &e = size.getEmitter();
  Vals zero = result.getElement().getZero(e);
  auto clearRange = [&](const Access &start, Val from, Val to) {
    forEachVector(e, from, to, width, [&](Val i, Lanes lanes) {
      start.store(zero, view.columns, i, lanes);
    });
  };
  e.when(
      result.getStride(view.rows) == size * result.getStride(view.columns),
      [&] { clearRange(result, begin * size, end * size); },
      [&] {
        e.loop(begin, end, 1, [&](Val row) {
          clearRange(result.at(view.rows, row), e.index(0), size);
        });
      });
}

static void prefetchResult(const SparseView &view, Val entry) {
  view.writer.getDestination()
      .at(view.rows, view.getResultRow(entry))
      .prefetch(/*forWriting=*/true);
}

static void addEntry(const SparseView &view, Val entry, Val row, Val k,
                     int64_t width) {
  Val size = view.columns.getSize();
  width = fitWidth(width, size);
  Vals value = splatParts(view.getValue(entry), width);
  Reader b = view.dense.at(view.inner, k);
  Access sums = view.writer.getDestination().at(view.rows, row);
  forEachVector(size.getEmitter(), 0, size, width, [&](Val i, Lanes lanes) {
    Vals factor = b.read(view.columns, i, lanes);
    sums.store(multiplyAdd(value, factor, sums.load(view.columns, i, lanes)),
               view.columns, i, lanes);
  });
}

/// Only a walk through the offsets finds an entry's row of B, so one thread
/// takes them all.
static void multiplyCsrAdjoint(const SparseView &view, const BadEntries &bad,
                               int64_t width) {
  Val size = view.columns.getSize();
  Emitter &e = size.getEmitter();
  parallelRanges(e, view.rows.getSize(), size,
                 [&](Val from, Val to) { clear(view, from, to, width); });
  Val share = e.index(0), numShares = e.index(1);
  if (size.is(1))
    return forEachProduct(
        view, bad, share, numShares, width, [&](Val row, const Vals &product) {
          Access sum = view.writer.getDestination().at(view.rows, row);
          sum.store(add(sum.load(), product));
        });
  forEachEntry(view, bad, share, numShares, [&](Val entry, Val row, Val k) {
    prefetchResult(view, min(entry + e.getCpu().sparsePrefetchEntries,
                             view.entries.getSize() - 1));
    addEntry(view, entry, row, k, width);
  });
}

/// Adds the entries of the rows [begin, end). One that names no row goes with
/// the nearest.
static void addOwnEntries(const SparseView &view, const BadEntries &bad,
                          Val begin, Val end, int64_t width) {
  Emitter &e = begin.getEmitter();
  const CpuModel &cpu = e.getCpu();
  Picker picker(e, cpu.sparseBatchEntries);
  auto addBatch = [&](Val first, Val last) {
    auto areOwn = [&](Val entry, Lanes lanes) {
      for (const Reader &list :
           {view.rowsOrOffsets, view.entryColumns, view.values})
        list.at(view.entries, entry + cpu.sparseBatchEntries).prefetch();
      Val row =
          clamp(view.getResultRow(entry, lanes), 0, view.rows.getSize() - 1);
      return lanes.fill(unsignedLess(row - begin, end - begin), 0);
    };
    Val count = picker.pick(last - first, [&](Val i) {
      Val rest = last - first - i;
      return e.choose(
          likely(rest >= Picker::kLanes),
          [&]() -> Vals { return {areOwn(first + i, Picker::kLanes)}; },
          [&]() -> Vals {
            return {areOwn(first + i, Lanes(Picker::kLanes, rest))};
          })[0];
    });
    auto addPicked = [&](bool prefetches) {
      e.loop(0, count, 1, [&](Val n) {
        if (prefetches) {
          Val ahead =
              first + picker.get(min(n + cpu.sparsePrefetchEntries, count - 1));
          prefetchResult(view, ahead);
          view.dense.at(view.inner, view.getDenseRow(ahead)).prefetch();
        }
        Val entry = first + picker.get(n);
        bad.guard(entry, view.isInBounds(entry), {}, [&] {
          addEntry(view, entry, view.getResultRow(entry),
                   view.getDenseRow(entry), width);
          return Vals();
        });
      });
    };
    Val elements =
        (end - begin + view.inner.getSize()) * view.columns.getSize();
    e.when(
        elements > 2 * cpu.cachedBytes / view.dense.getElement().getBytes(),
        [&] { addPicked(/*prefetches=*/true); },
        [&] { addPicked(/*prefetches=*/false); });
  };
  forEachRange(e, 0, view.entries.getSize(), cpu.sparseBatchEntries, addBatch);
}

static void multiplyCoo(const SparseView &view, const BadEntries &bad,
                        int64_t width) {
  Val numRows = view.rows.getSize();
  Emitter &e = numRows.getEmitter();
  Val work =
      numRows * view.columns.getSize() + kIndexWork * view.entries.getSize();
  Val numOwners = min(countThreadsFor(work), e.getCpu().fewOwners);
  e.parallel(numOwners, [&](Val owner) {
    Val begin, end;
    std::tie(begin, end) = getEvenShare(numRows, owner, numOwners, width);
    e.when(begin < end, [&] {
      clear(view, begin, end, width);
      addOwnEntries(view, bad, begin, end, width);
    });
  });
}

void tk::multiplyInPlace(const Machine &machine, const SparseView &view,
                         const BadEntries &bad) {
  int64_t width = machine.getWidth(view.writer.getDestination().getElement());
  auto multiply = view.isCsr() ? multiplyCsrAdjoint : multiplyCoo;
  Val size = view.columns.getSize();
  size.getEmitter().when(
      size == 1, [&] { multiply(view.asVector(), bad, width); },
      [&] { multiply(view, bad, width); });
}
