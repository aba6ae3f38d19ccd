//===- Sparse.cpp - sparse_matmul on the CPU ------------------------------===//
//
// op(B) gets contiguous rows, and op(A) is brought to CSR unless the result is
// too narrow for that to pay.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

#include "Conversion/TkToVector/Schedules.h"
#include "Kernel/Schedule.h"
#include "SparseSort.h"

using namespace mlir;
using namespace mlir::tk;

BadEntries::BadEntries(const SparseView &view) : view(view) {
  if (!view.skipsBadEntries())
    first.emplace(view.rows.getSize().getEmitter());
}

Vals BadEntries::guard(Val entry, Val isGood, const Vals &unchanged,
                       function_ref<Vals()> use) const {
  return entry.getEmitter().choose(likely(isGood), use, [&] {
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
  Val column = getColumn(entry);
  return bad.guard(entry, unsignedLess(column, numColumns), unchanged,
                   [&] { return use(column); });
}

/// Fails the call on bad offsets, unless the op says to clamp them. Returns
/// whether they never decrease.
static Val checkOffsets(Emitter &e, const Machine &machine,
                        const SparseView &view) {
  Val numRows = view.getSparseShape().front();
  auto getOffset = [&](Val row, Lanes lanes) {
    return view.getOffset(row, lanes);
  };
  if (view.skipsBadEntries())
    return !findDecrease(machine, numRows, getOffset).hasHappened();
  auto check = [&](Val position) {
    view.getOffsetInContext(position).check("sparse_matmul");
  };
  check(e.index(0));
  findDecrease(machine, numRows, getOffset).report(check);
  check(numRows);
  return e.boolean(true);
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
  view.dense = Reader(copy);
  use(view);
  copy.getBuffer().free();
}

namespace {
/// A product whose result is not empty.
struct SparseMatmul {
  Val isCsr() const { return e.boolean(view.isCsr() && !view.isAdjoint()); }
  Val isCsrTimesVector() const {
    return isCsr() & (view.columns.getSize() == 1) &
           (view.inner.getSize() != 0);
  }
  /// Rows that share entries could have too many to sort.
  Val canSort() const { return !isCsr() & areOffsetsInOrder; }
  Val suitsSort() {
    return sorter.emplace(view).wasSorted() | isSortWorthwhile(machine, view);
  }

  SparseRows getCsr() const {
    return {[this](Val row) { return view.getRange(row); },
            [this](Val entry) { return view.getColumn(entry); },
            [this](Val entry) { return view.getValue(entry); },
            view.entries.getSize(),
            areOffsetsInOrder,
            bad};
  }
  void multiplyPanels(const SparseRows &a) const {
    withContiguousRows(e, machine, view, [&](const SparseView &contiguous) {
      multiplyByMatrix(machine, contiguous, a);
    });
  }
  void multiplySorted() const {
    if (sorter)
      return multiplyPanels(sorter->sort(bad));
    EntrySorter own(view);
    multiplyPanels(own.sort(bad));
    own.free();
  }
  void multiplyUnsorted() const {
    auto byMatrix = [&](const SparseView &contiguous) {
      multiplyUnsortedByMatrix(machine, contiguous, bad);
    };
    e.when(
        view.columns.getSize() == 1,
        [&] { multiplyUnsortedByVector(machine, view.asVector(), bad); },
        [&] { withContiguousRows(e, machine, view, byMatrix); });
  }

  Emitter &e;
  const Machine &machine;
  const SparseView &view;
  const BadEntries &bad;
  Val areOffsetsInOrder;
  /// What `suitsSort` has found out, if it was asked.
  std::optional<EntrySorter> sorter = std::nullopt;
};
} // namespace

static const Schedules<SparseMatmul> kSchedules(
    Hardware::Cpu, "sparse_matmul",
    {
        {"vector",
         {"A is CSR with no adjoint, and B is one column that is not empty",
          &SparseMatmul::isCsrTimesVector},
         {},
         [](const SparseMatmul &op) {
           multiplyByVector(op.machine, op.view.asVector(), op.getCsr());
         }},
        {"panels",
         {"A is CSR with no adjoint", &SparseMatmul::isCsr},
         {},
         [](const SparseMatmul &op) { op.multiplyPanels(op.getCsr()); }},
        {"sorted",
         {"A is COO, or an adjoint whose offsets never decrease",
          &SparseMatmul::canSort},
         {"rows of the result exceed a cache line and either "
          "sparse-copy-vectors or, all together, cached-bytes; or B has "
          "several columns and the COO entries come in order",
          &SparseMatmul::suitsSort},
         &SparseMatmul::multiplySorted},
        {"private-copies",
         {"A is COO or an adjoint",
          [](const SparseMatmul &op) { return !op.isCsr(); }},
         {},
         &SparseMatmul::multiplyUnsorted},
    });

static void emitMultiplication(SparseMatmul op) {
  kSchedules.emit(op.e, op);
  if (op.sorter)
    op.sorter->free();
}

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine,
                      SparseMatmulKernelOp op) {
  SparseView view = SparseView::get(e, op);
  Val areOffsetsInOrder =
      view.isCsr() ? checkOffsets(e, machine, view) : e.boolean(true);
  BadEntries bad(view);
  e.when(
      view.rows.getSize() * view.columns.getSize() != 0,
      [&] { emitMultiplication({e, machine, view, bad, areOffsetsInOrder}); },
      [&] {
        if (!view.skipsBadEntries())
          forEachEntry(view, bad, e.index(0), e.index(1), [](Val, Val, Val) {});
      });
  bad.report();
}
