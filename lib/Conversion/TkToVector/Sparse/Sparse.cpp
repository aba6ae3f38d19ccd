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

void tk::prefetchList(const Reader &list, const Axis &entries, Val entry) {
  int64_t perLine = kCacheLineBytes / list.getElement().getBytes();
  for (int64_t ahead : {int64_t{0}, perLine})
    list.at(entries, entry + ahead).prefetch();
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

/// Calls `use` on a view whose `dense` has contiguous rows.
static void withContiguousView(const Machine &machine, const SparseView &view,
                               function_ref<void(const SparseView &)> use) {
  withContiguousRows(machine, view, [&](const Reader &dense) {
    SparseView contiguous = view;
    contiguous.dense = dense;
    use(contiguous);
  });
}

namespace {
/// CSR times a B with contiguous rows.
struct RowProduct {
  const Machine &machine;
  const SparseView &view;
  const SparseRows &a;
};
} // namespace

static const Schedules<const RowProduct> kPanelSchedules(
    Hardware::Cpu, "sparse_matmul.panels",
    {
        {"blocks",
         {},
         {"rows of A have sparse-block-entries in each of several blocks of a "
          "wide B, in ascending columns",
          [](const RowProduct &op) {
            return areBlocksWorthwhile(op.machine, op.view, op.a);
          }},
         [](const RowProduct &op) {
           multiplyByBlocks(op.machine, op.view, op.a);
         }},
        {"whole",
         {},
         {},
         [](const RowProduct &op) {
           multiplyByPanels(op.machine, op.view, op.a);
         }},
    });

namespace {
/// A product whose result is not empty.
struct SparseMatmul {
  Val isCsr() const { return e.boolean(view.isCsr() && !view.isAdjoint()); }
  Val isCsrTimesVector() const {
    return isCsr() & (view.columns.getSize() == 1) &
           (view.inner.getSize() != 0);
  }
  Val hasFewEntries() const {
    int64_t bytes = view.dense.getElement().getBytes();
    return (view.columns.getSize() * bytes <= kCacheLineBytes) &
           (view.entries.getSize() <
            view.rows.getSize() * e.getCpu().sparseInPlaceEntries);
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
            [this](Val entry) {
              for (const Reader &list : {view.entryColumns, view.values})
                prefetchList(list, view.entries, entry);
            },
            view.entries.getSize(),
            areOffsetsInOrder,
            bad};
  }
  void multiplyPanels(const SparseRows &a) const {
    withContiguousView(machine, view, [&](const SparseView &contiguous) {
      kPanelSchedules.emit(e, {machine, contiguous, a});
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
        [&] { withContiguousView(machine, view, byMatrix); });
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
        {"in-place",
         {"A is COO or an adjoint, and the result is stored as it is summed",
          [](const SparseMatmul &op) {
            return !op.isCsr() & canAddInPlace(op.view);
          }},
         {"rows of the result fit a cache line, and have fewer entries than "
          "sparse-in-place-entries",
          &SparseMatmul::hasFewEntries},
         [](const SparseMatmul &op) {
           multiplyInPlace(op.machine, op.view, op.bad);
         }},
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
