//===- SoftmaxCopies.cpp - Softmax by ids, without a sort -----------------===//
//
// With one number an entry, a sort costs more than the softmax. So three passes
// take the entries as they come: for the maxima, the sums, and the results.
// Only the tables, with a slot for each segment, are used at random.
//
//===----------------------------------------------------------------------===//

#include "Kernel/CPU/PrivateCopies.h"
#include "Stages.h"

using namespace mlir;
using namespace mlir::tk;

/// The exponentials that are computed together, and then added one by one.
static constexpr int64_t kBatchEntries = 256;

namespace {
class SoftmaxOnCopies {
public:
  SoftmaxOnCopies(const Machine &machine, const SegmentsView &view)
      : e(view.numEntries.getEmitter()), view(view), stage(view.stages.front()),
        formula{machine, stage.attr}, width(machine.getWidth(stage.element)),
        numCopies(PrivateCopies::countFor(view.numEntries / e.getCpu().taskWork,
                                          view.numEntries / numSlots / 4)),
        shifts(Buffer::onHeap(e.getF32Type(), numSlots)),
        scales(Buffer::onHeap(e.getF32Type(), numSlots)) {}

  void emit() const;

private:
  struct Entries {
    Val slot, x;
  };
  Entries read(Val entry, Lanes lanes) const;
  /// Runs `take` on each task's copy and share, and sets `table` to what
  /// `finish` makes of the merged copies.
  void fillTable(
      const Buffer &table, const Combiner &combiner,
      function_ref<void(const Access &copy, const Axis &, Val begin, Val end)>
          take,
      function_ref<Val(Val)> finish) const;

  Emitter &e;
  const SegmentsView &view;
  const Stage &stage;
  SoftmaxFormula formula;
  int64_t width;
  /// The last is for entries in no segment.
  Val numSlots = view.numSegments + 1;
  Val numCopies;
  Buffer shifts, scales;
};
} // namespace

SoftmaxOnCopies::Entries SoftmaxOnCopies::read(Val entry, Lanes lanes) const {
  Val slot = view.getListed(entry, lanes);
  if (view.skips())
    slot = select(unsignedLess(slot, view.numSegments), slot, view.numSegments);
  return {lanes.fill(slot, 0),
          stage.reader.read(stage.entries, entry, lanes).front()};
}

void SoftmaxOnCopies::fillTable(
    const Buffer &table, const Combiner &combiner,
    function_ref<void(const Access &, const Axis &, Val, Val)> take,
    function_ref<Val(Val)> finish) const {
  PrivateCopies copies(combiner, numCopies, numSlots);
  copies.fillEach(combiner.identity(e), [&](Val copy) {
    auto [begin, end] = getEvenShare(view.numEntries, copy, numCopies);
    take(copies.at(copy), copies.getAxis(), begin, end);
  });
  auto merge = [&](Val begin, Val end) {
    forEachVector(e, begin, end, width, [&](Val slot, Lanes lanes) {
      table.set(slot, finish(copies.merge(slot, lanes).front()), lanes);
    });
  };
  parallelRanges(e, numSlots, numCopies, merge, width);
  copies.free();
}

void SoftmaxOnCopies::emit() const {
  Type f32 = e.getF32Type(), f64 = e.getF64Type();
  Val origin = e.index(0);
  auto raiseMaxima = [&](const Access &copy, const Axis &slots, Val begin,
                         Val end) {
    e.loop(begin, end, 1, [&](Val entry) {
      auto [slot, x] = read(entry, Lanes());
      Access maximum = copy.at(slots, slot);
      maximum.store(formula.raise(maximum.load().front(), x));
    });
  };
  fillTable(shifts, {CombinerKind::Max, ElementType(f32)}, raiseMaxima,
            SoftmaxFormula::getShift);

  auto addTerms = [&](const Access &copy, const Axis &slots, Val begin,
                      Val end) {
    Buffer terms = Buffer::onStack(e, f64, kBatchEntries);
    forEachRange(e, begin, end, kBatchEntries, [&](Val first, Val last) {
      forEachVector(e, first, last, width, [&](Val entry, Lanes lanes) {
        auto [slot, x] = read(entry, lanes);
        terms.set(entry - first,
                  formula.getTerm(x, shifts.gather(origin, slot).front()),
                  width);
      });
      e.loop(first, last, 1, [&](Val entry) {
        Access sum = copy.at(slots, read(entry, Lanes()).slot);
        sum.store(add(sum.load(), terms.load(entry - first)));
      });
    });
  };
  fillTable(scales, {CombinerKind::Add, ElementType(f64)}, addTerms,
            [&](Val sum) { return formula.getScale(sum.to(f32)); });

  Writer writer(*stage.destination, stage.epilogue);
  auto write = [&](Val begin, Val end) {
    forEachVector(e, begin, end, width, [&](Val entry, Lanes lanes) {
      auto [slot, x] = read(entry, lanes);
      Val shift = shifts.gather(origin, slot).front();
      Val y = formula.getResult(x, shift, formula.getTerm(x, shift),
                                scales.gather(origin, slot).front());
      if (view.skips())
        y = select(slot == view.numSegments, stage.getDropped().front(), y);
      writer.write(y, stage.entries, entry, lanes);
    });
  };
  parallelRanges(e, view.numEntries, 4, write, width);
  shifts.free();
  scales.free();
}

void tk::emitSoftmaxOnCopies(const Machine &machine, const SegmentsView &view) {
  SoftmaxOnCopies(machine, view).emit();
}
