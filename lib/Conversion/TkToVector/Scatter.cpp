//===- Scatter.cpp - scatter_nd on the CPU --------------------------------===//
//
// No schedule needs atomics, and none lets the threads decide the order in
// which the updates of one element combine.
//
//===----------------------------------------------------------------------===//

#include "FirstFailure.h"
#include "Schedules.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "tk/Conversion/Common/Views.h"

using namespace mlir;
using namespace mlir::tk;

/// The updates for each row from which private copies pay, and how many of
/// those each copy gets at least.
static constexpr int64_t kMinUpdatesPerRow = 16, kUpdatesPerCopy = 4;
static constexpr int64_t kMaxCopies = 16;
/// Slices are cut into pieces of at least this many elements.
static constexpr int64_t kMinSlicePiece = 4096;
/// An owner picks its updates from this many at a time.
static constexpr int64_t kBatchSize = 1024;
/// How many bytes of updates are fetched ahead.
static constexpr int64_t kPrefetchBytes = 4096;
/// Neighbouring rows of this size have one owner, and share no cache line with
/// another's.
static constexpr int64_t kOwnedBytes = 1024;
/// The columns that a chain sums at a time.
static constexpr int64_t kChainColumns = 1024;
/// Stands for a row or an update where there is none.
static constexpr int64_t kNone = -1;

/// Fibonacci hashing: the high bits are well mixed.
static Val hash(Val key) { return key * 0x9E3779B97F4A7C15ULL; }

static Val ceilLog2(Val value) {
  return 64 - value.getEmitter().emit<math::CountLeadingZerosOp>(
                  (value - 1).getValue());
}

namespace {

class Scatter {
public:
  Scatter(Emitter &e, const Machine &machine, ScatterKernelOp op)
      : e(e), view(ScatterView::get(e, op)), element(view.dest.getElement()),
        columns(view.slice.getLinearTail()),
        strips(view.slice.withoutLinearTail()), count(view.batch.getSize()),
        width(std::max(machine.getWidth(element),
                       kCacheLineBytes / element.getBytes() / 2) *
              (machine.getVectorBytes() < kCacheLineBytes ? 2 : 1)),
        indexWidth(view.indexBatch.isLinear() ? machine.getVectorBytes() / 4
                                              : 1) {}

  void emit() {
    // Rounding once needs an element's whole sum in one place.
    bool needsChains =
        element.isNarrow() && view.combiner.rounds() && !view.op.getUnique();
    e.when(count != 0, [&] {
      e.when(
          wantsPrivateCopies(), [&] { emitPrivateCopies(); },
          [&] {
            Buffer rows = findRows();
            e.when(view.slice.getSize() != 0,
                   [&] { needsChains ? emitChains(rows) : emitOwners(rows); });
            rows.free();
          });
    });
  }

private:
  Val getWork() const { return count * (view.slice.getSize() + 4); }

  /// Covers [begin, end) with whole vectors of falling widths, and no masks: a
  /// load can then take its data from the last store to the same slice.
  void forEachPiece(Term begin, Term end,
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

  /// Combines lanes of `update` into `target`, whose columns are `along`.
  void combineInto(const Access &target, const Axis &along, Val at,
                   const Reader &update, Val column, Lanes lanes) const {
    Vals later = view.combiner.lift(update.read(columns, column, lanes));
    target.store(view.combiner.combine(target.load(along, at, lanes), later),
                 along, at, lanes);
  }

  Buffer findRows() const;
  Val wantsPrivateCopies() const;
  void emitPrivateCopies() const;
  void emitOwners(const Buffer &rows) const;
  void applyPicked(const Buffer &rows, const Buffer &picked, Val numPicked,
                   Val begin, Val end) const;
  Buffer linkChains(const Buffer &rows) const;
  void emitChains(const Buffer &rows) const;

  Emitter &e;
  mutable ScatterView view;
  ElementType element;
  /// A slice is [strips, columns], and usually one strip.
  Axis columns, strips;
  Val count;
  int64_t width, indexWidth;
};

} // namespace

/// Checks all indices, and lists the row of each update.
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

//===----------------------------------------------------------------------===//
// Many updates of a small destination: each task sums its share of them in a
// private copy. Nothing is written until these are merged, so the one pass also
// checks the indices.
//===----------------------------------------------------------------------===//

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
  // x + -0 is x even for x = -0, so untouched elements keep their bits.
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
          target.exists,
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

//===----------------------------------------------------------------------===//
// In general: each task owns some rows, or a piece of their slices, and applies
// the updates of those in order. Rows are dealt out by a hash, so that indices
// from a narrow range still spread.
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// f16 and bf16: a hash table links the updates of each row into a chain, which
// is then summed in f32. Scratch memory follows the number of updates.
//===----------------------------------------------------------------------===//

/// Returns the next update of the same row, for each update. In `rows`, only
/// the first update of each chain keeps its row.
Buffer Scatter::linkChains(const Buffer &rows) const {
  Val bits = ceilLog2(2 * clamp(view.rows.getSize(), 1, count));
  Val capacity = 1 << bits;
  Buffer heads = Buffer::onHeap(e.getIndexType(), capacity);
  Buffer next = Buffer::onHeap(e.getIndexType(), count);
  e.loop(0, capacity, 1, [&](Val slot) { heads.set(slot, kNone); });
  e.loop(0, count, 1, [&](Val back) {
    Val update = count - 1 - back, row = rows.get(update);
    e.when(row != kNone, [&] {
      Val slot = e.loopWhile(
          {unsignedShiftRight(hash(row), 64 - bits)},
          [&](const Vals &slot) {
            Val head = heads.get(slot[0]);
            return rows.get(select(head == kNone, update, head)) != row;
          },
          [&](const Vals &slot) -> Vals {
            return {(slot[0] + 1) & (capacity - 1)};
          })[0];
      Val head = heads.get(slot);
      next.set(update, head);
      heads.set(slot, update);
      rows.set(select(head == kNone, update, head), kNone);
      rows.set(update, row);
    });
  });
  heads.free();
  return next;
}

void Scatter::emitChains(const Buffer &rows) const {
  Buffer next = linkChains(rows);
  Val numColumns = columns.getSize();
  Vals grid = {strips.getSize(), ceilDiv(numColumns, kChainColumns), count};
  auto sumChain = [&](const Access &sums, Val head, Val strip, Val begin) {
    Val size = min(numColumns - begin, kChainColumns);
    Axis flat(size, 0);
    Access dest = view.dest.at(view.rows, rows.get(head))
                      .at(strips, strip)
                      .at(columns, begin);
    forEachPiece(0, size, [&](Val i, Lanes lanes) {
      sums.store(dest.load(columns, i, lanes), flat, i, lanes);
    });
    e.loopWhile(
        {head}, [](const Vals &update) { return update[0] != kNone; },
        [&](const Vals &update) -> Vals {
          Reader from =
              view.updates.at(view.batch, update[0]).at(strips, strip);
          forEachPiece(0, size, [&](Val i, Lanes lanes) {
            combineInto(sums, flat, i, from, begin + i, lanes);
          });
          return {next.get(update[0])};
        });
    forEachPiece(0, size, [&](Val i, Lanes lanes) {
      dest.store(sums.load(flat, i, lanes), columns, i, lanes);
    });
  };
  Val work = min(numColumns, kChainColumns) + 4;
  parallelRanges(e, e.product(grid), work, [&](Val from, Val to) {
    Access sums(Buffer::onStack(e, element.getWideType(), kChainColumns),
                e.index(kChainColumns));
    e.loop(from, to, 1, [&](Val item) {
      Vals at = e.delinearize(item, grid);
      e.when(rows.get(at[2]) != kNone,
             [&] { sumChain(sums, at[2], at[0], at[1] * kChainColumns); });
    });
  });
  next.free();
}

void tk::emitSchedule(Emitter &e, const Machine &machine, ScatterKernelOp op) {
  Scatter(e, machine, op).emit();
}
