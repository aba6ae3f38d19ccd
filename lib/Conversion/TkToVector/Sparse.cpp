//===- Sparse.cpp - sparse_matmul on the CPU ------------------------------===//
//
// Every form is brought to one: op(A) as CSR, and op(B) with contiguous rows.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

#include "Schedules.h"

using namespace mlir;
using namespace mlir::tk;

/// What a row costs beyond its entries, in entries.
static constexpr int64_t kRowCost = 2;

BadEntries::BadEntries(const SparseView &view) : view(view) {
  if (!view.skipsBadEntries())
    first.emplace(view.rows.getSize().getEmitter());
}

Vals BadEntries::guard(Val entry, Val isGood, const Vals &unchanged,
                       function_ref<Vals()> use) const {
  return entry.getEmitter().choose(isGood, use, [&] {
    if (first)
      first->record(entry);
    return unchanged;
  });
}

void BadEntries::report() const {
  if (first)
    first->report([&](Val entry) { view.checkEntry(entry); });
}

Vals SparseRows::withColumn(Val entry, Val numColumns, const Vals &unchanged,
                            function_ref<Vals(Val)> use) const {
  Val column = getColumn(entry, Lanes());
  if (!bad)
    return use(column);
  return bad->guard(entry, unsignedLess(column, numColumns), unchanged,
                    [&] { return use(column); });
}

Val SparseRows::getCost(Val numRows) const {
  return numEntries + numRows * kRowCost;
}

// Bisection is monotonic in what it looks for even where the offsets are not,
// so shares never overlap.
std::pair<Val, Val> SparseRows::getShare(Val numRows, Val share,
                                         Val numShares) const {
  Emitter &e = numRows.getEmitter();
  auto findRow = [&](Val cost) {
    return e.loopWhile(
        {e.index(0), numRows},
        [](const Vals &range) { return range[0] < range[1]; },
        [&](const Vals &range) -> Vals {
          Val row = (range[0] + range[1]) / 2;
          Val isEarly = getRange(row).first + row * kRowCost < cost;
          return {select(isEarly, row + 1, range[0]),
                  select(isEarly, range[1], row)};
        })[0];
  };
  Val size = ceilDiv(getCost(numRows), numShares);
  Val begin = findRow(share * size);
  return {begin, findRow((share + 1) * size)};
}

static void checkOffsets(Emitter &e, const Machine &machine,
                         const SparseView &view) {
  auto check = [&](Val position) { view.getOffsetInContext(position).check(); };
  Val numRows = view.getSparseShape().front();
  check(e.index(0));
  checkAll(
      e.index(1), max(numRows, 1), machine.getVectorBytes() / 4,
      [&](Val row, Lanes lanes) {
        Val previous = view.getOffset(row - 1, lanes);
        return previous <= view.getOffset(row, lanes);
      },
      check);
  check(numRows);
}

/// Calls `use` on a view whose `dense` has contiguous rows, copying if need be.
static void withContiguousRows(Emitter &e, const Machine &machine,
                               SparseView view,
                               function_ref<void(const SparseView &)> use) {
  Vals shape = {view.inner.getSize(), view.columns.getSize()};
  if (shape[1].is(1) ||
      llvm::all_of(view.dense.getInputs(), [&](const Access &input) {
        return input.getStride(view.columns).is(1);
      }))
    return use(view);

  ElementType element = view.dense.getElement();
  int64_t width = machine.getWidth(element);
  Access copy(Buffer::onHeap(element.getType(), e.product(shape)), shape);
  // A few rows at a time, so that the cache lines of a transpose are used up.
  constexpr int64_t kRowsAtOnce = 16;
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
        forEachRange(e, from, to, kRowsAtOnce, copyRows);
      },
      kRowsAtOnce);
  view.dense = Reader(copy);
  use(view);
  copy.getBuffer().free();
}

/// Under `skip`, bad offsets can put an entry into any number of rows.
static Val doRowsOverlap(Emitter &e, const SparseView &view) {
  if (!view.isCsr() || !view.skipsBadEntries())
    return e.boolean(false);
  Val total = e.loop(0, view.getSparseShape().front(), 1, {e.index(0)},
                     [&](Val row, const Vals &sum) -> Vals {
                       auto [begin, end] = view.getRange(row);
                       return {sum[0] + (end - begin)};
                     })[0];
  return total > view.entries.getSize();
}

/// A plain loop for entries that would not fit in memory once sorted.
static void multiplyUnsorted(Emitter &e, const SparseView &view,
                             const BadEntries &bad) {
  Vals shape = {view.rows.getSize(), view.columns.getSize()};
  ElementType element = view.dense.getElement();
  Access sums(Buffer::onHeap(element.getWideType(), e.product(shape)), shape);
  auto forEachColumn = [&](Val row, function_ref<void(Val, Access)> body) {
    e.loop(0, shape[1], 1, [&](Val column) {
      body(column, sums.at(view.rows, row).at(view.columns, column));
    });
  };
  Vals zero(element.getNumParts(), e.constant(element.getComputeType(), 0));
  e.loop(0, shape[0], 1, [&](Val row) {
    forEachColumn(row, [&](Val, const Access &sum) { sum.store(zero); });
  });
  forEachEntry(
      view, bad, e.index(0), e.index(1), [&](Val entry, Val row, Val k) {
        forEachColumn(row, [&](Val column, const Access &sum) {
          Vals b =
              view.dense.at(view.inner, k).read(view.columns, column, Lanes());
          sum.store(multiplyAdd(view.getValue(entry), b, sum.load()));
        });
      });
  e.loop(0, shape[0], 1, [&](Val row) {
    forEachColumn(row, [&](Val column, const Access &sum) {
      view.writer.at(view.rows, row).at(view.columns, column).write(sum.load());
    });
  });
  sums.getBuffer().free();
}

static void multiplyAnyForm(Emitter &e, const Machine &machine,
                            const SparseView &view, const BadEntries &bad) {
  auto multiplyRows = [&](const SparseRows &a) {
    e.when((view.columns.getSize() == 1) & (view.inner.getSize() != 0),
           [&] { multiplyByVector(machine, view, a); },
           [&] { multiplyByMatrix(machine, view, a); });
  };
  if (view.isCsr() && !view.isAdjoint())
    return multiplyRows(
        {[&](Val row) { return view.getRange(row); },
         [&](Val entry, Lanes lanes) { return view.getColumn(entry, lanes); },
         [&](Val entry, Lanes lanes) { return view.getValue(entry, lanes); },
         [&](Val entry) {
           view.entryColumns.at(view.entries, entry).prefetch();
           view.values.at(view.entries, entry).prefetch();
         },
         view.entries.getSize(), &bad});
  e.when(
      doRowsOverlap(e, view), [&] { multiplyUnsorted(e, view, bad); },
      [&] { withSortedEntries(view, bad, multiplyRows); });
}

void tk::emitSchedule(Emitter &e, const Machine &machine,
                      SparseMatmulKernelOp op) {
  SparseView view = SparseView::get(e, op);
  if (view.isCsr() && !view.skipsBadEntries())
    checkOffsets(e, machine, view);
  BadEntries bad(view);
  e.when(
      view.rows.getSize() * view.columns.getSize() != 0,
      [&] {
        withContiguousRows(e, machine, view, [&](const SparseView &contiguous) {
          multiplyAnyForm(e, machine, contiguous, bad);
        });
      },
      [&] {
        if (!view.skipsBadEntries())
          forEachEntry(view, bad, e.index(0), e.index(1), [](Val, Val, Val) {});
      });
  bad.report();
}
