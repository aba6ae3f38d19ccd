//===- Segments.cpp - Combine ranges of entries, in a fixed order ---------===//
//
// A member takes a *batch* of entries at a time: it loads them all, then all
// their rows, and only then combines. Where rows have several columns, each
// thread of a team loads another entry, and they pass them round by shuffles.
// With one column the loads are small, so a team takes several segments.
//
//===----------------------------------------------------------------------===//

#include "Segments.h"

#include "Target/GpuModel.h"
#include "Team.h"
#include "Windows.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

namespace {

/// What a thread has made of its entries so far.
struct Progress {
  Vals pack() const { return joinParts({joinParts(states), {hasFault}}); }
  /// Takes what `pack` gave for one like this.
  Progress unpack(ArrayRef<Val> list) const {
    return {splitEvenly(list.drop_back(), states.size()), list.back()};
  }

  /// One for each of the team's ranges.
  SmallVector<Vals> states;
  Val hasFault;
};

/// Neighbouring entries or windows, few enough to be counted in i32.
struct List {
  List(Val begin, Val size, Type positionType)
      : first(select(size == 0, 0, begin).to(positionType)),
        count(size.to(size.getEmitter().getI32Type())) {}
  /// Past the end it is the last one, or 0 if there is none, so that a load
  /// needs no branch.
  Val getPosition(Val i) const {
    Val position = first + min(i, max(count - 1, 0)).to(first.getType());
    return position.to(i.getEmitter().getIndexType());
  }

  Val first, count;
};

/// What the positions of a list stand for.
struct Source {
  function_ref<Entry(Val position)> getEntry;
  function_ref<Val(const Entry &)> hasFault;
  function_ref<Vals(Val row)> readRow;
};

/// A thread's part in the work on some windows or segments.
struct Task {
  Team team;
  Vals ranges;
  Columns columns;
  /// For each range, whether this thread stores the result for its columns.
  Vals stores;
};

/// The launches for vectors of one width.
class Reduction {
public:
  Reduction(const Segments &segments, const Windows &windows,
            const Combiner &combiner, Val logMaxMembers, int64_t width,
            bool sharesEntries)
      : e(segments.count.getEmitter()), segments(segments), windows(windows),
        combiner(combiner), monoid(Monoid::of(e, combiner, width)),
        logMaxMembers(logMaxMembers), width(width),
        sharesEntries(sharesEntries) {}

  void reduceWindows() const;
  void reduceSegments() const;

private:
  /// Gives teams to `count` ranges of about `length` entries, `perTeam` to
  /// each. Further blocks of the launch call `other` for each of `numOthers`.
  void forEachTask(Val count, Val length, int64_t perTeam,
                   function_ref<void(const Task &)> body, Val numOthers,
                   function_ref<void(Val)> other) const;

  /// Takes the batches of all `states`, one after another.
  SmallVector<Vals> addBatches(SmallVector<Vals> states,
                               ArrayRef<Entry> entries,
                               const Source &source) const;
  /// These add the member's share of each list to its state, in the same order.
  Progress addAlone(const Team &team, const Progress &before,
                    ArrayRef<List> lists, const Source &source) const;
  Progress addTogether(const Team &team, const Progress &before,
                       const List &list, const Source &source) const;
  Progress addEntries(const Task &task, const Progress &before,
                      ArrayRef<List> lists) const;
  Progress addWindows(const Task &task, const Progress &before,
                      const List &list) const;
  Progress addLongSegment(const Task &task, Val segment) const;
  Progress addSegments(const Task &task) const;
  Val findBoundFault(const Task &task) const;
  void reportEntryFault(Val segment) const;

  List makeList(Val begin, Val size) const {
    return {begin, size,
            segments.hasSmallRanges ? Type(e.getI32Type()) : e.getIndexType()};
  }
  Val getNumColumns() const {
    return sharesEntries ? segments.numColumns : e.index(1);
  }
  Val getTotalOffset(Val window, Columns columns) const {
    return window * getNumColumns() + columns.first;
  }

  Emitter &e;
  const Segments &segments;
  const Windows &windows;
  const Combiner &combiner;
  Monoid monoid;
  Val logMaxMembers;
  int64_t width;
  bool sharesEntries;
};

} // namespace

//===----------------------------------------------------------------------===//
// A member's share of a list
//===----------------------------------------------------------------------===//

/// Entry `i` of `list`, which is left out if it is past the end.
static Entry loadEntry(const List &list, Val i, const Source &source,
                       Val &hasFault) {
  Entry entry = source.getEntry(list.getPosition(i));
  hasFault = hasFault | source.hasFault(entry);
  entry.row = select(i < list.count, entry.row, -1);
  return entry;
}

/// Some row that exists, made of all the parts of all `entries`. ptxas delays
/// each load until its first use, and so would take them one by one. If every
/// row may turn out to be this one, it has to load them all first.
static Val mixIntoRow(ArrayRef<Entry> entries) {
  Val row = max(entries.front().row, 0);
  for (const Entry &entry : entries.drop_front())
    row = max(row, entry.row);
  for (const Entry &entry : entries)
    for (Val word : toWords(entry.weight))
      row = row & word.to(row.getType());
  return row;
}

// An entry that is left out reads a spare row. Behind a branch, each load would
// wait for the one before.
SmallVector<Vals> Reduction::addBatches(SmallVector<Vals> states,
                                        ArrayRef<Entry> entries,
                                        const Source &source) const {
  Val spare = sharesEntries ? e.constant(entries.front().row.getType(), 0)
                            : mixIntoRow(entries);
  SmallVector<Vals> rows;
  for (const Entry &entry : entries)
    rows.push_back(source.readRow(
        select(entry.row < 0, spare, entry.row).to(e.getIndexType())));
  for (auto [i, entry, row] : llvm::enumerate(entries, rows)) {
    Vals &state = states[i / e.getGpu().segmentUnroll];
    Vals next = entry.weight.empty() ? combiner.combine(state, row)
                                     : multiplyAdd(entry.weight, row, state);
    state = selectParts(entry.row >= 0, next, state);
  }
  return states;
}

/// `Emitter::loop` from `begin` to `end` in i32, which saves registers.
static Progress loopInWords(Val begin, Val end, Val step,
                            const Progress &initial,
                            function_ref<Progress(Val, Progress)> body) {
  auto getCounter = [](const Vals &carried) { return carried.front(); };
  auto getProgress = [&](const Vals &carried) {
    return initial.unpack(ArrayRef(carried).drop_front());
  };
  return getProgress(begin.getEmitter().loopWhile(
      joinParts({{begin}, initial.pack()}),
      [&](const Vals &carried) { return getCounter(carried) < end; },
      [&](const Vals &carried) {
        Val i = getCounter(carried);
        return joinParts({{i + step}, body(i, getProgress(carried)).pack()});
      }));
}

Progress Reduction::addAlone(const Team &team, const Progress &before,
                             ArrayRef<List> lists, const Source &source) const {
  int64_t batchSize = e.getGpu().segmentUnroll;
  Val members = team.getShape().getNumMembers().to(e.getI32Type());
  Val longest = lists.front().count;
  for (const List &list : lists.drop_front())
    longest = max(longest, list.count);
  auto step = [&](Val first, Progress progress) {
    SmallVector<Entry> entries;
    for (const List &list : lists)
      for (int64_t i : llvm::seq(batchSize))
        entries.push_back(
            loadEntry(list, first + members * i, source, progress.hasFault));
    progress.states = addBatches(progress.states, entries, source);
    return progress;
  };
  return loopInWords(team.getMember().to(e.getI32Type()), longest,
                     members * batchSize, before, step);
}

Progress Reduction::addTogether(const Team &team, const Progress &before,
                                const List &list, const Source &source) const {
  auto toWord = [&](Val index) { return index.to(e.getI32Type()); };
  Val batchSize = toWord(e.index(e.getGpu().segmentUnroll));
  const TeamShape &shape = team.getShape();
  Val firstLane = toWord(getLane(e) - team.getColumn());
  Val turn = toWord((team.getColumn() << shape.logMembers) + team.getMember());
  Val longest = team.getMostInWarp(list.count);

  auto step = [&](Val first, Progress progress) {
    Entry own = loadEntry(list, first + turn, source, progress.hasFault);
    auto addFromLanes = [&](Val lane, Progress sofar) {
      SmallVector<Entry> batch;
      for (int64_t i : llvm::seq(*batchSize.getConstant())) {
        Val row = shuffle(own.row, lane + i).front();
        batch.push_back({row, shuffle(own.weight, lane + i)});
      }
      sofar.states = addBatches(sofar.states, batch, source);
      return sofar;
    };
    Val numLanes = min(((longest - first - 1) >> toWord(shape.logMembers)) + 1,
                       toWord(shape.getNumColumns()));
    return loopInWords(firstLane, firstLane + numLanes, batchSize, progress,
                       addFromLanes);
  };
  return loopInWords(toWord(e.index(0)), longest,
                     toWord(1 << shape.getLogSize()), before, step);
}

Progress Reduction::addEntries(const Task &task, const Progress &before,
                               ArrayRef<List> lists) const {
  auto hasFault = [&](const Entry &entry) {
    return (entry.row < 0) & segments.entryRule.has_value();
  };
  auto readRow = [&](Val row) { return segments.readRow(row, task.columns); };
  Source source = {segments.getEntry, hasFault, readRow};
  return sharesEntries ? addTogether(task.team, before,
                                     llvm::getSingleElement(lists), source)
                       : addAlone(task.team, before, lists, source);
}

Progress Reduction::addWindows(const Task &task, const Progress &before,
                               const List &list) const {
  auto getEntry = [&](Val window) { return Entry{window}; };
  auto hasFault = [&](const Entry &window) {
    return windows.faults ? windows.faults->get(window.row) != 0
                          : e.boolean(false);
  };
  auto readRow = [&](Val window) {
    return windows.totals.aligned().load(getTotalOffset(window, task.columns),
                                         width);
  };
  return addAlone(task.team, before, list, {getEntry, hasFault, readRow});
}

//===----------------------------------------------------------------------===//
// Segments
//===----------------------------------------------------------------------===//

// One round takes the entries before the whole windows, and then those. Another
// takes the entries after them.
Progress Reduction::addLongSegment(const Task &task, Val segment) const {
  Progress start = {{monoid.identity}, e.boolean(false)};
  auto addRound = [&](Val round, const Vals &carried) {
    auto [begin, end] = segments.getRange(segment);
    WholeWindows whole(begin, end, windows.logSize);
    Val headEnd = select(whole.count > 0, whole.first << windows.logSize, end);
    Val tail = headEnd + (whole.count << windows.logSize), isFirst = round == 0;
    List entries = makeList(select(isFirst, begin, tail),
                            select(isFirst, headEnd - begin, end - tail));
    List totals = makeList(whole.first, select(isFirst, whole.count, 0));
    return addWindows(task, addEntries(task, start.unpack(carried), entries),
                      totals)
        .pack();
  };
  return start.unpack(e.loop(0, 2, 1, start.pack(), addRound));
}

Progress Reduction::addSegments(const Task &task) const {
  Progress start = {SmallVector<Vals>(task.ranges.size(), monoid.identity),
                    findBoundFault(task) != kNoFault};
  SmallVector<List> lists;
  Val isAnyLong = e.boolean(false);
  for (Val range : task.ranges) {
    auto [begin, end] = segments.getRange(range);
    lists.push_back(makeList(begin, end - begin));
    isAnyLong = isAnyLong |
                ((windows.count > 0) & (end - begin >= 1 << windows.logSize));
  }
  if (sharesEntries && !isAnyLong.is(false))
    isAnyLong = task.team.getMostInWarp(isAnyLong.to(e.getI32Type())) != 0;

  auto addOne = [&](Val i, const Vals &carried) {
    Progress all = start.unpack(carried);
    Progress one =
        addLongSegment(task, min(task.ranges.front() + i, segments.count - 1));
    for (auto [which, state] : llvm::enumerate(all.states))
      state = selectParts(i == which, one.states.front(), state);
    all.hasFault = all.hasFault | one.hasFault;
    return all.pack();
  };
  return start.unpack(e.choose(
      isAnyLong,
      [&] { return e.loop(0, lists.size(), 1, start.pack(), addOne); },
      [&] { return addEntries(task, start, lists).pack(); }));
}

Val Reduction::findBoundFault(const Task &task) const {
  Val fault = e.index(kNoFault);
  const std::optional<Rule> &rule = segments.boundRule;
  if (!rule)
    return fault;
  for (Val range : task.ranges)
    fault = min(fault, rule->findFault(range + 1));
  return e.choose(
      task.ranges.front() == 0,
      [&] { return Vals{min(fault, rule->findFault(e.index(0)))}; },
      [&] { return Vals{fault}; })[0];
}

// It walks to the first bad entry, past whole windows that have none.
void Reduction::reportEntryFault(Val segment) const {
  const std::optional<Rule> &rule = segments.entryRule;
  std::pair<Val, Val> range = segments.getRange(segment);
  Val end = range.second, size = 1 << windows.logSize;
  auto holdsIf = [&](Val condition, function_ref<Val()> holds) {
    return e.choose(
        condition, [&] { return Vals{holds()}; },
        [&] { return Vals{e.boolean(false)}; })[0];
  };
  auto isGood = [&](const Vals &at) {
    Val position = at.front();
    return holdsIf(position < end, [&] { return rule->holds(position); });
  };
  auto advance = [&](const Vals &at) -> Vals {
    Val position = at.front();
    Val isClean =
        holdsIf(((position & (size - 1)) == 0) & (position + size <= end), [&] {
          return windows.faults->get(position >> windows.logSize) == 0;
        });
    return {position + select(isClean, size, 1)};
  };
  Val position = e.loopWhile({range.first}, isGood, advance).front();
  e.when(position < end, [&] { rule->report(rule->findFault(position)); });
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

/// To share a batch, a team needs a column of threads for each of its entries.
static Val chooseLogColumns(Val numVectors) {
  int64_t batchSize = numVectors.getEmitter().getGpu().segmentUnroll;
  return log2Ceil(max(numVectors, batchSize));
}

void Reduction::forEachTask(Val count, Val length, int64_t perTeam,
                            function_ref<void(const Task &)> body,
                            Val numOthers,
                            function_ref<void(Val)> other) const {
  const GpuModel &gpu = e.getGpu();
  int64_t blockSize = gpu.segmentThreads;
  Val numVectors = getNumColumns() / width;
  // As many members as have a batch of entries each.
  Val logMembers = min(log2Ceil(length / gpu.segmentUnroll), logMaxMembers);
  Val logColumns = sharesEntries ? min(chooseLogColumns(numVectors),
                                       kLogWarpSize - logMembers)
                                 : e.index(0);
  TeamShape shape = {logColumns, logMembers, blockSize};
  Val teamsPerRange = ceilDiv(numVectors, shape.getNumColumns());
  Val numTeams = ceilDiv(count, perTeam) * teamsPerRange;
  Val numBlocks = ceilDiv(numTeams << shape.getLogSize(), blockSize);

  // Spare teams and columns repeat the last ones, and store nothing.
  auto runTask = [&](Val thread) {
    Team team(shape);
    Val number = thread >> shape.getLogSize(), safe = min(number, numTeams - 1);
    Val group = safe / teamsPerRange;
    Val vector =
        ((safe - group * teamsPerRange) << shape.logColumns) + team.getColumn();
    Task task = {team,
                 {},
                 {min(vector, numVectors - 1) * width, width, !sharesEntries},
                 {}};
    for (int64_t i : llvm::seq(perTeam)) {
      Val range = group * perTeam + i;
      // Knowing its sign, LLVM merges the loads of a range with a rule's.
      task.ranges.push_back(max(min(range, count - 1), 0));
      task.stores.push_back((number < numTeams) & (range < count) &
                            (vector < numVectors) & (team.getMember() == 0));
    }
    body(task);
  };
  auto runOther = [&](Val i) { e.when(i < numOthers, [&] { other(i); }); };
  LaunchOptions options = {blockSize, gpu.segmentResidents / blockSize};
  forEachBlock(
      numBlocks + ceilDiv(numOthers, blockSize), options, [&](Val block) {
        Val thread = block * blockSize + getThread(e);
        e.when((numOthers == 0) | ((numBlocks > 0) & (block < numBlocks)),
               [&] { runTask(thread); },
               [&] { runOther(thread - numBlocks * blockSize); });
      });
}

void Reduction::reduceWindows() const {
  Val size = 1 << windows.logSize;
  auto reduceWindow = [&](const Task &task) {
    Val window = task.ranges.front(), stores = task.stores.front();
    Val isNeeded = windows.marks ? windows.marks->get(window) != 0
                                 : windows.isInOneSegment(segments, window);
    Progress progress =
        addEntries(task, {{monoid.identity}, e.boolean(false)},
                   makeList(window * size, select(isNeeded, size, 0)));
    Vals total = task.team.reduceInWarp(monoid, progress.states.front());
    e.when(stores & isNeeded, [&] {
      windows.totals.aligned().store(
          total, getTotalOffset(window, task.columns), width);
    });
    if (windows.faults)
      e.when(progress.hasFault, [&] { windows.faults->set(window, 1); });
  };
  forEachTask(windows.count, size, /*perTeam=*/1, reduceWindow,
              segments.prepare ? segments.count : e.index(0), segments.prepare);
}

void Reduction::reduceSegments() const {
  auto reduceSome = [&](const Task &task) {
    Progress progress = addSegments(task);
    for (size_t i : llvm::seq(task.ranges.size())) {
      Vals total = task.team.reduceInWarp(monoid, progress.states[i]);
      e.when(task.stores[i],
             [&] { segments.finish(total, task.ranges[i], task.columns); });
    }
    e.when(progress.hasFault, [&] {
      if (segments.boundRule)
        segments.boundRule->report(findBoundFault(task));
      if (segments.entryRule)
        e.loop(task.ranges.front(), task.ranges.back() + 1, 1,
               [&](Val segment) { reportEntryFault(segment); });
    });
  };
  forEachTask(segments.count, segments.numEntries / max(segments.count, 1),
              sharesEntries ? 1 : e.getGpu().narrowSegments, reduceSome,
              e.index(0), nullptr);
}

void Segments::reduce(const Combiner &combiner, Vectors vectors) const {
  Emitter &e = count.getEmitter();
  Val isOneColumn = numColumns == 1;
  // Members get the threads of a warp that columns leave over. Alignment has no
  // say, as their number decides the order.
  Val numVectors = select(numColumns % vectors.width == 0,
                          numColumns / vectors.width, numColumns);
  Val logColumns = select(isOneColumn, 0, chooseLogColumns(numVectors));
  Val logMaxMembers =
      combiner.commutes() ? max(kLogWarpSize - logColumns, 0) : e.index(0);

  Windows windows(*this, combiner.getElement());
  vectors.dispatch([&](int64_t width) {
    auto emit = [&](bool sharesEntries) {
      Reduction reduction(*this, windows, combiner, logMaxMembers, width,
                          sharesEntries);
      reduction.reduceWindows();
      reduction.reduceSegments();
    };
    e.when(
        isOneColumn & (width == 1), [&] { emit(/*sharesEntries=*/false); },
        [&] { emit(/*sharesEntries=*/true); });
  });
  windows.free();
}
