//===- Scatter.cpp - What the CPU schedules of scatter_nd share -----------===//

#include "Scatter.h"

#include "Conversion/TkToVector/Schedules.h"
#include "Kernel/CPU/FirstFailure.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;

Scatter::Scatter(Emitter &e, const Machine &machine, ScatterKernelOp op)
    : e(e), cpu(e.getCpu()), view(ScatterView::get(e, op)),
      element(view.dest.getElement()), columns(view.inner.getLinearTail()),
      strips(view.outer.followedBy(view.inner.withoutLinearTail())),
      count(view.list.getSize()),
      width(std::max(machine.getWidth(element),
                     kCacheLineBytes /
                         ElementType(element.getWideType()).getBytes())),
      indexWidth(machine.getVectorBytes() / 4), isUnique(op.getUnique()) {}

const Schedules<const Scatter> Scatter::kSchedules(
    Hardware::Cpu, "scatter_nd",
    {
        {"private-copies",
         {"the combiner is neither assign nor a float mul",
          [](const Scatter &op) {
            return op.e.boolean(op.view.combiner.commutes());
          }},
         {"the updates are many for the size of the destination (see "
          "scatter-bytes-per-update) or suit 'slots', 'planes' would make far "
          "fewer tasks, and "
          "either there is task-work for several tasks or 'owners' is not "
          "legal",
          &Scatter::wantsPrivateCopies},
         &Scatter::emitPrivateCopies},
        {"planes",
         {},
         {"an axis, or a position among the numbers of the index, gives the "
          "threads parts that share no element, and a plane's f32 sums, if it "
          "needs any, are small",
          &Scatter::wantsPlanes},
         &Scatter::emitPlanes},
        {"owners",
         {"no f16 or bf16 element would be rounded more than once",
          [](const Scatter &op) { return op.e.boolean(!op.needsWideSums()); }},
         {},
         &Scatter::emitOwners},
        {"chains",
         {"the elements are not complex",
          [](const Scatter &op) {
            return op.e.boolean(!op.element.isComplex());
          }},
         {},
         &Scatter::emitChains},
    });

void Scatter::emit() const {
  e.when(count != 0, [&] {
    // Beside an empty slice, the other sizes are not bounded by any memory.
    e.when(
        view.slice.getSize() == 0, [&] { checkIndices(); },
        [&] { kSchedules.emit(e, *this); });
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

void Scatter::withShortPieces(Val size,
                              function_ref<void(const Pieces &)> body) const {
  withSizeKnown(size, 1, cpu.scatterKnownSlice, [&](Val size) {
    if (std::optional<int64_t> known = size.getConstant()) {
      Pieces pieces;
      for (int64_t done = 0; done < *known && *known <= 2 * width;) {
        int64_t piece =
            llvm::bit_floor<uint64_t>(std::min(*known - done, width));
        pieces.push_back({e.index(done), piece});
        done += piece;
      }
      return body(pieces);
    }
    for (int64_t half = cpu.scatterKnownSlice; half <= width; half *= 2)
      e.when((size > half) & (size <= 2 * half), [&] {
        e.when((size == 2 * half) & (half < width),
               [&] { body({{e.index(0), 2 * half}}); },
               [&] { body({{e.index(0), half}, {size - half, half}}); });
      });
    e.when(size > 2 * width, [&] { body({}); });
  });
}

void Scatter::combineInto(const Access &sums, const Axis &along,
                          const Reader &update, ArrayRef<Piece> pieces) const {
  // All loads come first, in case the pieces overlap.
  auto combined = llvm::map_to_vector(pieces, [&](const Piece &piece) {
    Vals later =
        view.combiner.lift(update.read(columns, piece.column, piece.lanes));
    return view.combiner.combine(sums.load(along, piece.column, piece.lanes),
                                 later);
  });
  for (auto [parts, piece] : llvm::zip_equal(combined, pieces))
    sums.store(parts, along, piece.column, piece.lanes);
}

void Scatter::prefetchStreams(const ScatterView &all,
                              const ScatterView &stretch, Val update) {
  if (all.depth == 0 || !all.list.isLinear())
    return;
  int64_t numberBytes = all.indices.getElement().getBytes();
  int64_t indexBytes = all.depth * numberBytes;
  Val ahead = update + getCpu(update).scatterPrefetchBytes / numberBytes;
  for (int64_t i = 0; i < kUnroll * indexBytes; i += kCacheLineBytes)
    stretch.indices.at(stretch.indexList, ahead + i / indexBytes).prefetch();
  all.updates.at(all.list, ahead).prefetch();
}

void Scatter::prefetchIndices(const ScatterView &stretch, Val update,
                              Lanes lanes) const {
  if (!cpu.hasSlowSharedCache || lanes.getWidth() == 1 || view.depth == 0)
    return;
  int64_t bytes = view.depth * view.indices.getElement().getBytes();
  int64_t perLine = std::max<int64_t>(kCacheLineBytes / bytes, 1);
  for (int64_t lane = 0; lane < indexWidth; lane += perLine)
    stretch.indices
        .at(stretch.indexList,
            update + (cpu.scatterPrefetchBytes / bytes + lane))
        .prefetch();
}

void Scatter::checkIndices(
    function_ref<void(Val, Lanes, ScatterView::Place)> visit) const {
  FirstFailure failure(e);
  auto checkStretch = [&](const ScatterView &stretch, Val first, Val last) {
    failure.test(first, last, indexWidth, [&](Val update, Lanes lanes) {
      prefetchIndices(stretch, update, lanes);
      ScatterView::Place place = stretch.getPlace(update, lanes);
      visit(update, lanes, place);
      return view.checksIndices() ? place.exists : e.boolean(true);
    });
  };
  parallelRanges(
      e, count, 1,
      [&](Val first, Val last) {
        view.forEachStretch(first, last, checkStretch);
      },
      indexWidth);
  if (view.checksIndices())
    failure.report([&](Val update) { view.checkIndex(update); });
}

void Scatter::checkIndices() const {
  if (!view.checksIndices())
    return;
  if (!view.indexList.isLinear())
    return checkIndices([](Val, Lanes, ScatterView::Place) {});
  // With no row to find, lanes may cross from one batch to the next.
  testAll(e.index(0), count, indexWidth, [&](Val update, Lanes lanes) {
    prefetchIndices(view, update, lanes);
    return view.isInBounds(update, lanes);
  }).report([&](Val update) { view.checkIndex(update); });
}

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine, ScatterKernelOp op) {
  Scatter(e, machine, op).emit();
}
