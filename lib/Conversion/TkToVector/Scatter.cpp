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
  e.when(count != 0, [&] {
    // Beside an empty slice, the other sizes are not bounded by any memory.
    e.firstOf({
        {view.slice.getSize() == 0,
         [&] {
           if (view.checksIndices())
             checkIndices([](Val, Lanes, ScatterView::Target) {});
         }},
        {wantsPrivateCopies(), [&] { emitPrivateCopies(); }},
        {e.boolean(true), [&] { needsChains ? emitChains() : emitOwners(); }},
    });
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

void Scatter::checkIndices(
    function_ref<void(Val, Lanes, ScatterView::Target)> visit) const {
  FirstFailure failure =
      testAll(e.index(0), count, indexWidth, [&](Val update, Lanes lanes) {
        ScatterView::Target target = view.getTarget(update, lanes);
        visit(update, lanes, target);
        return view.checksIndices() ? target.exists : e.boolean(true);
      });
  if (view.checksIndices())
    failure.report([&](Val update) { view.checkIndex(update); });
}

void tk::emitSchedule(Emitter &e, const Machine &machine, ScatterKernelOp op) {
  Scatter(e, machine, op).emit();
}
