//===- ScatterHotRow.cpp - One row that gets most of the updates ----------===//
//
// The owner of such a *hot row* would work alone. Instead, each task combines
// that row's updates in one range of the batch, into a private slice.
//
//===----------------------------------------------------------------------===//

#include "Scatter.h"

#include "Kernel/CPU/Picker.h"
#include "Kernel/CPU/PrivateCopies.h"

using namespace mlir;
using namespace mlir::tk;

/// A row is hot if it has more than half of this many updates.
static constexpr int64_t kSamples = 32;

Val Scatter::countHotTasks() const {
  Val tasks = min(getWork() / cpu.taskWork, count / cpu.scatterHotUpdates);
  return clamp(tasks, 1, cpu.scatterHotTasks);
}

Val Scatter::sampleHotRow() const {
  auto getSample = [&](Val i) {
    auto place = view.getPlace(findSample(i, kSamples, count));
    return select(place.exists, place.row, kNoRow);
  };
  // Boyer and Moore's vote names the only row that can have a majority.
  struct Ballot {
    Val leader, lead;
    auto tie() { return std::tie(leader, lead); }
  };
  auto vote = [&](Val i, const Ballot &ballot) {
    Val row = getSample(i);
    Val leader = select(ballot.lead == 0, row, ballot.leader);
    return Ballot{leader, ballot.lead + select(row == leader, 1, -1)};
  };
  Ballot blank = {e.index(kNoRow), e.index(0)};
  Val leader = iterate(e, 0, kSamples, 1, blank, vote).leader;
  Val votes = iterate(e, 0, kSamples, 1, e.index(0), [&](Val i, Val votes) {
    return votes + select(getSample(i) == leader, 1, 0);
  });
  return select(2 * votes > kSamples, leader, kNoRow);
}

/// The rest of the schedule is the same whichever choice is made here, and is
/// built once. So the row comes to it through memory.
struct Scatter::HotRowSearch {
  static const Schedules<HotRowSearch> kSchedules;

  /// The hot row is written before the owners start, so they must not fail to
  /// allocate. A lone owner could: only tasks have their scratch on the stack.
  Val isPossible() const {
    return (scatter.count >= kSamples) &
           (scatter.getWork() >= 2 * scatter.cpu.taskWork) &
           scatter.view.combiner.commutes();
  }
  /// Longer slices are shared out in pieces already. With parts, the threads
  /// decide between 'owners' and 'planes', so those must give one result.
  Val isWorthwhile() const {
    return (scatter.columns.getSize() <= scatter.cpu.scatterSlicePiece) &
           (scatter.countHotTasks() >= 2) & !scatter.hasParts() &
           !scatter.isUnique;
  }
  void sample() {
    row.set(0, scatter.sampleHotRow());
    isBuilt = true;
  }

  const Scatter &scatter;
  Buffer row;
  bool isBuilt = false;
};

const Schedules<Scatter::HotRowSearch> Scatter::HotRowSearch::kSchedules(
    Hardware::Cpu, "scatter_nd.hot-row",
    {
        {"shared",
         {"there are 32 updates to sample, there is task-work for several "
          "tasks, and the combiner is neither assign nor a float mul",
          &HotRowSearch::isPossible},
         {"rows may repeat, 'planes' has nothing to share out, slices have at "
          "most scatter-slice-piece elements, and several tasks get "
          "scatter-hot-updates each",
          &HotRowSearch::isWorthwhile},
         &HotRowSearch::sample},
        {"owned", {}, {}, [](HotRowSearch &) {}},
    });

Val Scatter::findHotRow() const {
  HotRowSearch search{*this, Buffer::onStack(e, e.getIndexType(), 1)};
  search.row.set(0, kNoRow);
  HotRowSearch::kSchedules.emit(e, search);
  return search.isBuilt ? search.row.get(0) : e.index(kNoRow);
}

void Scatter::applyToHotRow(Val row, function_ref<Val(Val)> areHot) const {
  Val numTasks = countHotTasks(), numColumns = columns.getSize();
  PrivateCopies slices(view.combiner, numTasks, view.slice.getSize());
  const Axis &flat = slices.getAxis();
  auto forEachPieceOfSlice = [&](function_ref<void(Val, Piece)> body) {
    e.loop(0, strips.getSize(), 1, [&](Val strip) {
      forEachPiece(0, numColumns,
                   [&](Val i, Lanes lanes) { body(strip, {i, lanes}); });
    });
  };

  Val updatesAtOnce =
      ceilDiv(cpu.scatterHotBytes / element.getBytes(), view.slice.getSize());
  slices.fillEach(view.combiner.identity(e), [&](Val task) {
    Picker picker(e, cpu.scatterBatchUpdates);
    auto applyBatch = [&](Val first, Val last) {
      Val numPicked =
          picker.pick(last - first, [&](Val i) { return areHot(first + i); });
      forEachRange(e, 0, numPicked, updatesAtOnce, [&](Val begin, Val end) {
        if (!view.updates.getTables().empty())
          e.loop(begin, end, 1, [&](Val n) {
            prefetchLookups(view.updates.at(view.list, first + picker.get(n)));
          });
        forEachPieceOfSlice([&](Val strip, Piece piece) {
          auto combine = [&](Val n, const Vals &soFar) {
            Reader update = view.updates.at(view.list, first + picker.get(n))
                                .at(strips, strip);
            return view.combiner.combine(
                soFar, view.combiner.lift(
                           update.read(columns, piece.column, piece.lanes)));
          };
          Access sums = slices.at(task, strip * numColumns + piece.column);
          Vals total =
              e.loop(begin, end, 1, sums.load(flat, 0, piece.lanes), combine);
          sums.store(total, flat, 0, piece.lanes);
        });
      });
    };
    auto [from, to] = getEvenShare(count, task, numTasks, Picker::kLanes);
    forEachRange(e, from, to, cpu.scatterBatchUpdates, applyBatch);
  });

  forEachPieceOfSlice([&](Val strip, Piece piece) {
    auto [column, lanes] = piece;
    Access dest = view.dest.at(view.rows, row).at(strips, strip);
    Vals total = slices.merge(strip * numColumns + column, lanes,
                              dest.load(columns, column, lanes));
    dest.store(total, columns, column, lanes);
  });
  slices.free();
}
