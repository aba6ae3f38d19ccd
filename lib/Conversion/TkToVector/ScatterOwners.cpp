//===- ScatterOwners.cpp - Each row has one thread ------------------------===//
//
// A task owns some rows, or a piece of their slices, and applies the updates of
// those in order. Rows are dealt out by a hash, so that indices from a narrow
// range still spread.
//
//===----------------------------------------------------------------------===//

#include "Scatter.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;

/// Slices are cut into pieces of at least this many elements, and into few:
/// long streams are fast ones.
static constexpr int64_t kMinSlicePiece = 4096, kPiecesPerThread = 4;
/// An owner picks its updates from this many at a time.
static constexpr int64_t kBatchSize = 4096, kPickLanes = 8;
/// How many bytes of updates are fetched ahead, and how many updates at most.
static constexpr int64_t kPrefetchBytes = 4096, kMaxPrefetchUpdates = 32;
/// Neighbouring rows of this size have one owner, and share no cache line with
/// another's.
static constexpr int64_t kOwnedBytes = 1024;
/// An owner's number is a byte.
static constexpr int64_t kMaxOwners = 255, kNobody = -1;
/// Slices up to this size have code of their own.
static constexpr int64_t kMaxTinySlice = 4;

/// For each set of `kPickLanes` bits, the places of the ones, a byte each.
static Buffer tabulateSetBits(Emitter &e) {
  Buffer table = Buffer::onStack(e, e.getI64Type(), 1 << kPickLanes);
  table.set(0, 0);
  e.loop(1, 1 << kPickLanes, 1, [&](Val bits) {
    Val lowest = e.emit<math::CountTrailingZerosOp>(bits.getValue());
    Val others = table.get(bits & (bits - 1));
    table.set(bits, (others << 8) | lowest.to(e.getI64Type()));
  });
  return table;
}

/// Appends `first` plus the number of each true lane to the `size` elements of
/// `list`. It has no branch, which would be mispredicted half of the time.
static Val appendTrueLanes(const Buffer &list, Val size, Val first, Val lanes,
                           const Buffer &setBits) {
  Emitter &e = size.getEmitter();
  Type i32 = e.getI32Type();
  Val bits = getLaneBits(lanes);
  Val places = splitIntoBytes(setBits.get(bits));
  list.set(size, places.to(i32) + first.to(i32), kPickLanes);
  return size + e.emit<math::CtPopOp>(bits.getValue());
}

void Scatter::applyPicked(const Buffer &rows, const Buffer &picked, Val first,
                          Val numPicked, Val begin, Val size) const {
  auto apply = [&](Val size, bool prefetches) {
    Val distance = clamp(kPrefetchBytes / element.getBytes() / size, 1,
                         kMaxPrefetchUpdates);
    auto getUpdate = [&](Val n) {
      return first + picked.get(n).to(e.getIndexType());
    };
    e.loop(0, strips.getSize(), 1, [&](Val strip) {
      Reader updates = view.updates.at(strips, strip).at(columns, begin);
      Access dest = view.dest.at(strips, strip).at(columns, begin);
      e.loop(0, numPicked, 1, [&](Val n) {
        Val update = getUpdate(n), ahead = getUpdate(n + distance);
        Reader from = updates.at(view.batch, update);
        Reader fromAhead = updates.at(view.batch, ahead);
        Access to = dest.at(view.rows, rows.get(update));
        Access toAhead = dest.at(view.rows, rows.get(ahead));
        // The processor follows tiny updates by itself.
        bool isTiny = (size <= kMaxTinySlice).is(true);
        if (isTiny)
          toAhead.prefetch(/*forWriting=*/true);
        forEachPiece(0, size, [&](Val i, Lanes lanes) {
          if (prefetches && !isTiny) {
            fromAhead.at(columns, i).prefetch();
            toAhead.at(columns, i).prefetch(/*forWriting=*/true);
          }
          combineInto(to, columns, i, from, i, lanes);
        });
      });
    });
  };
  withSizeKnown(size, 1, kMaxTinySlice, [&](Val size) {
    e.when(
        size * element.getBytes() <= kPrefetchBytes, [&] { apply(size, true); },
        [&] { apply(size, false); });
  });
}

void Scatter::emitOwners() const {
  Val numColumns = columns.getSize();
  Val threads = countThreadsFor(getWork());
  Val share = ceilDiv(numColumns, threads * kPiecesPerThread);
  Val pieceSize = roundUp(
      max(share, max(ceilDiv(kTaskWork, count), kMinSlicePiece)), width);
  Val numPieces = (numColumns <= kMinSlicePiece).is(true)
                      ? e.index(1)
                      : ceilDiv(numColumns, pieceSize);
  // Every owner looks at every update, which only large slices can pay for.
  Val numOwners = min(ceilDiv(threads, numPieces),
                      min(8 + view.slice.getSize() / 4, kMaxOwners));
  Val groupBits =
      ceilLog2(ceilDiv(kOwnedBytes, view.slice.getSize() * element.getBytes()));
  Type i32 = e.getI32Type(), i8 = e.getI8Type();
  auto getOwner = [&](Val row) {
    // Fibonacci hashing in 32 bits, which vectors can multiply.
    Val mixed = unsignedShiftRight(row, groupBits).to(i32) * 0x9E3779B9;
    return unsignedShiftRight(unsignedShiftRight(mixed, 16) * numOwners.to(i32),
                              16);
  };

  Buffer rows = Buffer::onHeap(e.getIndexType(), count);
  Buffer owners = Buffer::onHeap(i8, count + kPickLanes);
  owners.set(count, kNobody, kPickLanes);
  checkIndices([&](Val update, Lanes lanes, ScatterView::Target target) {
    rows.set(update, target.row, lanes);
    Val owner = getOwner(target.row);
    if (!view.checksIndices())
      owner = select(target.exists, owner, kNobody);
    owners.set(update, owner.to(i8), lanes);
  });

  e.parallel(numPieces * numOwners, [&](Val task) {
    Val owner = (task / numPieces).to(i8), begin = task % numPieces * pieceSize;
    Val size =
        numPieces.is(1) ? numColumns : min(numColumns - begin, pieceSize);
    Buffer setBits = tabulateSetBits(e);
    Buffer picked = Buffer::onStack(e, i32, kBatchSize + kMaxPrefetchUpdates);
    forEachRange(e, 0, count, kBatchSize, [&](Val first, Val last) {
      Val numPicked =
          e.loop(0, last - first, kPickLanes, {e.index(0)},
                 [&](Val i, const Vals &in) -> Vals {
                   Val isOwn = owners.get(first + i, kPickLanes) == owner;
                   return {appendTrueLanes(picked, in[0], i, isOwn, setBits)};
                 })[0];
      // What the last updates fetch ahead.
      picked.set(numPicked, 0, kMaxPrefetchUpdates);
      applyPicked(rows, picked, first, numPicked, begin, size);
    });
  });
  rows.free();
  owners.free();
}
