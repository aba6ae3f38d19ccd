//===- Scatter.cpp - What the CPU schedules of scatter_nd share -----------===//

#include "Scatter.h"

#include "FirstFailure.h"
#include "Schedules.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;

Scatter::Scatter(Emitter &e, const Machine &machine, ScatterKernelOp op)
    : e(e), view(ScatterView::get(e, op)), element(view.dest.getElement()),
      columns(view.slice.getLinearTail()),
      strips(view.slice.withoutLinearTail()), count(view.batch.getSize()),
      width(std::max(machine.getWidth(element),
                     kCacheLineBytes /
                         ElementType(element.getWideType()).getBytes())),
      indexWidth(view.indexBatch.isLinear() ? machine.getVectorBytes() / 4 : 1),
      isUnique(op.getUnique()) {}

void Scatter::emit() const {
  // Rounding once needs an element's whole sum in one place.
  bool needsChains = element.isNarrow() && view.combiner.rounds() && !isUnique;
  auto emitInPlace = [&] {
    Buffer rows = findRows();
    e.when(view.slice.getSize() != 0,
           [&] { needsChains ? emitChains(rows) : emitOwners(rows); });
    rows.free();
  };
  e.when(count != 0, [&] {
    e.when(wantsPrivateCopies(), [&] { emitPrivateCopies(); }, emitInPlace);
  });
}

Val Scatter::ceilLog2(Val value) {
  return 64 - value.getEmitter().emit<math::CountLeadingZerosOp>(
                  (value - 1).getValue());
}

void Scatter::forEachPiece(Term begin, Term end,
                           function_ref<void(Val, Lanes)> body) const {
  Val size = e.index(end) - begin, position = begin + roundDown(size, width);
  e.loop(begin, position, width, [&](Val i) { body(i, width); });
  e.when(size % width != 0, [&] {
    for (int64_t piece = width / 2; piece >= 1; piece /= 2) {
      e.when((size & piece) != 0, [&] { body(position, piece); });
      position = position + (size & piece);
    }
  });
}

void Scatter::combineInto(const Access &target, const Axis &along, Val at,
                          const Reader &update, Val column, Lanes lanes) const {
  Vals later = view.combiner.lift(update.read(columns, column, lanes));
  target.store(view.combiner.combine(target.load(along, at, lanes), later),
               along, at, lanes);
}

Buffer Scatter::findRows() const {
  Buffer rows = Buffer::onHeap(e.getIndexType(), count);
  checkAll(
      e.index(0), count, indexWidth,
      [&](Val update, Lanes lanes) {
        auto [row, exists] = view.getTarget(update, lanes);
        rows.set(update, select(exists, row, kNone), lanes);
        return view.checksIndices() ? exists : e.boolean(true);
      },
      [&](Val update) {
        if (view.checksIndices())
          view.checkIndex(update);
      });
  return rows;
}

void tk::emitSchedule(Emitter &e, const Machine &machine, ScatterKernelOp op) {
  Scatter(e, machine, op).emit();
}
