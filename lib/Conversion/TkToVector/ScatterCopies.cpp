//===- ScatterCopies.cpp - Many updates of a small destination ------------===//
//
// Each task combines its share of the updates in a private copy. Nothing is
// written until the copies are merged, so that one pass also checks the
// indices.
//
//===----------------------------------------------------------------------===//

#include "FirstFailure.h"
#include "Scatter.h"

using namespace mlir;
using namespace mlir::tk;

/// The updates for each row from which private copies pay, and how many of
/// those each copy gets at least.
static constexpr int64_t kMinUpdatesPerRow = 16, kUpdatesPerCopy = 4;
static constexpr int64_t kMaxCopies = 16;

Val Scatter::wantsPrivateCopies() const {
  return e.boolean(view.combiner.commutes()) & (getWork() >= 2 * kTaskWork) &
         (count / kMinUpdatesPerRow >= view.rows.getSize());
}

void Scatter::emitPrivateCopies() const {
  Val numRows = view.rows.getSize();
  Val affordable = count / (max(numRows, 1) * kUpdatesPerCopy);
  Val numCopies = roundDown(
      clamp(min(affordable, getWork() / kTaskWork), 2, kMaxCopies), 2);
  Vals shape = {numRows, strips.getSize(), columns.getSize()};
  Val size = roundUp(e.product(shape), 2 * kCacheLineBytes);
  Buffer copies = Buffer::onHeap(element.getWideType(), numCopies * size);
  Axis flat(e.product(shape), 0);
  auto getCopy = [&](Val copy, Val row, Val strip) {
    return Access(copies, numCopies * size)
        .at(flat, copy * size + (row * shape[1] + strip) * shape[2]);
  };
  // What both commutes and rounds is a sum. x + -0 is x even for x = -0, so
  // untouched elements keep their bits.
  Vals identity = view.combiner.identity(e);
  if (view.combiner.rounds())
    identity = llvm::map_to_vector<4>(identity, [](Val zero) { return -zero; });

  FirstFailure failure(e);
  Val share = ceilDiv(count, numCopies);
  e.parallel(numCopies, [&](Val copy) {
    e.loop(0, size, width,
           [&](Val i) { copies.store(identity, copy * size + i, width); });
    e.loop(copy * share, min((copy + 1) * share, count), 1, [&](Val update) {
      ScatterView::Target target = view.getTarget(update);
      e.when(
          likely(target.exists),
          [&] {
            e.loop(0, shape[1], 1, [&](Val strip) {
              Reader from =
                  view.updates.at(view.batch, update).at(strips, strip);
              Access to = getCopy(copy, target.row, strip);
              forEachPiece(0, shape[2], [&](Val i, Lanes lanes) {
                combineInto(to, flat, i, from, i, lanes);
              });
            });
          },
          [&] {
            if (view.checksIndices())
              failure.record(update);
          });
    });
  });
  if (view.checksIndices())
    failure.report([&](Val update) { view.checkIndex(update); });

  auto merge = [&](const Access &dest, const Axis &along, Val begin, Val end,
                   Val row, Val strip) {
    forEachPiece(begin, end, [&](Val i, Lanes lanes) {
      Vals total =
          e.loop(0, numCopies, 1, dest.load(along, i, lanes),
                 [&](Val copy, const Vals &in) {
                   return view.combiner.combine(
                       in, getCopy(copy, row, strip).load(flat, i, lanes));
                 });
      dest.store(total, along, i, lanes);
    });
  };
  parallelRanges(
      e, numRows, numCopies * view.slice.getSize(), [&](Val from, Val to) {
        if (view.slice.getSize().is(1) && view.rows.isLinear())
          return merge(view.dest, view.rows, from, to, e.index(0), e.index(0));
        e.loop(from, to, 1, [&](Val row) {
          e.loop(0, shape[1], 1, [&](Val strip) {
            merge(view.dest.at(view.rows, row).at(strips, strip), columns,
                  e.index(0), shape[2], row, strip);
          });
        });
      });
  copies.free();
}
