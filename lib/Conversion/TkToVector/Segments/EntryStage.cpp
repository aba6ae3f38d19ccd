//===- EntryStage.cpp - A total for each entry ----------------------------===//
//
// Lanes run along the terms, such as the features of a dot product. A tile of
// entries goes side by side, and shares the cost of folding the lanes. In long
// segments a tile stays within one, and so loads that segment's own row once.
//
//===----------------------------------------------------------------------===//

#include "Stages.h"

using namespace mlir;
using namespace mlir::tk;

/// The entries in a tile.
static constexpr int64_t kTileEntries = 4;
/// Up to this many vectors of terms take no loop.
static constexpr int64_t kUnrolledVectors = 16;

namespace {
class TermCombiner {
public:
  TermCombiner(const EntryBlock &block, const Stage &stage,
               const StageBuffer &totals)
      : e(block.e), block(block), stage(stage), totals(totals),
        reader(block.bind(stage, stage.reader)),
        features(getAxis(stage.getFeatureDims())),
        terms(getAxis(stage.getTermDims())),
        width(fitWidth(block.machine.getWidth(stage.element),
                       terms.getLinearTail().getSize())),
        tileSize(std::min(width, kTileEntries)) {}

  void emit() const;

private:
  Axis getAxis(ArrayRef<unsigned> dims) const {
    return {e, stage.shape, dims, [&](unsigned outer, unsigned inner) {
              return reader.merges(outer, inner);
            }};
  }
  Vals accumulate(ArrayRef<Reader> tile) const;
  Vals fold(ArrayRef<Val> vectors) const;
  /// `readAt` moves the reader to a place in [begin, end).
  void combineRange(Val begin, Val end, function_ref<Reader(Val)> readAt) const;

  Emitter &e;
  const EntryBlock &block;
  const Stage &stage;
  const StageBuffer &totals;
  Reader reader;
  Axis features, terms;
  int64_t width, tileSize;
};
} // namespace

/// The parts of a vector of totals for one reader after another.
Vals TermCombiner::accumulate(ArrayRef<Reader> tile) const {
  Axis strips = terms.withoutLinearTail(), columns = terms.getLinearTail();
  Val size = columns.getSize();
  auto addStrip = [&](Val strip, Vals soFar) {
    auto add = [&](Val i, Lanes lanes, const Vals &before) {
      Vals after;
      for (const Reader &entry : tile)
        after.append(stage.accumulate(
            ArrayRef(before).slice(after.size(), stage.element.getNumParts()),
            entry.at(strips, strip).read(columns, i, lanes), lanes));
      return after;
    };
    int64_t done = 0;
    if ((size <= kUnrolledVectors * width).is(true))
      for (; done + width <= *size.getConstant(); done += width)
        soFar = add(e.index(done), width, soFar);
    return forEachVector(e, done, size, width, soFar, add);
  };
  return e.loop(
      0, select(size == 0, 0, strips.getSize()), 1,
      joinParts(SmallVector<Vals>(tile.size(), stage.getInitial(width))),
      addStrip);
}

/// Gives each entry of a tile one lane. All lanes combine in the same order.
Vals TermCombiner::fold(ArrayRef<Val> vectors) const {
  size_t numParts = stage.element.getNumParts();
  SmallVector<Vals> rows(tileSize);
  for (size_t part : llvm::seq(numParts)) {
    Vals square =
        llvm::map_to_vector<4>(llvm::seq(tileSize), [&](int64_t entry) {
          return vectors[entry * numParts + part];
        });
    for (auto [row, vector] : llvm::zip_equal(rows, transposeLanes(square)))
      row.push_back(vector);
  }
  auto combine = [&](const Vals &a, const Vals &b) {
    return stage.combiner.combine(a, b);
  };
  for (int64_t half = tileSize / 2; half >= 1; half /= 2)
    for (int64_t row : llvm::seq(half))
      rows[row] = combine(rows[row], rows[row + half]);
  return narrowLanes(rows.front(), tileSize, combine);
}

// The last tile repeats the last entry.
void TermCombiner::combineRange(Val begin, Val end,
                                function_ref<Reader(Val)> readAt) const {
  Val size = features.getSize() * terms.getSize();
  e.loop(begin, end, tileSize, [&](Val first) {
    Vals places;
    SmallVector<Reader, 0> entries;
    for (int64_t i : llvm::seq(tileSize)) {
      e.when(size != 0, [&] {
        block.prefetch(stage, reader, first + i,
                       size * stage.element.getBytes());
      });
      places.push_back(i == 0 ? first : min(first + i, end - 1));
      entries.push_back(readAt(places.back()));
    }
    e.loop(0, features.getSize(), 1, [&](Val feature) {
      Vals folded = fold(
          accumulate(llvm::map_to_vector<0>(entries, [&](const Reader &entry) {
            return entry.at(features, feature);
          })));
      for (auto [lane, place] : llvm::enumerate(places))
        totals.buffer.store(tileSize == 1 ? folded
                                          : sliceParts(folded, lane, 1),
                            (place - block.begin) * totals.pitch + feature);
    });
  });
}

void TermCombiner::emit() const {
  auto takeAsTheyCome = [&] {
    combineRange(block.begin, block.end,
                 [&](Val place) { return block.readAt(stage, reader, place); });
  };
  if (!stage.usesSegment())
    return takeAsTheyCome();
  auto takeBySegment = [&] {
    e.loop(block.firstSegment, block.endSegment, 1, [&](Val segment) {
      auto [begin, end] = block.getRange(segment);
      Reader shared = reader.at(stage.segments, segment);
      combineRange(begin, end,
                   [&](Val place) { return block.at(stage, shared, place); });
    });
  };
  Val numSegments = block.endSegment - block.firstSegment;
  e.when(block.end - block.begin >= numSegments * (4 * kTileEntries),
         takeBySegment, takeAsTheyCome);
}

void tk::combineTerms(const EntryBlock &block, const Stage &stage,
                      const StageBuffer &totals) {
  TermCombiner(block, stage, totals).emit();
}
