//===- Segments.cpp - tk.kernel.segments on the CPU -----------------------===//
//
// A task takes a few short segments at a time, a *block*, through all stages.
// What one stage gives the next stays in a buffer of that task, in the cache:
//
//   entries    | 0 1 2 | 3 | 4 5 || 6 7 | 8 9 ...      | between segments
//   scores       s s s   s   s s                      || between blocks
//   softmax      w w w   w   w w
//   totals       t       t   t
//
// Entries with ids are sorted once, for all stages.
//
//===----------------------------------------------------------------------===//

#include "Conversion/TkToVector/Schedules.h"
#include "Kernel/Schedule.h"
#include "Pipeline.h"
#include "SortedEntries.h"

using namespace mlir;
using namespace mlir::tk;

/// The work of a stage on an entry, beside half a unit for each element.
static constexpr int64_t kEntryWork = 4;
/// Fragments keep totals that are at most this share of a buffer for each
/// entry.
static constexpr int64_t kEntriesPerTotal = 8;

namespace {
class Segments {
public:
  Segments(Emitter &e, const Machine &machine, const SegmentsView &view)
      : e(e), cpu(e.getCpu()), machine(machine), view(view),
        entryBytes(getEntryBytes(machine, view)) {}

  Val isGroupedBy(std::optional<Grouping> grouping) const {
    return e.boolean(view.grouping == grouping);
  }

  Val isLoneSoftmax() const {
    const Stage &stage = view.stages.front();
    return e.boolean(view.grouping == Grouping::Ids &&
                     view.stages.size() == 1 && stage.is(StageKind::Softmax) &&
                     !stage.usesSegment() && stage.countFeatures().is(1) &&
                     stage.element.getComputeType().isF32());
  }
  Val suitsCopies() const {
    return e.boolean(view.stages.front().reader.isPlain());
  }

  void emitCopies() const { emitSoftmaxOnCopies(machine, view); }
  void emitEntries() const;
  void emitOffsets() const;
  void emitSorted() const;

private:
  Val getWork() const;
  Val chooseFragmentSize() const;
  Val chooseBlockSize() const;
  void writeDropped(const Stage &stage) const;
  void runShare(const StagePipeline &pipeline, const SegmentList &list,
                const SegmentShares &shares, const SegmentShares::Share &share,
                Val round) const;
  void emitShares(const SegmentList &list, const EntryOrder &order,
                  Val dropsEntries) const;

  Emitter &e;
  const CpuModel &cpu;
  const Machine &machine;
  const SegmentsView &view;
  Val entryBytes;
};
} // namespace

/// Of one entry.
Val Segments::getWork() const {
  Val work = e.index(0);
  for (const Stage &stage : view.stages) {
    Val size = stage.countFeatures() * stage.countTerms();
    work = work + kEntryWork +
           (stage.is(StageKind::Softmax) ? 2 * size : size / 2);
  }
  return work;
}

/// A buffer should stay in the cache. But each fragment keeps totals, and those
/// must take less room than a buffer for all entries would.
Val Segments::chooseFragmentSize() const {
  Val size = clamp(cpu.segmentBufferBytes / max(entryBytes, 1),
                   kEntriesPerTotal, cpu.fragmentEntries);
  for (const Stage &stage : view.stages)
    if (stage.is(StageKind::Segment))
      size = max(size, kEntriesPerTotal * stage.countFeatures() *
                           stage.element.getBytes() / max(entryBytes, 4));
  return size;
}

Val Segments::chooseBlockSize() const {
  return clamp(cpu.segmentBlockBytes / max(entryBytes, 1), 1,
               cpu.segmentBlockEntries);
}

void Segments::emitEntries() const {
  EntryOrder order;
  StagePipeline pipeline(machine, view, order, /*shares=*/nullptr);
  Val blockSize = chooseBlockSize();
  parallelRanges(e, view.numEntries, getWork(), [&](Val first, Val last) {
    StagePipeline::Task task(pipeline, blockSize);
    forEachRange(e, first, last, blockSize, [&](Val begin, Val end) {
      task.run(task.getBlock(begin, end), /*round=*/e.index(0));
    });
    task.free();
  });
}

/// Writes all entries as if they were in no segment.
void Segments::writeDropped(const Stage &stage) const {
  Writer writer(*stage.destination, stage.epilogue);
  Axis all(e, stage.shape, getDims(0, stage.attr.getWriterRank()),
           [&](unsigned outer, unsigned inner) {
             return writer.merges(outer, inner);
           });
  parallelRanges(e, all.getSize(), 1, [&](Val begin, Val end) {
    e.loop(begin, end, 1,
           [&](Val i) { writer.at(all, i).write(stage.getDropped()); });
  });
}

// One loop takes the blocks of segments and then the fragments, so that the
// stages are built once.
void Segments::runShare(const StagePipeline &pipeline, const SegmentList &list,
                        const SegmentShares &shares,
                        const SegmentShares::Share &share, Val round) const {
  StagePipeline::Task task(pipeline, min(shares.getMaxSpan(), view.numEntries));
  Val blockSize = min(chooseBlockSize(), shares.getMaxSpan());
  struct Found {
    Val firstSegment, endSegment, begin, end;
    auto tie() { return std::tie(firstSegment, endSegment, begin, end); }
  };
  auto findBlock = [&](Val first) {
    Val begin = list.getRange(first).first;
    Val limit = select(list.areInOrder, share.endSegment, first + 1);
    auto fits = [&](Val next) {
      Val end = list.getRange(min(next, limit - 1)).second;
      return (next < limit) & (end - begin <= blockSize);
    };
    Val last =
        iterateWhile(e, first + 1, fits, [](Val next) { return next + 1; });
    return Found{first, last, begin, list.getRange(last - 1).second};
  };
  auto findFragment = [&](Val fragment) {
    Val segment = shares.getSegmentOf(fragment);
    auto [begin, end] = shares.getRangeOf(fragment);
    return Found{segment, segment + 1, begin, end};
  };
  auto runBlock = [&](Val i) {
    Val isFragment = shares.countFragments().is(0) ? e.boolean(false)
                                                   : i >= share.endSegment;
    Val fragment = share.firstFragment + (i - share.endSegment);
    Found found = unflattenState(
        Found(),
        e.choose(
            isFragment, [&] { return flattenState(findFragment(fragment)); },
            [&] { return flattenState(findBlock(i)); }));
    EntryBlock block = task.getBlock(found.begin, found.end);
    block.firstSegment = found.firstSegment;
    block.endSegment = found.endSegment;
    block.isFragment = isFragment;
    block.fragment = fragment;
    e.when(!shares.isLong(found.begin, found.end),
           [&] { task.run(block, round); });
    return i + (found.endSegment - found.firstSegment);
  };
  Val last = share.endSegment + (share.endFragment - share.firstFragment);
  iterateWhile(
      e, share.firstSegment, [&](Val i) { return i < last; }, runBlock);
  task.free();
}

void Segments::emitShares(const SegmentList &list, const EntryOrder &order,
                          Val dropsEntries) const {
  bool storesEntries = false;
  for (const Stage &stage : view.stages) {
    if (stage.is(StageKind::Segment) || !stage.destination)
      continue;
    storesEntries = true;
    e.when(dropsEntries, [&] { writeDropped(stage); });
  }

  SegmentShares shares(list, chooseFragmentSize(), view.numEntries);
  StagePipeline pipeline(machine, view, order, &shares);
  Val threads = countThreadsFor(shares.getCost() * getWork());
  // Where segments share an entry, the last must write it last.
  Val isSerial = (threads == 1) | (!list.areInOrder & storesEntries);
  Val numShares = select(isSerial, 1, threads * cpu.segmentTasksPerThread);
  Val numFragments = shares.countFragments();
  int64_t lastRound = pipeline.getLastRound();
  e.loop(select(numFragments == 0, lastRound, 0), lastRound + 1, 1,
         [&](Val round) {
           e.parallel(numShares, [&](Val number) {
             SegmentShares::Share share = shares.getShare(number, numShares);
             Val isLast = round == lastRound;
             auto [first, last] = getEvenShare(numFragments, number, numShares);
             runShare(pipeline, list, shares,
                      {select(isLast, share.firstSegment, share.endSegment),
                       share.endSegment,
                       select(isLast, share.firstFragment, first),
                       select(isLast, share.endFragment, max(first, last))},
                      round);
           });
           pipeline.merge(round);
         });
  pipeline.free();
  shares.free();
}

void Segments::emitOffsets() const {
  SegmentList list = {view.numSegments, view.numEntries,
                      [&](Val segment) { return view.getRange(segment); },
                      e.boolean(true)};
  Val dropsEntries = e.boolean(false);
  if (view.skips()) {
    list.areInOrder =
        !findDecrease(machine, list.count, [&](Val i, Lanes lanes) {
           return view.getListed(i, lanes);
         }).hasHappened();
    dropsEntries = !list.areInOrder | (view.getListed(0) > 0) |
                   (view.getListed(list.count) < view.numEntries);
  }
  emitShares(list, {list.getRange, nullptr}, dropsEntries);
}

void Segments::emitSorted() const {
  SegmentsView byPlace = view;
  SortedEntries sorted(byPlace);
  const SegmentList &list = sorted.getSegments();
  Segments(e, machine, byPlace)
      .emitShares(list, sorted.getOrder(),
                  (list.numEntries != view.numEntries) & view.skips());
  sorted.free();
}

static const Schedules<const Segments> kSchedules(
    Hardware::Cpu, "segments",
    {
        {"entries",
         {"the entries are not grouped",
          [](const Segments &op) { return op.isGroupedBy(std::nullopt); }},
         {},
         &Segments::emitEntries},
        {"blocks",
         {"offsets give the segments",
          [](const Segments &op) { return op.isGroupedBy(Grouping::Offsets); }},
         {},
         &Segments::emitOffsets},
        {"private-copies",
         {"it is a softmax by ids alone, with one feature that is not f64",
          &Segments::isLoneSoftmax},
         {"nothing is fused into its input", &Segments::suitsCopies},
         &Segments::emitCopies},
        {"sorted",
         {"ids give the segments",
          [](const Segments &op) { return op.isGroupedBy(Grouping::Ids); }},
         {},
         &Segments::emitSorted},
    });

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine, SegmentsKernelOp op) {
  SegmentsView view = SegmentsView::get(e, op);
  e.when(view.hasResults(),
         [&] { kSchedules.emit(e, Segments(e, machine, view)); });
}
