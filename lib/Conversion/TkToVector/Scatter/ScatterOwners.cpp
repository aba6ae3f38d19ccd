//===- ScatterOwners.cpp - Each row has one thread ------------------------===//
//
// A task owns some rows, or a piece of their slices, and applies the updates of
// those in order. Rows are dealt out by a hash, so that indices from a narrow
// range still spread.
//
//===----------------------------------------------------------------------===//

#include "Scatter.h"

#include "Kernel/CPU/Picker.h"

using namespace mlir;
using namespace mlir::tk;

/// An owner's number is a byte.
static constexpr int64_t kMaxOwners = 254, kHotRowTasks = -2, kNobody = -1;

void Scatter::applyPicked(function_ref<Val(Val)> getRow, const Picker &picker,
                          Val first, Val numPicked, Val begin, Val size) const {
  Val distance = getPrefetchDistance(size);
  auto getUpdate = [&](Val n) { return first + picker.get(n); };
  auto apply = [&](const Pieces &pieces, bool prefetches) {
    e.loop(0, strips.getSize(), 1, [&](Val strip) {
      Reader updates = view.updates.at(strips, strip).at(columns, begin);
      Access dest = view.dest.at(strips, strip).at(columns, begin);
      e.loop(0, numPicked, 1, [&](Val n) {
        Val update = getUpdate(n), ahead = getUpdate(n + distance);
        Reader from = updates.at(view.list, update).along(columns);
        Reader fromAhead = updates.at(view.list, ahead);
        prefetchLookups(fromAhead);
        Access to = dest.at(view.rows, getRow(update));
        Access toAhead = dest.at(view.rows, getRow(ahead));
        auto prefetch = [&](Term column, Lanes lanes) {
          // The processor follows small updates by itself.
          if (lanes.getWidth() == width)
            fromAhead.at(columns, column).prefetch();
          toAhead.at(columns, column).prefetch(/*forWriting=*/true);
        };
        if (!pieces.empty()) {
          Lanes widest = pieces.front().lanes;
          prefetch(0, widest);
          if (2 * widest.getWidth() >= width)
            prefetch(size - 1, widest);
          return combineInto(to, columns, from, pieces);
        }
        forEachPiece(0, size, [&](Val i, Lanes lanes) {
          if (prefetches && lanes.getWidth() == width)
            prefetch(i, lanes);
          combineInto(to, columns, from, {{i, lanes}});
        });
        if (prefetches)
          prefetch(size - 1, width);
      });
    });
  };
  withShortPieces(size, [&](const Pieces &pieces) {
    e.when(
        e.boolean(!pieces.empty()) |
            (size * element.getBytes() <= cpu.scatterPrefetchBytes),
        [&] { apply(pieces, true); }, [&] { apply(pieces, false); });
  });
}

/// A task is an owner of rows and a piece of their slices.
struct Scatter::Ownership {
  Val getOwner(Val row) const {
    Type i32 = row.getEmitter().getI32Type();
    Val mixed = unsignedShiftRight(row, groupBits).to(i32) * kGoldenRatio;
    return unsignedShiftRight(unsignedShiftRight(mixed, 16) * numOwners.to(i32),
                              16);
  }

  Val pieceSize, numPieces, numOwners;
  /// Rows that differ only in these low bits have one owner, and so share no
  /// cache line with another's.
  Val groupBits;
};

/// Long slices are cut first, into few pieces: long streams are fast ones. The
/// threads that are left become owners. Every owner looks at every update, so
/// more than a few pay only with large slices.
Scatter::Ownership Scatter::divideDestination() const {
  Val numColumns = columns.getSize(), slice = view.slice.getSize();
  Val threads = countThreadsFor(getWork());
  Val share = ceilDiv(numColumns, threads * cpu.scatterPiecesPerThread);
  Val pieceSize = roundUp(
      max(share, max(ceilDiv(cpu.taskWork, count), cpu.scatterSlicePiece)),
      width);
  Val numPieces = (numColumns <= cpu.scatterSlicePiece).is(true)
                      ? e.index(1)
                      : ceilDiv(numColumns, pieceSize);
  Val numOwners =
      min(ceilDiv(threads, numPieces),
          min(cpu.fewOwners + slice / cpu.scatterElementsPerOwner, kMaxOwners));
  return {pieceSize, numPieces, numOwners,
          ceilLog2(ceilDiv(cpu.scatterOwnedBytes,
                           view.inner.getSize() * element.getBytes()))};
}

void Scatter::emitOwners() const {
  Ownership ownership = divideDestination();
  Type i32 = e.getI32Type(), i8 = e.getI8Type();

  // What one thread writes is slow for another to read, so rows are kept only
  // where they are much shorter than their indices, or costly to find again.
  Val keepsRows = e.boolean(view.depth > 1 || !view.isOneStretch() ||
                            !view.indices.getTables().empty()) &
                  (view.rows.getSize() <= llvm::maxIntN(32));
  Buffer rows = Buffer::onHeap(i32, select(keepsRows, count, 0));
  Buffer owners = Buffer::onHeap(i8, count + Picker::kLanes);
  owners.set(count, kNobody, Picker::kLanes);
  Val hotRow = findHotRow();
  checkIndices([&](Val update, Lanes lanes, ScatterView::Place place) {
    e.when(keepsRows, [&] { rows.set(update, place.row.to(i32), lanes); });
    Val owner = ownership.getOwner(place.row);
    if (!hotRow.is(kNoRow))
      owner = select(place.row == hotRow, kHotRowTasks, owner);
    if (!view.checksIndices())
      owner = select(place.exists, owner, kNobody);
    owners.set(update, owner.to(i8), lanes);
  });
  auto areOwnedBy = [&](Term owner, Val first) {
    return owners.get(first, Picker::kLanes) == owner;
  };

  e.when(hotRow != kNoRow, [&] {
    applyToHotRow(hotRow,
                  [&](Val first) { return areOwnedBy(kHotRowTasks, first); });
  });
  Val numColumns = columns.getSize();
  Val numPieces = ownership.numPieces, pieceSize = ownership.pieceSize;
  e.parallel(numPieces * ownership.numOwners, [&](Val task) {
    Val owner = (task / numPieces).to(i8), begin = task % numPieces * pieceSize;
    Val size =
        numPieces.is(1) ? numColumns : min(numColumns - begin, pieceSize);
    Picker picker(e, cpu.scatterBatchUpdates + cpu.scatterPrefetchUpdates);
    forEachRange(
        e, 0, count, cpu.scatterBatchUpdates, [&](Val first, Val last) {
          Val numPicked = picker.pick(last - first, [&](Val i) {
            return areOwnedBy(owner, first + i);
          });
          // What the last updates fetch ahead.
          picker.getList().set(numPicked, 0, cpu.scatterPrefetchUpdates);
          auto apply = [&](function_ref<Val(Val)> getRow) {
            applyPicked(getRow, picker, first, numPicked, begin, size);
          };
          e.when(
              keepsRows,
              [&] {
                apply([&](Val i) { return rows.get(i).to(i.getType()); });
              },
              [&] { apply([&](Val i) { return view.getPlace(i).row; }); });
        });
  });
  rows.free();
  owners.free();
}
