//===- Layout.cpp - How a team's threads share a stage --------------------===//

#include "Layout.h"

#include "Target/GpuModel.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

/// Eight chunks are a whole line of the cache. More threads on one sum would
/// only add shuffles.
static constexpr int64_t kLogChunksPerLine = 3;

static Writer makeWriter(const Stage &stage) {
  SmallVector<Access, 1> destinations;
  if (stage.destination)
    destinations.push_back(*stage.destination);
  return {destinations, stage.epilogue};
}

/// The host does not know how earlier stages lie, so their readers merge no
/// dimensions.
static Axis getAxis(const Stage &stage, ArrayRef<unsigned> dims) {
  auto merges = [&](unsigned outer, unsigned inner) {
    auto suits = [&](const auto &operand) {
      return !operand || operand->merges(outer, inner);
    };
    return !stage.readsStages && stage.reader.merges(outer, inner) &&
           suits(stage.epilogue) && suits(stage.destination);
  };
  return {stage.numStored.getEmitter(), stage.shape, dims, merges};
}

Layout::Layout(const Stage &stage)
    : stage(stage), features(getAxis(stage, stage.getFeatureDims())),
      terms(getAxis(stage, stage.getTermDims())) {
  const Axis &along = hasTerms() ? terms : features;
  Axis tail = along.getLinearTail();
  SmallVector<Axis> others = {stage.entries, Axis(stage.numStored, 0),
                              stage.segments, along.withoutLinearTail()};
  if (hasTerms())
    others.push_back(features);
  Writer writer = hasTerms() ? Writer(ArrayRef<Access>()) : makeWriter(stage);

  int64_t width = getFullWidth(stage.reader, writer);
  // What a stage keeps is not rounded, and takes whole chunks too.
  if (!hasTerms() && (stage.isUsed || stage.is(StageKind::Softmax)))
    for (ElementType kept : {stage.element, stage.result})
      width = std::min(width, kChunkBytes /
                                  ElementType(kept.getWideType()).getBytes());
  Val size = tail.getSize();
  while (width > 1 && (size % width != 0).is(true))
    width /= 2;
  chunk = select(size % width == 0, width, 1);
  vectors = {width, areAligned(getAccesses(stage.reader, writer), tail, width,
                               others)};
}

Val Layout::getLogThreadsPerEntry() const {
  return log2Ceil(features.getSize() * terms.getSize() / chunk);
}

Val Layout::countFeatureChunks() const {
  return hasTerms() ? features.getSize() : features.getSize() / chunk;
}

void Layout::fit(Val logTeam, Val logBusyMembers) {
  Emitter &e = logTeam.getEmitter();
  bool commutes = stage.combiner.commutes();
  // Vectors make more members, which should still have half a batch each.
  if (!hasTerms())
    chunk = select(logTeam - getLogThreadsPerEntry() <= logBusyMembers + 1,
                   chunk, 1);
  vectors.fit = vectors.fit & (chunk == vectors.width);

  Val logFeatures = log2Ceil(countFeatureChunks());
  logTermThreads = e.index(0);
  if (hasTerms() && commutes)
    logTermThreads =
        min(min(log2Ceil(terms.getSize() / chunk), logTeam),
            max(logTeam - logFeatures - logBusyMembers, kLogChunksPerLine));
  Val logColumns = stage.is(StageKind::Segment) && !commutes
                       ? logTeam
                       : min(logTermThreads + logFeatures, logTeam);
  shape = {logColumns, logTeam - logColumns, e.getGpu().stageThreads};
}

Val Layout::getLogPanels() const {
  return max(log2Ceil(countFeatureChunks()) + logTermThreads - shape.logColumns,
             0);
}

void Layout::forEachPanel(const Turn &turn,
                          function_ref<void(const Features &)> body) const {
  Emitter &e = chunk.getEmitter();
  Val logPanel = shape.logColumns - logTermThreads;
  Val own =
      (turn.number << logPanel) + (Team(shape).getColumn() >> logTermThreads);
  auto inVectorsOf = [&](int64_t width) {
    Val count = features.getSize() / width;
    e.loop(0, count, 1 << (logPanel + turn.logCount), [&](Val first) {
      Val vector = first + own;
      body({min(vector, count - 1) * width, width, vector < count});
    });
  };
  if (hasTerms())
    return inVectorsOf(1);
  vectors.dispatch(inVectorsOf);
}

// Behind a branch, each load of a batch would wait for the one before.
Vals device::forEachBatch(const Team &team, Val count, const Vals &initial,
                          function_ref<Vals(ArrayRef<Item>, const Vals &)> step,
                          bool inStep) {
  Emitter &e = count.getEmitter();
  int64_t batchSize = e.getGpu().segmentUnroll;
  Val member = team.getMember().to(count.getType());
  Val members = team.getShape().getNumMembers().to(count.getType());
  // The count differs even within a team, whose last columns may have nothing.
  Team thread({e.index(0), e.index(0), team.getShape().blockSize});
  Val limit = inStep ? thread.getMostInWarp(count) + member : count;
  // The counter goes in front of the state.
  auto takeBatch = [&](const Vals &carried) {
    Val first = carried.front();
    SmallVector<Item> items = {
        {first, inStep ? first < count : e.boolean(true)}};
    for (int64_t i : llvm::seq<int64_t>(1, batchSize)) {
      Val number = first + members * i;
      items.push_back({select(number < count, number, first), number < count});
    }
    for (Item &item : items)
      item.number = item.number.to(e.getIndexType());
    return concat({first + members * batchSize,
                   step(items, Vals(llvm::drop_begin(carried)))});
  };
  auto isOpen = [&](const Vals &carried) { return carried.front() < limit; };
  Vals last = e.loopWhile(concat({member, initial}), isOpen, takeBatch);
  return Vals(llvm::drop_begin(last));
}
