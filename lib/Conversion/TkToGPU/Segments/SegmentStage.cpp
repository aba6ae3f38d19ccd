//===- SegmentStage.cpp - A total for each segment ------------------------===//

#include "Stages.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

SegmentStage::SegmentStage(const Layout &layout, const Fragments &fragments)
    : e(layout.chunk.getEmitter()), layout(layout), stage(layout.stage),
      totals(Buffer::onHeap(stage.element.getWideType(),
                            fragments.getCount() * layout.features.getSize())
                 .aligned()) {}

void SegmentStage::finish(const Vals &own, const Features &features, Val exists,
                          Val isComplete, Val segment, Val fragment) const {
  Team team(layout.shape);
  int64_t width = features.width;
  Vals total = team.reduceInWarp(Monoid::of(e, stage.combiner, width), own);
  auto write = [&] {
    assumeAligned(Writer(*stage.destination, stage.epilogue), width)
        .at(stage.entries, segment)
        .at(layout.features, features.first)
        .write(total, layout.features.getLinearTail(), 0, width);
  };
  auto keep = [&] {
    totals.store(total, getOffset(fragment, features), width);
  };
  e.when(exists & (team.getMember() == 0),
         [&] { e.when(isComplete, write, keep); });
}

void SegmentStage::run(const Worker &worker) const {
  const Span &span = worker.span;
  layout.forEachPanel(worker.turn, [&](const Features &features) {
    auto addBatch = [&](ArrayRef<PlacedEntry> batch, Vals total) {
      auto elements = llvm::map_to_vector(batch, [&](const PlacedEntry &at) {
        return worker.read(at, features);
      });
      for (auto [element, at] : llvm::zip_equal(elements, batch))
        total = selectParts(
            at.exists, stage.accumulate(total, element, features.width), total);
      return total;
    };
    Val exists =
        span.exists & features.exist & (span.segment < stage.numStored);
    Vals own =
        worker.forEachBatch(exists, stage.getInitial(features.width), addBatch);
    finish(own, features, exists, !span.isFragment, span.segment,
           span.fragment);
  });
}

void SegmentStage::merge(const Merge &merge, const Turn &turn) const {
  layout.forEachPanel(turn, [&](const Features &features) {
    auto addBatch = [&](ArrayRef<Item> batch, Vals total) {
      for (const Item &item : batch) {
        Val fragment = merge.first + item.number * merge.stride;
        Vals part = totals.load(getOffset(fragment, features), features.width);
        total = selectParts(item.exists, stage.combiner.combine(total, part),
                            total);
      }
      return total;
    };
    Val exists =
        (merge.count > 0) & features.exist & (merge.segment < stage.numStored);
    Vals own = forEachBatch(Team(layout.shape),
                            select(exists, merge.count, 0).to(e.getI32Type()),
                            stage.getInitial(features.width), addBatch);
    finish(own, features, exists, merge.isLast, merge.segment, merge.first);
  });
}
