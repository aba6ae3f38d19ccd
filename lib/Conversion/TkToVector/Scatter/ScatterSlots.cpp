//===- ScatterSlots.cpp - Private copies of single elements ---------------===//
//
// Vectors turn a batch of indices into *slots* of a private copy, and a loop
// with no branch then applies the updates. A copy has three kinds of slots:
//
//   [ rows, with the lines of each page shuffled | spare | waste ]
//
// Shuffled, rows that lie a power of two apart do not compete for one set of
// the cache. The updates of the row in the middle of a batch go to a spare slot
// for each strand, so that those of a frequent row do not wait for one another.
// Updates with a bad index go to waste.
//
//===----------------------------------------------------------------------===//

#include "Kernel/CPU/FirstFailure.h"
#include "Kernel/CPU/PrivateCopies.h"
#include "Scatter.h"

using namespace mlir;
using namespace mlir::tk;

/// A first-level cache has a set for each line of a page.
static constexpr int64_t kLinesInPage = 64;
/// The strands of a batch take turns, so that runs of equal indices overlap.
static constexpr int64_t kStrands = 8, kStrandLength = 16;
static constexpr int64_t kBatch = kStrands * kStrandLength;

class Scatter::Slots {
public:
  explicit Slots(const Scatter &scatter)
      : scatter(scatter), e(scatter.e), view(scatter.view), line(scatter.width),
        page(line * kLinesInPage), numRows(view.rows.getSize()),
        spare(roundUp(numRows, select(numRows <= page, line, page))),
        waste(spare + kStrands),
        copies(view.combiner, scatter.countCopies(), waste + kStrands),
        flat(copies.getAxis()) {}

  /// Fails the call on a bad index.
  void fill() const;
  void merge() const;
  void free() const { copies.free(); }

private:
  /// Takes and gives i32. The first page stays in order.
  Val getSlot(Val row) const;
  void applyBatch(const Access &copy, const ScatterView &stretch, Val first,
                  Val last, const FirstFailure &failure) const;
  void applyUpdates(const Access &copy, const ScatterView &stretch,
                    const Buffer &slots, Val first, Val last) const;
  void moveSpares(const Access &copy, Val slot) const;

  const Scatter &scatter;
  Emitter &e;
  const ScatterView &view;
  int64_t line, page;
  Val numRows, spare, waste;
  PrivateCopies copies;
  Axis flat;
};

Val Scatter::Slots::getSlot(Val row) const {
  if ((numRows <= page).is(true))
    return row;
  Val mixed = unsignedShiftRight(row, llvm::Log2_64(page)) * kGoldenRatio;
  return row ^ (unsignedShiftRight(mixed, 32 - llvm::Log2_64(page)) & -line);
}

void Scatter::Slots::applyUpdates(const Access &copy,
                                  const ScatterView &stretch,
                                  const Buffer &slots, Val first,
                                  Val last) const {
  Val distance = scatter.getPrefetchDistance(e.index(1));
  auto apply = [&](Val i) {
    if (!view.updates.getTables().empty())
      scatter.prefetchLookups(view.updates.at(
          view.list, min(first + i + distance, scatter.count - 1)));
    scatter.combineInto(copy.at(flat, slots.get(i).to(i.getType())), flat,
                        view.updates.at(view.list, first + i),
                        {{e.index(0), 1}});
  };
  auto applyStrands = [&] {
    static_assert(kStrands == kUnroll, "each step fetches as much as it takes");
    e.loop(0, kStrandLength, 1, [&](Val i) {
      prefetchStreams(view, stretch, first + i * kStrands);
      for (int64_t strand : llvm::seq(kStrands))
        apply(i + strand * kStrandLength);
    });
  };
  e.when(last - first == kBatch, applyStrands,
         [&] { e.loop(0, last - first, 1, apply); });
}

void Scatter::Slots::moveSpares(const Access &copy, Val slot) const {
  auto combine = [&](const Vals &earlier, const Vals &later) {
    return view.combiner.combine(earlier, later);
  };
  Vals total = narrowLanes(copy.load(flat, spare, kStrands), 1, combine);
  copy.store(view.combiner.identity(e), flat, spare, kStrands);
  Access to = copy.at(flat, slot);
  to.store(combine(to.load(), total));
}

void Scatter::Slots::applyBatch(const Access &copy, const ScatterView &stretch,
                                Val first, Val last,
                                const FirstFailure &failure) const {
  Type i32 = e.getI32Type();
  Buffer slots = Buffer::onStack(e, i32, kBatch);
  ScatterView::Place middle = stretch.getPlace((first + last) / 2);
  Val frequent = select(middle.exists, middle.row, kNoRow).to(i32);
  failure.test(first, last, scatter.indexWidth, [&](Val update, Lanes lanes) {
    ScatterView::Place place = stretch.getPlace(update, lanes);
    Val row = place.row.to(i32);
    Val strand = (update - first) / kStrandLength;
    Val slot = select(row == frequent, (spare + strand).to(i32), getSlot(row));
    slots.set(update - first,
              select(place.exists, slot, (waste + strand).to(i32)), lanes);
    return view.checksIndices() ? place.exists : e.boolean(true);
  });
  applyUpdates(copy, stretch, slots, first, last);
  moveSpares(copy, select(middle.exists, getSlot(frequent).to(waste.getType()),
                          waste));
}

void Scatter::Slots::fill() const {
  FirstFailure failure(e);
  copies.fillEach(view.combiner.identity(e), [&](Val copy) {
    auto [from, to] = getEvenShare(scatter.count, copy, copies.getCount());
    view.forEachStretch(
        from, to, [&](const ScatterView &stretch, Val begin, Val end) {
          forEachRange(e, begin, end, kBatch, [&](Val first, Val last) {
            applyBatch(copies.at(copy), stretch, first, last, failure);
          });
        });
  });
  if (view.checksIndices())
    failure.report([&](Val update) { view.checkIndex(update); });
}

void Scatter::Slots::merge() const {
  auto mergeRows = [&](Val row, Lanes lanes) {
    Val slot = getSlot(row.to(e.getI32Type())).to(row.getType());
    Access dest = view.dest.at(view.rows, row);
    if (lanes.getWidth() == 1)
      return dest.store(copies.merge(slot, lanes, dest.load()));
    dest.store(copies.merge(slot, lanes, dest.load(view.rows, 0, lanes)),
               view.rows, 0, lanes);
  };
  auto mergeRange = [&](Val from, Val to) {
    Val rest = view.rows.isLinear() ? roundDown(to, line) : from;
    if (view.rows.isLinear())
      e.loop(from, rest, line, [&](Val row) { mergeRows(row, line); });
    e.loop(rest, to, 1, [&](Val row) { mergeRows(row, Lanes()); });
  };
  parallelRanges(e, numRows, copies.getCount(), mergeRange, line);
}

Val Scatter::fitsSlots() const {
  return (view.slice.getSize() == 1) &
         (view.rows.getSize() <= llvm::maxIntN(31));
}

/// Two updates clash if they name one row, or two rows in one set of the cache.
Val Scatter::samplesClash(Val matters) const {
  constexpr int64_t kSamples = 64;
  auto countClash = [&](Val i, Val clashes) {
    Val update = findSample(i, kSamples, count - 1);
    Val row = view.getPlace(update).row, next = view.getPlace(update + 1).row;
    Val lines = unsignedShiftRight(row ^ next, llvm::Log2_64(width));
    Val clash = (row == next) | ((lines != 0) & (lines % kLinesInPage == 0));
    return clashes + select(clash, 1, 0);
  };
  auto sample = [&]() -> Vals {
    return {iterate(e, 0, kSamples, 1, e.index(0), countClash) >
            kSamples * cpu.scatterClashPercent / 100};
  };
  return e.choose(matters & fitsSlots() & (count >= kSamples * kBatch), sample,
                  [&]() -> Vals { return {e.boolean(false)}; })[0];
}

void Scatter::emitSlots() const {
  Slots slots(*this);
  slots.fill();
  slots.merge();
  slots.free();
}
