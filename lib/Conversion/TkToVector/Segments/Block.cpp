//===- Block.cpp - Some entries, taken through all stages -----------------===//

#include "Block.h"

using namespace mlir;
using namespace mlir::tk;

std::pair<Val, Val> EntryBlock::getRange(Val segment) const {
  auto [first, last] = order.getRange(segment);
  if (isFragment.is(false))
    return {first, last};
  return {max(first, begin), min(last, end)};
}

Access EntryBlock::see(const StageBuffer &buffer, const Stage &source,
                       const Stage &stage, AffineMap map) const {
  Vals strides(map.getNumResults(), buffer.pitch);
  Val stride = e.index(1);
  for (unsigned dim : llvm::reverse(source.getFeatureDims())) {
    strides[dim] = stride;
    stride = stride * source.shape[dim];
  }
  SmallVector<AffineExpr> indices(map.getResults());
  if (order.getEntry)
    indices.front() = e.getAffineDimExpr(stage.places.getRuns().front().dim);
  return {buffer.buffer, 0 - begin * buffer.pitch, strides,
          AffineMap::get(stage.shape.size(), 0, indices, e.getContext()),
          stage.shape};
}

Access EntryBlock::see(const StageBuffer &buffer, const Stage &stage) const {
  return see(buffer, stage, stage,
             e.getMultiDimIdentityMap(stage.attr.getWriterRank()));
}

Reader EntryBlock::bind(const Stage &stage, const Reader &body) const {
  return body.withStages([&](KernelStageOp op) {
    return see(*results[op.getStage()], view.stages[op.getStage()], stage,
               op.getMap());
  });
}

Reader EntryBlock::readAt(const Stage &stage, const Reader &reader,
                          Val place) const {
  Reader here = at(stage, reader, place);
  if (!reader.usesPosition(stage.attr.getReaderRank()))
    return here;
  return here.at(stage.segments, segmentOf->get(place - begin));
}

void EntryBlock::prefetch(const Stage &stage, const Reader &reader, Val place,
                          Term maxBytes) const {
  const CpuModel &cpu = e.getCpu();
  readAt(stage, reader, min(place + cpu.lookupPrefetchEntries, end - 1))
      .prefetchLookups(min(e.index(maxBytes), cpu.lookupPrefetchBytes),
                       cpu.privateCacheBytes);
}

void EntryBlock::transfer(const Stage &stage, const Reader &from, bool writes,
                          const std::optional<StageBuffer> &buffer) const {
  std::optional<Reader> epilogue;
  std::optional<Access> kept, stored;
  if (writes && stage.epilogue)
    epilogue = bind(stage, *stage.epilogue);
  if (writes)
    stored = stage.destination;
  if (buffer)
    kept = see(*buffer, stage);
  auto merges = [&](unsigned outer, unsigned inner) {
    auto suits = [&](const auto &operand) {
      return !operand || operand->merges(outer, inner);
    };
    return from.merges(outer, inner) && suits(epilogue) && suits(kept) &&
           suits(stored);
  };

  // Copies [first, last) along `axis`, from where `move` takes each operand.
  auto copy = [&](auto getSource, auto move, const Axis &axis, Val first,
                  Val last, int64_t width) {
    forEachVector(e, first, last, width, [&](Val i, Lanes lanes) {
      Vals parts = getSource(i).read(axis, i, lanes);
      if (epilogue)
        parts = move(*epilogue).evaluate(parts, axis, i, lanes).front();
      // The overhang is overwritten, or is padding.
      if (kept)
        move(*kept).store(parts, axis, i, width);
      if (stored)
        move(*stored).store(parts, axis, i, lanes);
    });
  };

  int64_t width = machine.getWidth(from.getElement());
  Val numFeatures = stage.countFeatures();
  Axis all(e, stage.shape, getDims(0, stage.attr.getWriterRank()), merges);
  unsigned segmentDim = stage.attr.getReaderRank();
  bool usesSegment = from.usesPosition(segmentDim);
  if (all.isLinear() && !order.getEntry &&
      (!usesSegment || numFeatures.is(1))) {
    auto getSource = [&](Val place) {
      return usesSegment ? from.withPosition(
                               segmentDim, segmentOf->get(place - begin, width))
                         : from;
    };
    return copy(
        getSource, [](const auto &operand) { return operand; }, all,
        begin * numFeatures, end * numFeatures, width);
  }

  Axis features(e, stage.shape, stage.getFeatureDims(), merges);
  Axis strips = features.withoutLinearTail(),
       columns = features.getLinearTail();
  e.loop(begin, end, 1, [&](Val place) {
    // The processor looks ahead by itself where an entry is so little work.
    Val bytes = numFeatures * from.getElement().getBytes();
    e.when(bytes > kCacheLineBytes,
           [&] { prefetch(stage, from, place, bytes); });
    Reader source = readAt(stage, from, place);
    e.loop(0, strips.getSize(), 1, [&](Val strip) {
      auto move = [&](const auto &operand) {
        return at(stage, operand, place).at(strips, strip);
      };
      copy([&](Val) { return source.at(strips, strip); }, move, columns,
           e.index(0), columns.getSize(), fitWidth(width, columns.getSize()));
    });
  });
}
