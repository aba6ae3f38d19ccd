//===- EntryStage.cpp - A total for each entry ----------------------------===//
//
// Lanes run along the terms, such as the features of a dot product. Entries are
// independent, so the processor overlaps the folding of one with the next.
//
//===----------------------------------------------------------------------===//

#include "Stages.h"

using namespace mlir;
using namespace mlir::tk;

/// Combines all terms of `reader`, which stands at an entry and a feature.
static Vals combineAll(const Stage &stage, const Reader &reader,
                       const Axis &terms, int64_t width) {
  Emitter &e = terms.getSize().getEmitter();
  Axis strips = terms.withoutLinearTail(), columns = terms.getLinearTail();
  Val size = columns.getSize();
  width = fitWidth(width, size);
  auto combine = [&](const Vals &a, const Vals &b) {
    return stage.combiner.combine(a, b);
  };
  struct Totals {
    Vals even, odd;
    auto tie() { return std::tie(even, odd); }
  };
  auto addStrip = [&](Val strip, Totals totals) {
    Reader row = reader.at(strips, strip);
    auto add = [&](Val i, Lanes lanes, const Vals &total) {
      return stage.accumulate(total, row.read(columns, i, lanes), lanes);
    };
    // Two totals halve the wait for additions, and the loop's own cost.
    Val paired = roundDown(size, 2 * width);
    totals = iterate(e, 0, paired, 2 * width, totals,
                     [&](Val i, const Totals &before) {
                       Vals even = add(i, width, before.even);
                       return Totals{even, add(i + width, width, before.odd)};
                     });
    totals.even = forEachVector(e, paired, size, width, totals.even, add);
    return totals;
  };
  Vals initial = stage.getInitial(width);
  Totals totals = iterate(e, 0, select(size == 0, 0, strips.getSize()), 1,
                          Totals{initial, initial}, addStrip);
  bool hasPairs = !(size < 2 * width).is(true);
  return narrowLanes(hasPairs ? combine(totals.even, totals.odd) : totals.even,
                     1, combine);
}

void tk::combineTerms(const EntryBlock &block, const Stage &stage,
                      const StageBuffer &totals) {
  Emitter &e = block.e;
  Reader reader = block.bind(stage, stage.reader);
  auto merges = [&](unsigned outer, unsigned inner) {
    return reader.merges(outer, inner);
  };
  Axis features(e, stage.shape, stage.getFeatureDims(), merges);
  Axis terms(e, stage.shape, stage.getTermDims(), merges);
  Val size = features.getSize() * terms.getSize();
  e.loop(block.begin, block.end, 1, [&](Val place) {
    e.when(size != 0, [&] {
      block.prefetch(stage, reader, place, size * stage.element.getBytes());
    });
    Reader entry = block.readAt(stage, reader, place);
    e.loop(0, features.getSize(), 1, [&](Val feature) {
      totals.buffer.store(combineAll(stage, entry.at(features, feature), terms,
                                     block.machine.getWidth(stage.element)),
                          (place - block.begin) * totals.pitch + feature);
    });
  });
}
