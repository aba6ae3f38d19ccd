//===- Worker.cpp - One thread's view of one stage of one span ------------===//

#include "Worker.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

Vals Worker::forEachBatch(Val takesPart, const Vals &initial, Step step,
                          bool inStep) const {
  auto findEntries = [&](ArrayRef<Item> items, const Vals &state) {
    SmallVector<PlacedEntry> batch;
    for (const Item &item : items) {
      // A thread that only keeps in step may have no place to load from.
      Val place = select(items.front().exists, span.begin + item.number, 0);
      batch.push_back({place, places.getEntry(place), firstSlot + item.number,
                       item.exists});
    }
    return step(batch, state);
  };
  return device::forEachBatch(Team(layout.shape),
                              select(takesPart, span.count, 0), initial,
                              findEntries, inStep);
}

Reader Worker::bind(const Reader &body) const {
  const Stage &stage = getStage();
  return body.withStages([&](KernelStageOp op) -> Access {
    const Stage &source = view.stages[op.getStage()];
    Vals strides;
    for (unsigned dim : llvm::seq(source.attr.getWriterRank()))
      strides.push_back(e.product(ArrayRef(source.shape)
                                      .take_front(source.attr.getWriterRank())
                                      .drop_front(dim + 1)));
    SmallVector<AffineExpr> indices(op.getMap().getResults());
    indices.front() = e.getAffineDimExpr(stage.places.getRuns().front().dim);
    return {*buffers[op.getStage()].result, e.index(0), strides,
            AffineMap::get(stage.shape.size(), 0, indices, e.getContext()),
            stage.shape};
  });
}

template <typename Mover>
static Mover moveTo(const Mover &mover, const Layout &layout,
                    const PlacedEntry &at, Val feature) {
  return mover.at(layout.features, feature)
      .at(layout.stage.entries, at.entry)
      .at(layout.stage.places, at.slot);
}

Reader Worker::getReader(const PlacedEntry &at, Val feature,
                         int64_t width) const {
  const Stage &stage = getStage();
  Reader reader = bind(assumeAligned(stage.reader, width));
  return moveTo(reader.at(stage.segments, span.segment), layout, at, feature);
}

Vals Worker::read(const PlacedEntry &at, const Features &features) const {
  return getReader(at, features.first, features.width)
      .read(layout.features.getLinearTail(), 0, features.width);
}

void Worker::write(Vals parts, const PlacedEntry &at,
                   const Features &features) const {
  const Stage &stage = getStage();
  Axis tail = layout.features.getLinearTail();
  int64_t width = features.width;
  e.when(at.exists, [&] {
    if (stage.epilogue)
      parts = moveTo(bind(assumeAligned(*stage.epilogue, width)), layout, at,
                     features.first)
                  .evaluate(parts, tail, 0, width)
                  .front();
    e.when(places.owns(span.segment, at.place), [&] {
      if (stage.isUsed)
        store(*own.result, parts, at, features);
      if (stage.destination && isFinal)
        moveTo(width > 1 ? stage.destination->aligned() : *stage.destination,
               layout, at, features.first)
            .store(parts, tail, 0, width);
    });
  });
}

static Val getOffset(const Layout &layout, const PlacedEntry &at,
                     const Features &features) {
  return at.slot * layout.features.getSize() + features.first;
}

Vals Worker::load(const Buffer &buffer, const PlacedEntry &at,
                  const Features &features) const {
  return buffer.aligned().load(getOffset(layout, at, features), features.width);
}

void Worker::store(const Buffer &buffer, ArrayRef<Val> parts,
                   const PlacedEntry &at, const Features &features) const {
  buffer.aligned().store(parts, getOffset(layout, at, features),
                         features.width);
}
