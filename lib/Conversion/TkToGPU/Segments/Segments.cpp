//===- Segments.cpp - tk.kernel.segments on a GPU -------------------------===//
//
// A team of up to a warp takes a segment through all stages. What one stage
// gives the next stays in shared memory:
//
//   entries    | 0 1 2 | 3 | 4 5 | ...       a team for each segment
//   scores       s s s   s   s s             in shared memory
//   softmax      w w w   w   w w             in shared memory
//   totals       t       t   t               in registers
//
// A segment that does not fit is cut into fragments that do. Where most would
// be, each stage takes a launch, and results pass through device memory.
//
// Entries with ids are sorted once, and only their numbers move. No atomics
// touch a result, so every run gives the same bits.
//
//===----------------------------------------------------------------------===//

#include "Conversion/TkToGPU/Schedules.h"
#include "Kernel/GPU/Windows.h"
#include "Kernel/Schedule.h"
#include "Pipeline.h"
#include "Target/GpuModel.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

/// A team should have room for this many segments of the mean length.
static constexpr int64_t kRoomForSkew = 4;

namespace {
/// An array in shared memory, with the features of stage `number` in each slot.
struct Array {
  Val getSlotBytes() const {
    return max(numFeatures, 1) * ElementType(type).getBytes();
  }

  unsigned number;
  Val numFeatures;
  Type type;
  bool holdsInput, holdsResult;
};

class Chain {
public:
  Chain(const SegmentsView &view, const Places &places);

  Val fitsTeams() const;
  Val mostlyFitsTeams() const;
  void emitTeams() const;
  void emitStages() const;

private:
  /// The slots of a whole block.
  Val countSlots() const;
  Val chooseLogLeastTeam() const;
  /// How many entries a team has room for; 0, or one less than a power of two.
  Val findCapacity() const;
  Val chooseLogWindowWithoutArrays() const;
  StagePipeline::Memory makeArrays() const;

  Emitter &e;
  const GpuModel &gpu;
  const SegmentsView &view;
  const Places &places;
  SmallVector<Array> arrays;
  /// Each array may take an equal share of the shared memory.
  int64_t arrayBytes;
  StagePipeline whole;
  Val capacity;
};
} // namespace

static SmallVector<Array> listArrays(const SegmentsView &view) {
  SmallVector<Array> arrays;
  for (unsigned number : llvm::seq(view.stages.size())) {
    const Stage &stage = view.stages[number];
    Type input = stage.element.getWideType();
    Type result = stage.result.getWideType();
    bool isSoftmax = stage.is(StageKind::Softmax);
    bool isInPlace = isSoftmax && input == result;
    if (isSoftmax)
      arrays.push_back({number, stage.countFeatures(), input, true, isInPlace});
    if (stage.isUsed && !isInPlace)
      arrays.push_back({number, stage.countFeatures(), result, false, true});
  }
  return arrays;
}

Chain::Chain(const SegmentsView &view, const Places &places)
    : e(view.numEntries.getEmitter()), gpu(e.getGpu()), view(view),
      places(places), arrays(listArrays(view)),
      arrayBytes(llvm::alignDown(
          gpu.stageBytes / std::max<size_t>(arrays.size(), 1), kChunkBytes)),
      whole(view, places, 0, view.stages.size(), chooseLogLeastTeam()),
      capacity(findCapacity()) {}

Val Chain::countSlots() const {
  Val slotBytes = e.index(1);
  for (const Array &array : arrays)
    slotBytes = max(slotBytes, array.getSlotBytes());
  return arrayBytes / slotBytes;
}

Val Chain::chooseLogLeastTeam() const {
  if (arrays.empty())
    return e.index(0);
  Val wanted = max(kRoomForSkew * places.getMeanLength(), 2 * gpu.stageEntries);
  return log2Ceil(ceilDiv(wanted * gpu.stageThreads, max(countSlots(), 1)));
}

// An odd capacity also starts neighbouring teams in different banks.
Val Chain::findCapacity() const {
  Val slots = (countSlots() << whole.getLogTeam()) / gpu.stageThreads;
  return (1 << (log2Ceil(slots + 2) - 1)) - 1;
}

Val Chain::fitsTeams() const {
  if (arrays.empty())
    return e.boolean(true);
  Val least = places.isGrouped() ? e.index(1) : places.getMeanLength();
  return (capacity >= least) & !places.mayOverlap();
}

// Then there are also no more windows than twice the segments, which bounds
// what fragments keep.
Val Chain::mostlyFitsTeams() const {
  if (arrays.empty())
    return e.boolean(true);
  return capacity >= max(places.getMeanLength(), gpu.stageEntries - 1);
}

Val Chain::chooseLogWindowWithoutArrays() const {
  Val widest = e.index(1);
  for (const Stage &stage : view.stages)
    if (stage.is(StageKind::Segment))
      widest = max(widest, stage.countFeatures());
  return chooseLogWindow(view.numEntries, widest);
}

StagePipeline::Memory Chain::makeArrays() const {
  Val logTeam = whole.getLogTeam();
  StagePipeline::Memory memory = {SmallVector<StageBuffers>(view.stages.size()),
                                  (getThread(e) >> logTeam) * capacity};
  for (const Array &array : arrays) {
    Val bytes = (gpu.stageThreads >> logTeam) * capacity * array.getSlotBytes();
    Buffer buffer = makeSharedBuffer(e, array.type,
                                     bytes.getConstant().value_or(arrayBytes) /
                                         ElementType(array.type).getBytes());
    if (array.holdsInput)
      memory.buffers[array.number].input = buffer;
    if (array.holdsResult)
      memory.buffers[array.number].result = buffer;
  }
  return memory;
}

void Chain::emitTeams() const {
  // A span is shorter than two windows.
  Fragments fragments(places, arrays.empty() ? chooseLogWindowWithoutArrays()
                                             : log2Ceil(capacity + 1) - 1);
  whole.launch(
      fragments, [&](const Span &) { return makeArrays(); },
      /*sharesMemory=*/!arrays.empty());
  fragments.free();
}

void Chain::emitStages() const {
  Fragments fragments(places, chooseLogWindowWithoutArrays());
  SmallVector<StageBuffers> buffers(view.stages.size());
  auto getMemory = [&](const Span &span) {
    return StagePipeline::Memory{buffers, span.begin};
  };
  for (auto [number, stage] : llvm::enumerate(view.stages)) {
    if (stage.isUsed)
      buffers[number].result = Buffer::onHeap(
          stage.result.getWideType(), view.numEntries * stage.countFeatures());
    StagePipeline(view, places, number, number + 1, e.index(0))
        .launch(fragments, getMemory, /*sharesMemory=*/false);
  }
  for (const StageBuffers &ofStage : buffers)
    if (ofStage.result)
      ofStage.result->free();
  fragments.free();
}

static const Schedules<const Chain> kSchedules(
    Hardware::Gpu, "segments",
    {{"teams",
      {"nothing is kept between stages, or it fits stage-bytes and any "
       "offsets are checked",
       &Chain::fitsTeams},
      {"a team has room for what it keeps of the mean segment, and of "
       "stage-entries",
       &Chain::mostlyFitsTeams},
      &Chain::emitTeams},
     {"stages", {}, {}, &Chain::emitStages}});

template <>
void device::emitSchedule(Emitter &e, SegmentsKernelOp op) {
  SegmentsView view = SegmentsView::get(e, op);
  e.when(view.hasResults(), [&] {
    Places places(view);
    for (const Stage &stage : view.stages)
      if (stage.destination && !stage.is(StageKind::Segment))
        places.writeDropped(stage);
    kSchedules.emit(e, Chain(view, places));
    places.free();
  });
}
