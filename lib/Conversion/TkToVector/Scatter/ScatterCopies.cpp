//===- ScatterCopies.cpp - Many updates of a small destination ------------===//
//
// Each task combines its share of the updates in a private copy. Nothing is
// written until the copies are merged, so that one pass also checks the
// indices.
//
//===----------------------------------------------------------------------===//

#include "Kernel/CPU/FirstFailure.h"
#include "Kernel/CPU/PrivateCopies.h"
#include "Scatter.h"

using namespace mlir;
using namespace mlir::tk;

/// The largest copy that counts as cached.
static int64_t getMaxCachedBytes(const CpuModel &cpu) {
  return 2 * cpu.cachedBytes;
}

/// A copy has to be cleared and merged, which costs by the byte. It spares
/// dealing out the updates, which costs by the update. So copies pay once each
/// row gets enough updates: more for a wide row, and for a destination beyond
/// the cache. Linking chains costs more than dealing out, so against those they
/// pay sooner, and even on one thread. So they do for updates that clash, which
/// only a copy can spread out.
Val Scatter::wantsPrivateCopies() const {
  Val numRows = view.rows.getSize();
  Val rowBytes = view.slice.getSize() * element.getBytes();
  Val bytes = numRows * rowBytes;
  Val fewest =
      select(bytes <= getMaxCachedBytes(cpu), 1, cpu.scatterUncachedUpdates);
  Val perRow = clamp(rowBytes / cpu.scatterBytesPerUpdate, fewest,
                     cpu.scatterEnoughUpdates);
  Val areMany = count / perRow >= numRows;
  areMany =
      areMany | samplesClash(/*matters=*/!areMany & !isUnique &
                             (bytes <= cpu.sharedCacheBytes) &
                             (count >= bytes / cpu.scatterBytesPerUpdate));
  Val pays = needsWideSums()
                 ? areMany | (count >= bytes / cpu.scatterBytesPerChainedUpdate)
                 : areMany & (getWork() >= 2 * cpu.taskWork);
  if (hasParts().is(false))
    return pays;
  // Parts need no copies, and so win unless they make far fewer tasks.
  Val enough = 2 * countParts();
  return pays &
         (!hasParts() | ((enough < cpu.maxCopies) & (enough < countCopies())));
}

class Scatter::Copies {
public:
  explicit Copies(const Scatter &scatter)
      : scatter(scatter), e(scatter.e), view(scatter.view),
        numRows(view.rows.getSize()), numStrips(scatter.strips.getSize()),
        numColumns(scatter.columns.getSize()),
        copies(view.combiner, scatter.countCopies(),
               numRows * numStrips * numColumns),
        flat(copies.getAxis()) {}

  /// Fails the call on a bad index.
  void fill() const;
  void merge() const;
  void free() const { copies.free(); }

private:
  Val getOffset(Val row, Val strip) const {
    return (row * numStrips + strip) * numColumns;
  }
  /// The memory of `rowAhead` is fetched, unless that is null.
  void apply(Val copy, Val update, Val row, Val strip, const Pieces &pieces,
             Val rowAhead) const;

  const Scatter &scatter;
  Emitter &e;
  const ScatterView &view;
  Val numRows, numStrips, numColumns;
  PrivateCopies copies;
  Axis flat;
};

Val Scatter::countCopies() const {
  return PrivateCopies::countFor(
      getWork() / cpu.taskWork,
      count / (max(view.rows.getSize(), 1) * cpu.scatterUpdatesPerCopy));
}

void Scatter::Copies::apply(Val copy, Val update, Val row, Val strip,
                            const Pieces &pieces, Val rowAhead) const {
  Reader updates = view.updates.at(scatter.strips, strip);
  if (!updates.getTables().empty())
    scatter.prefetchLookups(updates.at(
        view.list, min(update + scatter.getPrefetchDistance(numColumns),
                       scatter.count - 1)));
  Reader from = updates.at(view.list, update).along(scatter.columns);
  Access to = copies.at(copy, getOffset(row, strip));
  auto prefetch = [&](Term column) {
    if (!rowAhead.isNull())
      copies.at(copy, getOffset(rowAhead, strip))
          .at(flat, column)
          .prefetch(/*forWriting=*/true);
  };
  if (!pieces.empty()) {
    prefetch(0);
    if (2 * pieces.front().lanes.getWidth() >= scatter.width)
      prefetch(numColumns - 1);
    return scatter.combineInto(to, flat, from, pieces);
  }
  scatter.forEachPiece(0, numColumns, [&](Val i, Lanes lanes) {
    if (lanes.getWidth() == scatter.width)
      prefetch(i);
    scatter.combineInto(to, flat, from, {{i, lanes}});
  });
}

void Scatter::Copies::fill() const {
  FirstFailure failure(e);
  Val isCached = copies.fitsIn(getMaxCachedBytes(scatter.cpu));
  Val prefetchDistance = scatter.getPrefetchDistance(numColumns);
  auto applyShare = [&](Val copy, Val first, Val last, const Pieces &pieces,
                        Val distance) {
    auto walk = [&](const ScatterView &stretch, Val begin, Val end) {
      auto visit = [&](Val update) {
        auto place = stretch.getPlace(update);
        auto applyStrip = [&](Val strip) {
          Val rowAhead =
              distance.isNull()
                  ? Val()
                  : stretch.getPlace(min(update + distance, end - 1)).row;
          apply(copy, update, place.row, strip, pieces, rowAhead);
        };
        e.when(
            likely(place.exists), [&] { e.loop(0, numStrips, 1, applyStrip); },
            [&] {
              if (view.checksIndices())
                failure.record(update);
            });
      };
      auto prefetch = [&](Val i) { prefetchStreams(view, stretch, i); };
      if (scatter.unrolls(pieces))
        return forEachUnrolled(e, begin, end, kUnroll, prefetch, visit);
      e.loop(begin, end, 1, visit);
    };
    view.forEachStretch(first, last, walk);
  };
  copies.fillEach(view.combiner.identity(e), [&](Val copy) {
    Val first, last;
    std::tie(first, last) =
        getEvenShare(scatter.count, copy, copies.getCount());
    scatter.withShortPieces(numColumns, [&](const Pieces &pieces) {
      e.when(
          isCached, [&] { applyShare(copy, first, last, pieces, Val()); },
          [&] { applyShare(copy, first, last, pieces, prefetchDistance); });
    });
  });
  if (view.checksIndices())
    failure.report([&](Val update) { view.checkIndex(update); });
}

void Scatter::Copies::merge() const {
  // Rows that follow one another are merged as a single long one.
  const Axis &along =
      numColumns.is(1) && view.rows.isLinear() ? view.rows : scatter.columns;
  Val areAdjacent = e.boolean(view.rows.isLinear() && numStrips.is(1));
  if (areAdjacent.is(true))
    areAdjacent = view.dest.getStride(view.rows) ==
                  numColumns * view.dest.getStride(along);
  auto mergeRows = [&](Val from, Val to) {
    Val rowsAtOnce = select(areAdjacent, to - from, 1);
    e.loop(from, to, rowsAtOnce, [&](Val row) {
      e.loop(0, numStrips, 1, [&](Val strip) {
        Access dest = view.dest.at(view.rows, row).at(scatter.strips, strip);
        auto mergePiece = [&](Val i, Lanes lanes) {
          Vals total = copies.merge(getOffset(row, strip) + i, lanes,
                                    dest.load(along, i, lanes));
          dest.store(total, along, i, lanes);
        };
        scatter.forEachPiece(0, rowsAtOnce * numColumns, mergePiece);
      });
    });
  };
  parallelRanges(e, numRows, copies.getCount() * view.slice.getSize(),
                 mergeRows);
}

void Scatter::emitPlainCopies() const {
  Copies copies(*this);
  copies.fill();
  copies.merge();
  copies.free();
}

const Schedules<const Scatter> Scatter::kCopies(
    Hardware::Cpu, "scatter_nd.copies",
    {
        {"slots",
         {"each slice is one element, and there are under 2^30 rows",
          &Scatter::fitsSlots},
         {"in a sample of many updates, neighbours often name one row, or rows "
          "in one set of the cache",
          [](const Scatter &op) {
            return op.samplesClash(op.e.boolean(true));
          }},
         &Scatter::emitSlots},
        {"plain", {}, {}, &Scatter::emitPlainCopies},
    });

void Scatter::emitPrivateCopies() const { kCopies.emit(e, *this); }
