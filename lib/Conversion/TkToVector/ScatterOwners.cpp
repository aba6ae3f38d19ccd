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
static constexpr int64_t kBatchSize = 4096, kPickLanes = 8;
/// How many bytes of updates are fetched ahead.
static constexpr int64_t kPrefetchBytes = 4096;
/// Neighbouring rows of this size have one owner, and share no cache line with
/// another's.
static constexpr int64_t kOwnedBytes = 1024;

/// Appends `first` plus the number of each true lane to the `size` elements of
/// `list`. It has no branch, which would be mispredicted half of the time.
static Val appendTrueLanes(const Buffer &list, Val size, Val first, Val lanes) {
  Val bits = getLaneBits(lanes);
  for (int64_t lane : llvm::seq(lanes.getWidth())) {
    list.set(size, first + lane);
    size = size + ((bits >> lane) & 1);
  }
  return size;
}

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
    // Fibonacci hashing in 32 bits, which vectors can multiply.
    Type i32 = e.getI32Type();
    Val mixed = unsignedShiftRight(row, groupBits).to(i32) * 0x9E3779B9;
    return unsignedShiftRight(unsignedShiftRight(mixed, 16) * numOwners.to(i32),
                              16);
  };

  e.parallel(numPieces * numOwners, [&](Val task) {
    Val piece = task % numPieces, owner = (task / numPieces).to(e.getI32Type());
    Val begin = piece * pieceSize, end = min(begin + pieceSize, numColumns);
    Buffer picked = Buffer::onStack(e, e.getIndexType(), kBatchSize);
    forEachRange(e, 0, count, kBatchSize, [&](Val first, Val last) {
      Vals numPicked = forEachVector(
          e, first, last, kPickLanes, {e.index(0)},
          [&](Val update, Lanes lanes, const Vals &size) -> Vals {
            Val row = lanes.fill(rows.get(update, lanes), kNone);
            return {appendTrueLanes(picked, size[0], update,
                                    (row != kNone) & (getOwner(row) == owner))};
          });
      applyPicked(rows, picked, numPicked[0], begin, end);
    });
  });
}
