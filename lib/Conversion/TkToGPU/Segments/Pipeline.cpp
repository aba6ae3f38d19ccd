//===- Pipeline.cpp - The launches that take spans through stages ---------===//

#include "Pipeline.h"

#include "Target/GpuModel.h"

#include <map>

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

/// So many teams on one span fill the device.
static constexpr int64_t kLogMostTurns = 12;

StagePipeline::StagePipeline(const SegmentsView &view, const Places &places,
                             unsigned first, unsigned last, Val logLeastTeam)
    : view(view), places(places), first(first), logTeam(logLeastTeam) {
  // As many members as have a batch of entries each.
  Val logMembers = log2Ceil(places.getMeanLength() /
                            logTeam.getEmitter().getGpu().segmentUnroll);
  for (unsigned number : llvm::seq(first, last)) {
    const Layout &layout = layouts.emplace_back(view.stages[number]);
    logTeam = max(logTeam, layout.getLogThreadsPerEntry() + logMembers);
  }
  logTeam = min(logTeam, kLogWarpSize);
  for (Layout &layout : layouts)
    layout.fit(logTeam, logMembers);
}

class StagePipeline::Launches {
public:
  Launches(const StagePipeline &pipeline, const Fragments &fragments,
           MemorySource getMemory, bool sharesMemory);
  void emit() const;

private:
  void forEachTurn(
      Val count, bool oneTeam,
      function_ref<void(Val task, const Turn &, Val isActive)> body) const;
  /// Runs all stages on all spans, or else the fragments up to `measured`.
  void run(std::optional<size_t> measured) const;
  void merge(function_ref<void(const Merge &, const Turn &)> body) const;

  Emitter &e;
  const StagePipeline &pipeline;
  const Fragments &fragments;
  MemorySource getMemory;
  bool sharesMemory;
  /// By the position of their layout.
  std::map<size_t, SoftmaxStage> softmaxes;
  std::map<size_t, SegmentStage> segmentStages;
};

StagePipeline::Launches::Launches(const StagePipeline &pipeline,
                                  const Fragments &fragments,
                                  MemorySource getMemory, bool sharesMemory)
    : e(pipeline.logTeam.getEmitter()), pipeline(pipeline),
      fragments(fragments), getMemory(getMemory), sharesMemory(sharesMemory) {
  for (auto [i, layout] : llvm::enumerate(pipeline.layouts)) {
    if (layout.stage.is(StageKind::Softmax))
      softmaxes.try_emplace(i, layout, fragments);
    else if (layout.stage.is(StageKind::Segment))
      segmentStages.try_emplace(i, layout, fragments);
  }
}

/// Each panel of a task gets a team, unless `oneTeam` has to see them all.
void StagePipeline::Launches::forEachTurn(
    Val count, bool oneTeam,
    function_ref<void(Val, const Turn &, Val)> body) const {
  const GpuModel &gpu = e.getGpu();
  Val logTurns = e.index(0);
  if (!oneTeam)
    for (const Layout &layout : pipeline.layouts)
      logTurns = max(logTurns, min(layout.getLogPanels(), kLogMostTurns));
  auto inTeam = [&](const Team &, Val number, Val isActive) {
    body(number >> logTurns, {number & ((1 << logTurns) - 1), logTurns},
         isActive);
  };
  forEachTeam({e.index(0), pipeline.logTeam, gpu.stageThreads},
              count << logTurns, inTeam,
              gpu.segmentResidents / gpu.stageThreads);
}

void StagePipeline::Launches::run(std::optional<size_t> measured) const {
  ArrayRef<Layout> layouts = pipeline.layouts;
  if (measured)
    layouts = layouts.take_front(*measured + 1);
  auto runSpan = [&](Val number, const Turn &turn, Val isActive) {
    Span span = fragments.getSpan(number, isActive);
    Memory memory = getMemory(span);
    for (auto [i, layout] : llvm::enumerate(layouts)) {
      const Stage &stage = layout.stage;
      Worker worker = {e,
                       pipeline.view,
                       pipeline.places,
                       layout,
                       span,
                       turn,
                       memory.buffers,
                       memory.buffers[pipeline.first + i],
                       memory.firstSlot,
                       /*isFinal=*/!measured};
      if (i == measured)
        return softmaxes.at(i).measure(worker);
      if (measured && !stage.isUsed)
        continue;
      if (stage.is(StageKind::Entry))
        runEntryStage(worker);
      else if (stage.is(StageKind::Softmax))
        softmaxes.at(i).run(worker);
      else
        segmentStages.at(i).run(worker);
      if (stage.isUsed && sharesMemory)
        barrier(e);
    }
  };
  forEachTurn(measured ? fragments.getCount() : fragments.countSpans(),
              /*oneTeam=*/sharesMemory, runSpan);
}

void StagePipeline::Launches::merge(
    function_ref<void(const Merge &, const Turn &)> body) const {
  fragments.forEachLevel([&](Val logStride) {
    forEachTurn(fragments.getCount(), /*oneTeam=*/false,
                [&](Val fragment, const Turn &turn, Val isActive) {
                  body(fragments.getMerge(fragment, logStride, isActive), turn);
                });
  });
}

void StagePipeline::Launches::emit() const {
  for (size_t i : llvm::make_first_range(softmaxes)) {
    const SoftmaxStage &softmax = softmaxes.at(i);
    run(/*measured=*/i);
    merge(
        [&](const Merge &own, const Turn &turn) { softmax.merge(own, turn); });
  }
  run(std::nullopt);
  if (!segmentStages.empty())
    merge([&](const Merge &own, const Turn &turn) {
      for (const SegmentStage &stage : llvm::make_second_range(segmentStages))
        stage.merge(own, turn);
    });
  for (const SegmentStage &stage : llvm::make_second_range(segmentStages))
    stage.free();
  for (const SoftmaxStage &stage : llvm::make_second_range(softmaxes))
    stage.free();
}

void StagePipeline::launch(const Fragments &fragments, MemorySource getMemory,
                           bool sharesMemory) const {
  Launches(*this, fragments, getMemory, sharesMemory).emit();
}
