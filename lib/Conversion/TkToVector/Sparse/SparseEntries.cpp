//===- SparseEntries.cpp - The entries of op(A), as they come -------------===//

#include "Sparse.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;

using EntryVisitor = function_ref<void(Val entry, Val row, Val column)>;

/// Visits the entries [begin, end) of COO, or these rows of CSR.
static void visitRange(const SparseView &view, const BadEntries &bad, Val begin,
                       Val end, EntryVisitor visit) {
  Emitter &e = begin.getEmitter();
  auto visitIfGood = [&](Val entry, Val row) {
    bad.guard(entry, view.isInBounds(entry), {}, [&] {
      Val column = view.getColumn(entry);
      if (view.isAdjoint())
        std::swap(row, column);
      visit(entry, row, column);
      return Vals();
    });
  };
  e.loop(begin, end, 1, [&](Val i) {
    if (!view.isCsr())
      return visitIfGood(i, view.getRow(i));
    auto [first, last] = view.getRange(i);
    e.loop(first, last, 1, [&](Val entry) { visitIfGood(entry, i); });
  });
}

static std::pair<Val, Val> getShare(const SparseView &view, Val share,
                                    Val numShares) {
  return getEvenShare(view.isCsr() ? view.getSparseShape().front()
                                   : view.entries.getSize(),
                      share, numShares);
}

void tk::forEachEntry(const SparseView &view, const BadEntries &bad, Val share,
                      Val numShares, EntryVisitor visit) {
  auto [begin, end] = getShare(view, share, numShares);
  visitRange(view, bad, begin, end, visit);
}

using ProductVisitor = function_ref<void(Val row, const Vals &product)>;

static Val areAllInBounds(const SparseView &view, Val begin, Val end,
                          int64_t width) {
  Emitter &e = begin.getEmitter();
  auto addBadLanes = [&](Val entry, Lanes lanes, const Vals &bad) -> Vals {
    return {bad[0] |
            getLaneBits(lanes.fill(!view.isInBounds(entry, lanes), 0))};
  };
  return forEachVector(e, begin, end, width, {e.index(0)}, addBadLanes)[0] == 0;
}

/// In a CSR adjoint, a loop over each short row would end in a mispredicted
/// branch. Instead the rows [from, to) spread their elements of B over a
/// window, with a place for each entry, and loops over that ignore rows. The
/// entries must be good.
static void multiplyInWindow(const SparseView &view, Val from, Val to,
                             int64_t width, ProductVisitor visit) {
  Emitter &e = from.getEmitter();
  int64_t unroll = e.getCpu().sparseEntryUnroll;
  Buffer window = Buffer::onStack(e, view.dense.getElement().getWideType(),
                                  e.getCpu().sparseBatchEntries + width);
  Val first = view.getOffset(from), count = view.getOffset(to) - first;
  // Where a vector overhangs a row, the next row overwrites it.
  e.loop(from, to, 1, [&](Val row) {
    Val begin = view.getOffset(row) - first;
    Val end = view.getOffset(row + 1) - first;
    Vals b = splatParts(view.dense.at(view.inner, row).read(), width);
    auto store = [&](Val i) { window.store(b, i, width); };
    store(begin);
    e.when(!likely(begin + width >= end),
           [&] { e.loop(begin + width, end, width, store); });
  });
  forEachVector(e, 0, count, width, [&](Val i, Lanes lanes) {
    Vals b = window.load(i, width);
    window.store(multiply(view.getValue(first + i, lanes), b), i, width);
  });
  auto prefetch = [&](Val i) {
    for (const Reader &list : {view.entryColumns, view.values})
      list.at(view.entries, first + count + i).prefetch();
  };
  forEachUnrolled(e, 0, count, unroll, prefetch, [&](Val i) {
    visit(view.getColumn(first + i), window.load(i));
  });
}

/// Where most of the rows [from, to) are empty, each entry finds its own
/// instead: it counts the rows that end before it. The entries must be good.
static void multiplyBySearch(const SparseView &view, Val from, Val to,
                             int64_t width, ProductVisitor visit) {
  Emitter &e = from.getEmitter();
  e.loop(view.getOffset(from), view.getOffset(to), 1, [&](Val entry) {
    auto countEnded = [&](Val row, Lanes lanes, const Vals &count) -> Vals {
      Val haveEnded = lanes.fill(view.getOffset(row + 1, lanes) <= entry, 0);
      return {count[0] +
              e.emit<math::CtPopOp>(getLaneBits(haveEnded).getValue())};
    };
    Val row = forEachVector(e, from, to, width, {from}, countEnded)[0];
    Vals b = view.dense.at(view.inner, row).read();
    visit(view.getColumn(entry), multiply(view.getValue(entry), b));
  });
}

/// Guesses whether the COO entries [begin, end) are grouped by row: whether
/// some samples rise, and slowly. Small groups would not pay for the
/// mispredicted branch at their end.
static Val seemGrouped(const SparseView &view, Val begin, Val end) {
  constexpr int64_t kSamples = 8;
  Val step = (end - begin - 1) / kSamples;
  Val first = view.getResultRow(begin), last = first;
  Val rises = begin.getEmitter().boolean(true);
  for (int64_t i = 1; i <= kSamples; ++i) {
    Val row = view.getResultRow(begin + i * step);
    rises = rises & (last <= row);
    last = row;
  }
  return rises &
         unsignedLess(last - first,
                      (end - begin) / getCpu(begin).sparseGroupedEntries);
}

/// An addition to memory would wait for the one before it in the same row, so
/// a group is summed in a register.
static void multiplyGroups(const SparseView &view, const BadEntries &bad,
                           Val begin, Val end, ProductVisitor visit) {
  Emitter &e = begin.getEmitter();
  struct Group {
    Vals sum;
    Val row;
    auto tie() { return std::tie(sum, row); }
  };
  Group empty = {view.dense.getElement().getZero(e), e.index(0)};
  auto finish = [&](const Group &group) {
    visit(group.row, group.sum);
    return empty.sum;
  };
  auto addEntry = [&](Val entry, const Group &group) {
    Val row = view.getResultRow(entry), k = view.getDenseRow(entry);
    Vals sum = e.choose(
        likely(row == group.row), [&] { return group.sum; },
        [&] { return finish(group); });
    Vals b = view.dense.at(view.inner, k).read();
    return Group{add(sum, multiply(view.getValue(entry), b)), row};
  };
  auto addIfGood = [&](Val entry, const Group &group) {
    auto use = [&] { return flattenState(addEntry(entry, group)); };
    return unflattenState(group, bad.guard(entry, view.isInBounds(entry),
                                           flattenState(group), use));
  };
  finish(iterate(e, begin, end, 1, empty, addIfGood));
}

void tk::forEachProduct(const SparseView &view, const BadEntries &bad,
                        Val share, Val numShares, int64_t width,
                        ProductVisitor visit) {
  Emitter &e = share.getEmitter();
  const CpuModel &cpu = e.getCpu();
  auto multiplyOneByOne = [&](Val from, Val to) {
    visitRange(view, bad, from, to, [&](Val entry, Val row, Val k) {
      Vals b = view.dense.at(view.inner, k).read();
      visit(row, multiply(view.getValue(entry), b));
    });
  };
  auto [begin, end] = getShare(view, share, numShares);
  if (!view.isCsr())
    return forEachRange(
        e, begin, end, cpu.sparseBatchEntries, [&](Val from, Val to) {
          e.when(
              seemGrouped(view, from, to),
              [&] { multiplyGroups(view, bad, from, to, visit); },
              [&] { multiplyOneByOne(from, to); });
        });
  // Clamped offsets may be out of order.
  if (view.skipsBadEntries())
    return multiplyOneByOne(begin, end);
  forEachRange(e, begin, end, cpu.sparseBatchRows, [&](Val from, Val to) {
    Val first = view.getOffset(from), last = view.getOffset(to);
    e.when(first != last, [&] {
      Val suitsWindow = e.choose(
          last - first <= cpu.sparseBatchEntries,
          [&]() -> Vals { return {areAllInBounds(view, first, last, width)}; },
          [&]() -> Vals { return {e.boolean(false)}; })[0];
      Val areFew = (last - first) * cpu.sparseSearchedRows <= to - from;
      e.firstOf({
          {!suitsWindow, [&] { multiplyOneByOne(from, to); }},
          {areFew, [&] { multiplyBySearch(view, from, to, width, visit); }},
          {e.boolean(true),
           [&] { multiplyInWindow(view, from, to, width, visit); }},
      });
    });
  });
}
