//===- ScatterOwners.cpp - Each row has one thread ------------------------===//
//
// A task owns some rows, or a piece of their slices, and applies the updates of
// those in order. Rows are dealt out by a hash, so that indices from a narrow
// range still spread.
//
//===----------------------------------------------------------------------===//

#include "Scatter.h"

using namespace mlir;
using namespace mlir::tk;

/// Slices are cut into pieces of at least this many elements.
static constexpr int64_t kMinSlicePiece = 4096;
/// An owner picks its updates from this many at a time.
static constexpr int64_t kBatchSize = 4096;
/// How many bytes of updates are fetched ahead.
static constexpr int64_t kPrefetchBytes = 4096;
/// Neighbouring rows of this size have one owner, and share no cache line with
/// another's.
static constexpr int64_t kOwnedBytes = 1024;

void Scatter::applyPicked(const Buffer &rows, const Buffer &picked,
                          Val numPicked, Val begin, Val end) const {
  Val distance =
      clamp(kPrefetchBytes / element.getBytes() / (end - begin), 1, 32);
  e.loop(0, numPicked, 1, [&](Val n) {
    Val update = picked.get(n);
    Val ahead = picked.get(min(n + distance, numPicked - 1));
    Val row = rows.get(update), rowAhead = rows.get(ahead);
    e.loop(0, strips.getSize(), 1, [&](Val strip) {
      Reader updates = view.updates.at(strips, strip);
      Access dest = view.dest.at(strips, strip);
      Reader from = updates.at(view.batch, update);
      Reader fromAhead = updates.at(view.batch, ahead);
      Access to = dest.at(view.rows, row),
             toAhead = dest.at(view.rows, rowAhead);
      forEachPiece(begin, end, [&](Val i, Lanes lanes) {
        fromAhead.at(columns, i).prefetch();
        toAhead.at(columns, i).prefetch(/*forWriting=*/true);
        combineInto(to, columns, i, from, i, lanes);
      });
    });
  });
}

void Scatter::emitOwners(const Buffer &rows) const {
  Val numColumns = columns.getSize();
  Val pieceSize =
      roundUp(max(ceilDiv(kTaskWork, count), kMinSlicePiece), width);
  Val numPieces = ceilDiv(numColumns, pieceSize);
  // Every owner looks at every update, which only large slices can pay for.
  Val numOwners = min(ceilDiv(countThreadsFor(getWork()), numPieces),
                      4 + view.slice.getSize() / 4);
  Val groupBits =
      ceilLog2(ceilDiv(kOwnedBytes, view.slice.getSize() * element.getBytes()));
  auto getOwner = [&](Val row) {
    Val fraction = unsignedShiftRight(hash(row >> groupBits), 32);
    return unsignedShiftRight(fraction * numOwners, 32);
  };

  e.parallel(numPieces * numOwners, [&](Val task) {
    Val owner = task % numOwners, begin = task / numOwners * pieceSize;
    Val end = min(begin + pieceSize, numColumns);
    Buffer picked = Buffer::onStack(e, e.getIndexType(), kBatchSize);
    forEachRange(e, 0, count, kBatchSize, [&](Val first, Val last) {
      // Without a branch, which would be mispredicted half of the time.
      Vals numPicked = e.loop(
          first, last, 1, {e.index(0)}, [&](Val update, const Vals &n) -> Vals {
            Val row = rows.get(update);
            picked.set(n[0], update);
            Val isOwn = (row != kNone) & (getOwner(row) == owner);
            return {n[0] + isOwn.to(e.getIndexType())};
          });
      applyPicked(rows, picked, numPicked[0], begin, end);
    });
  });
}
