//===- ScatterPlanes.cpp - Each plane has one thread ----------------------===//
//
// No two planes share an element, so a task applies the updates of its planes
// in order, with nothing to deal out. The bits are those of 'owners' and
// 'chains'.
//
//===----------------------------------------------------------------------===//

#include "Scatter.h"

#include "Kernel/CPU/PrivateCopies.h"

using namespace mlir;
using namespace mlir::tk;

class Scatter::Plane {
public:
  Plane(const Scatter &scatter, Val number, const Pieces &pieces)
      : scatter(scatter), e(scatter.e), view(scatter.view.getPlane(number)),
        columns(scatter.columns), strips(view.inner.withoutLinearTail()),
        pieces(pieces) {}

  void applyInPlace() const;
  /// Copies the rows that are named to `sums`, [rows, columns] along `flat`,
  /// combines there, and rounds them back.
  void applyThrough(const Access &sums, const Axis &flat) const;

private:
  /// Leaves out the updates that are skipped.
  void forEachUpdate(function_ref<void(Val update, Val row)> body) const;
  void forEachPart(function_ref<void(ArrayRef<Piece>)> body) const;

  const Scatter &scatter;
  Emitter &e;
  ScatterView view;
  Axis columns, strips;
  const Pieces &pieces;
};

void Scatter::Plane::forEachUpdate(function_ref<void(Val, Val)> body) const {
  view.forEachStretch(0, view.list.getSize(),
                      [&](const ScatterView &stretch, Val first, Val last) {
                        e.loop(first, last, 1, [&](Val update) {
                          ScatterView::Place place = stretch.getPlace(update);
                          e.when(likely(place.exists | view.checksIndices()),
                                 [&] { body(update, place.row); });
                        });
                      });
}

/// A short slice is one part, and a long one has a part for each vector.
void Scatter::Plane::forEachPart(
    function_ref<void(ArrayRef<Piece>)> body) const {
  if (!pieces.empty())
    return body(pieces);
  scatter.forEachPiece(0, columns.getSize(),
                       [&](Val i, Lanes lanes) { body({{i, lanes}}); });
}

void Scatter::Plane::applyInPlace() const {
  Val distance = scatter.getPrefetchDistance(columns.getSize());
  e.loop(0, strips.getSize(), 1, [&](Val strip) {
    Access dest = view.dest.at(strips, strip);
    forEachUpdate([&](Val update, Val row) {
      Reader from = view.updates.at(strips, strip).at(view.list, update);
      Access to = dest.at(view.rows, row);
      Val ahead = min(update + distance, view.list.getSize() - 1);
      Access toAhead = dest.at(view.rows, view.getPlace(ahead).row);
      forEachPart([&](ArrayRef<Piece> part) {
        // The processor has many small updates in flight by itself.
        for (const Piece &piece : part)
          if (piece.lanes.getWidth() == scatter.width)
            toAhead.at(columns, piece.column).prefetch(/*forWriting=*/true);
        scatter.combineInto(to, columns, from, part);
      });
    });
  });
}

void Scatter::Plane::applyThrough(const Access &sums, const Axis &flat) const {
  auto getSums = [&](Val row) {
    return sums.at(flat, row * columns.getSize());
  };
  auto copy = [&](const Access &from, const Axis &fromAlong, const Access &to,
                  const Axis &toAlong) {
    forEachPart([&](ArrayRef<Piece> part) {
      for (auto [column, lanes] : part)
        to.store(from.load(fromAlong, column, lanes), toAlong, column, lanes);
    });
  };
  e.loop(0, strips.getSize(), 1, [&](Val strip) {
    Access dest = view.dest.at(strips, strip);
    forEachUpdate([&](Val, Val row) {
      copy(dest.at(view.rows, row), columns, getSums(row), flat);
    });
    forEachUpdate([&](Val update, Val row) {
      Reader from = view.updates.at(strips, strip).at(view.list, update);
      Access to = getSums(row);
      forEachPart([&](ArrayRef<Piece> part) {
        scatter.combineInto(to, flat, from, part);
      });
    });
    forEachUpdate([&](Val, Val row) {
      copy(getSums(row), flat, dest.at(view.rows, row), columns);
    });
  });
}

Val Scatter::wantsPlanes() const {
  Val numPlanes = view.countPlanes();
  if (numPlanes.is(1))
    return e.boolean(false);
  Val areEnough =
      hasManyPlanes() | (numPlanes >= max(countThreadsFor(getWork()), 2));
  if (!needsWideSums())
    return areEnough;
  // Scratch memory must follow the updates.
  Val size = view.chosen.getSize() * columns.getSize();
  return areEnough & (size <= max(count * view.slice.getSize() / cpu.maxCopies,
                                  cpu.cachedBytes / element.getBytes()));
}

void Scatter::emitPlanes() const {
  checkIndices();
  Val numPlanes = view.countPlanes();
  auto forEachPlane = [&](Val first, Val last,
                          function_ref<void(const Plane &)> body) {
    withShortPieces(columns.getSize(), [&](const Pieces &pieces) {
      e.loop(first, last, 1,
             [&](Val number) { body({*this, number, pieces}); });
    });
  };
  if (!needsWideSums()) {
    Val work = view.positions.getSize() * (view.inner.getSize() + kIndexWork);
    return parallelRanges(e, numPlanes, work, [&](Val first, Val last) {
      forEachPlane(first, last,
                   [](const Plane &plane) { plane.applyInPlace(); });
    });
  }

  Val numTasks = min(numPlanes, countThreadsFor(getWork()));
  PrivateCopies sums(view.combiner, numTasks,
                     view.chosen.getSize() * columns.getSize());
  e.parallel(numTasks, [&](Val task) {
    auto [first, last] = getEvenShare(numPlanes, task, numTasks);
    forEachPlane(first, last, [&](const Plane &plane) {
      plane.applyThrough(sums.at(task), sums.getAxis());
    });
  });
  sums.free();
}
