//===- Sparse.cpp - sparse_matmul on the CPU ------------------------------===//
//
// Every form is checked and then brought to one: op(A) as CSR, and op(B) with
// contiguous rows.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

#include "FirstFailure.h"
#include "Schedules.h"

using namespace mlir;
using namespace mlir::tk;

static void checkStructure(Emitter &e, const Machine &machine,
                           const SparseView &view) {
  int64_t width = machine.getVectorBytes() / 4;
  if (view.isCsr()) {
    view.getOffsetInContext(e.index(0)).check();
    checkAll(
        e.index(1), view.getSparseShape().front() + 1, width,
        [&](Val row, Lanes lanes) {
          return view.getOffsetInContext(row, lanes).isValid();
        },
        [&](Val row) { view.getOffsetInContext(row).check(); });
  }
  checkAll(
      e.index(0), view.entries.getSize(), width,
      [&](Val entry, Lanes lanes) { return view.isInBounds(entry, lanes); },
      [&](Val entry) { view.checkEntry(entry); });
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
static void multiplyUnsorted(Emitter &e, const SparseView &view) {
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
  forEachEntry(view, e.index(0), e.index(1), [&](Val entry, Val row, Val k) {
    forEachColumn(row, [&](Val column, const Access &sum) {
      Vals b = view.dense.at(view.inner, k).read(view.columns, column, Lanes());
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
                            const SparseView &view) {
  auto multiplyBy = [&](const SparseRows &a) {
    multiplyRows(machine, view, a);
  };
  if (view.isCsr() && !view.isAdjoint())
    return multiplyBy(
        {[&](Val row) { return view.getRange(row); },
         [&](Val entry) { return view.getColumn(entry); },
         [&](Val entry, Lanes lanes) { return view.getValue(entry, lanes); },
         view.entries.getSize(), view.skipsBadEntries()});
  e.when(
      doRowsOverlap(e, view), [&] { multiplyUnsorted(e, view); },
      [&] { withSortedEntries(view, multiplyBy); });
}

void tk::emitSchedule(Emitter &e, const Machine &machine,
                      SparseMatmulKernelOp op) {
  SparseView view = SparseView::get(e, op);
  if (!view.skipsBadEntries())
    checkStructure(e, machine, view);
  e.when(view.rows.getSize() * view.columns.getSize() != 0, [&] {
    withContiguousRows(e, machine, view, [&](const SparseView &contiguous) {
      multiplyAnyForm(e, machine, contiguous);
    });
  });
}
