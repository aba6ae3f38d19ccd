//===- Pipeline.cpp - All stages, on one block after another --------------===//

#include "Pipeline.h"

using namespace mlir;
using namespace mlir::tk;

/// Room for the overhang of any vector.
static constexpr int64_t kSlack = 16;

static bool hasTerms(const Stage &stage) {
  return !stage.getTermDims().empty();
}

static Val getPitch(const Machine &machine, const Stage &stage) {
  return stage.is(StageKind::Softmax) ? SegmentSoftmax::getPitch(machine, stage)
                                      : stage.countFeatures();
}

Val tk::getEntryBytes(const Machine &machine, const SegmentsView &view) {
  Val most = view.numEntries.getEmitter().index(0);
  for (const Stage &stage : view.stages)
    if (!stage.is(StageKind::Segment))
      most = max(most, getPitch(machine, stage) *
                           ElementType(stage.element.getWideType()).getBytes());
  return most;
}

StagePipeline::StagePipeline(const Machine &machine, const SegmentsView &view,
                             const EntryOrder &order,
                             const SegmentShares *shares)
    : e(view.numEntries.getEmitter()), machine(machine), view(view),
      order(order) {
  for (const Stage &stage : view.stages) {
    if (stage.is(StageKind::Softmax))
      softmaxes.emplace_back(machine, stage, *shares);
    else if (stage.is(StageKind::Segment))
      segmentTotals.emplace_back(machine, stage, *shares);
  }
}

void StagePipeline::free() const {
  llvm::for_each(softmaxes, std::mem_fn(&SegmentSoftmax::free));
  llvm::for_each(segmentTotals, std::mem_fn(&SegmentTotals::free));
}

void StagePipeline::merge(Val round) const {
  for (int64_t number : llvm::seq(getLastRound()))
    e.when(round == number, [&] { softmaxes[number].merge(); });
  e.when(round == getLastRound(), [&] {
    llvm::for_each(segmentTotals, std::mem_fn(&SegmentTotals::merge));
  });
}

StageBuffer StagePipeline::Task::allocate(Type type, Val pitch) {
  return {owned.emplace_back(Buffer::onHeap(type, capacity * pitch + kSlack)),
          pitch};
}

StagePipeline::Task::Task(const StagePipeline &pipeline, Val capacity)
    : pipeline(pipeline), capacity(capacity) {
  for (const Stage &stage : pipeline.view.stages) {
    auto &input = inputs.emplace_back(), &total = totals.emplace_back();
    auto &result = results.emplace_back();
    Type wide = stage.element.getWideType();
    if (stage.is(StageKind::Softmax))
      input = allocate(wide, getPitch(pipeline.machine, stage));
    if (input || hasTerms(stage))
      total = allocate(wide, getPitch(pipeline.machine, stage));
    // Whoever reads an element rounds it to its type.
    if (stage.isUsed)
      result = total && !stage.epilogue ? *total
                                        : allocate(stage.result.getWideType(),
                                                   stage.countFeatures());
  }
  if (llvm::any_of(pipeline.view.stages, std::mem_fn(&Stage::usesSegment)))
    segmentOf = allocate(pipeline.e.getIndexType(), pipeline.e.index(1)).buffer;
}

void StagePipeline::Task::free() const {
  llvm::for_each(owned, std::mem_fn(&Buffer::free));
}

EntryBlock StagePipeline::Task::getBlock(Val begin, Val end) const {
  return {pipeline.e, pipeline.machine, pipeline.view, pipeline.order,
          results,    segmentOf,        begin,         end};
}

/// Most segments take one store, whose overhang the next overwrites.
void StagePipeline::Task::listSegments(const EntryBlock &block) const {
  constexpr int64_t kLanes = 8;
  Emitter &e = block.e;
  e.loop(block.firstSegment, block.endSegment, 1, [&](Val segment) {
    auto [begin, end] = block.getRange(segment);
    auto store = [&](Val place) {
      segmentOf->set(place - block.begin, segment, kLanes);
    };
    store(begin);
    e.loop(begin + kLanes, end, kLanes, store);
  });
}

void StagePipeline::Task::run(const EntryBlock &block, Val round) const {
  Emitter &e = block.e;
  if (segmentOf)
    listSegments(block);
  auto *softmax = pipeline.softmaxes.begin();
  auto *segmentTotals = pipeline.segmentTotals.begin();
  for (unsigned number : llvm::seq(block.view.stages.size())) {
    const Stage &stage = block.view.stages[number];
    Val hasFeatures = stage.countFeatures() != 0;
    if (stage.is(StageKind::Segment)) {
      e.when(hasFeatures & (round == pipeline.getLastRound()),
             [&] { segmentTotals->run(block); });
      ++segmentTotals;
      continue;
    }

    int64_t firstRound = softmax - pipeline.softmaxes.begin();
    auto write = [&] {
      Reader from(block.see(*totals[number], stage));
      if (stage.epilogue || stage.destination)
        block.transfer(stage, from, /*writes=*/true,
                       stage.epilogue ? results[number] : std::nullopt);
    };
    e.when(hasFeatures & (round >= firstRound), [&] {
      if (hasTerms(stage)) {
        combineTerms(block, stage, *totals[number]);
        return write();
      }
      Reader reader = block.bind(stage, stage.reader);
      if (stage.is(StageKind::Entry))
        return block.transfer(stage, reader, /*writes=*/true, results[number]);
      block.transfer(stage, reader, /*writes=*/false, inputs[number]);
      softmax->run(block, inputs[number]->buffer, totals[number]->buffer,
                   /*measures=*/round == firstRound);
      e.when(round > firstRound, write);
    });
    softmax += stage.is(StageKind::Softmax);
  }
}
