//===- Places.cpp - The entries in the order of their segments ------------===//

#include "Places.h"

#include "Kernel/GPU/Atomics.h"
#include "Kernel/GPU/Device.h"
#include "Target/GpuModel.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

/// Without a grouping: a batch for each of four members.
static int64_t getEqualLength(Emitter &e) {
  return 4 * e.getGpu().segmentUnroll;
}

Places::Places(const SegmentsView &view)
    : e(view.numEntries.getEmitter()), view(view), skips(view.skips()),
      numSegments(isGrouped() ? view.numSegments
                              : ceilDiv(view.numEntries, getEqualLength(e))) {
  if (isGroupedBy(Grouping::Ids))
    sortIds();
  if (!mayOverlap())
    return;
  testOrder();
  if (llvm::any_of(view.stages, [](const Stage &stage) {
        return !stage.is(StageKind::Segment);
      }))
    findOwners();
}

void Places::sortIds() {
  auto getId = [&](Val entry) {
    Val id = view.getListed(entry);
    return select(unsignedLess(id, numSegments), id, numSegments);
  };
  sorted.emplace(view.numEntries, numSegments, getId, std::nullopt);
  offsets = Buffer::onHeap(e.getIndexType(), numSegments + 1);
  forEachThread(numSegments + 1, [&](Val segment) {
    offsets->set(segment, sorted->find(segment));
  });
}

void Places::testOrder() {
  hasDecrease = makeFilled(e.getI32Type(), e.index(1), 0);
  forEachThread(numSegments, [&](Val segment) {
    e.when(view.getListed(segment) > view.getListed(segment + 1),
           [&] { hasDecrease->set(0, 1); });
  });
}

void Places::findOwners() {
  owners = Buffer::onHeap(e.getIndexType(), view.numEntries);
  forEachThread(view.numEntries, [&](Val place) {
    e.when(!areInOrder(), [&] { owners->set(place, 0); });
  });
  forEachCell(numSegments, e.index(kWarpSize), [&](Val segment, Val lane) {
    e.when(!areInOrder(), [&] {
      auto [begin, end] = getRange(segment);
      e.loop(begin + lane, end, kWarpSize,
             [&](Val place) { Atomic(*owners, place).raiseTo(segment); });
    });
  });
}

void Places::free() const {
  for (const std::optional<Buffer> &buffer : {owners, hasDecrease, offsets})
    if (buffer)
      buffer->free();
  if (sorted)
    sorted->free();
}

// Out of order it writes all entries, and their segments then overwrite them.
void Places::writeDropped(const Stage &stage) const {
  if (!skips)
    return;
  auto isDropped = [&](Val entry) {
    if (sorted)
      return !unsignedLess(view.getListed(entry), numSegments);
    return !areInOrder() | (entry < view.getListed(0)) |
           (entry >= view.getListed(numSegments));
  };
  Writer writer(*stage.destination, stage.epilogue);
  Axis features(e, stage.shape, stage.getFeatureDims(),
                [&](unsigned outer, unsigned inner) {
                  return writer.merges(outer, inner);
                });
  forEachCell(view.numEntries, features.getSize(), [&](Val entry, Val feature) {
    e.when(isDropped(entry), [&] {
      writer.at(stage.entries, entry)
          .at(features, feature)
          .write(stage.getDropped());
    });
  });
}

Val Places::getMeanLength() const {
  return isGrouped() ? view.numEntries / max(numSegments, 1)
                     : e.index(getEqualLength(e));
}

Val Places::areInOrder() const {
  return hasDecrease ? hasDecrease->get(0) == 0 : e.boolean(true);
}

std::pair<Val, Val> Places::getRange(Val segment) const {
  if (offsets)
    return {offsets->get(segment), offsets->get(segment + 1)};
  if (isGrouped())
    return view.getRange(segment);
  Val begin = segment * getEqualLength(e);
  return {begin, min(begin + getEqualLength(e), view.numEntries)};
}

Val Places::findSegment(Val place) const {
  if (sorted)
    return min(sorted->getRow(place), numSegments - 1);
  return findFirst(numSegments - 1, [&](Val segment) {
    return view.getListed(segment + 1) > place;
  });
}

Val Places::getEntry(Val place) const {
  return sorted ? sorted->getEntry(place) : place;
}

Val Places::owns(Val segment, Val place) const {
  return e.choose(
      areInOrder(), [&] { return Vals{e.boolean(true)}; },
      [&] { return Vals{owners->get(place) == segment}; })[0];
}
