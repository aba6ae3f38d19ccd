//===- EntryStage.cpp - A result for each entry ---------------------------===//

#include "Stages.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

/// The totals of this thread's terms, for each entry of `batch`. Lanes are
/// added one by one, which is the order that scalars take.
static Vals combineOwnTerms(const Worker &worker, const Team &group,
                            ArrayRef<PlacedEntry> batch, Val feature,
                            const Vals &initial, int64_t width) {
  Emitter &e = worker.e;
  const Layout &layout = worker.layout;
  Axis tail = layout.terms.getLinearTail();
  auto readers = llvm::map_to_vector<4>(batch, [&](const PlacedEntry &at) {
    return worker.getReader(at, feature, width);
  });
  auto addVector = [&](Val term, const Vals &before) {
    SmallVector<Vals> totals = splitEvenly(before, batch.size());
    for (auto [reader, total] : llvm::zip_equal(readers, totals))
      for (const Vals &lane :
           splitLanes(reader.at(layout.terms, term).read(tail, 0, width)))
        total = layout.stage.accumulate(total, lane, Lanes());
    return joinParts(totals);
  };
  Val chunk = width > 1 ? e.index(width) : layout.chunk;
  // One loop takes fewer registers than two. Its term goes in front of the
  // totals.
  Val ofOthers = (chunk << layout.logTermThreads) - chunk;
  auto isOpen = [&](const Vals &carried) {
    return carried.front() < layout.terms.getSize();
  };
  auto advance = [&](const Vals &carried) {
    Val term = carried.front(), next = term + width;
    Val endsChunk = (chunk == width) | ((next & (chunk - 1)) == 0);
    return concat({next + select(endsChunk, ofOthers, 0),
                   addVector(term, Vals(llvm::drop_begin(carried)))});
  };
  Vals last = e.loopWhile(concat({group.getMember() * chunk, initial}), isOpen,
                          advance);
  return Vals(llvm::drop_begin(last));
}

/// A *group* of neighbouring threads shares the terms of each result.
static void combineTerms(const Worker &worker, ArrayRef<PlacedEntry> batch,
                         const Features &feature) {
  Emitter &e = worker.e;
  const Layout &layout = worker.layout;
  const Stage &stage = layout.stage;
  Team group({e.index(0), layout.logTermThreads, layout.shape.blockSize});
  Vals initial =
      joinParts(SmallVector<Vals>(batch.size(), stage.getInitial(1)));
  auto inVectorsOf = [&](int64_t width) {
    return combineOwnTerms(worker, group, batch, feature.first, initial, width);
  };
  auto combineOwn = [&] {
    if (layout.vectors.width == 1)
      return inVectorsOf(1);
    return e.choose(
        layout.vectors.fit, [&] { return inVectorsOf(layout.vectors.width); },
        [&] { return inVectorsOf(1); });
  };
  Vals own =
      e.choose(batch.front().exists, combineOwn, [&] { return initial; });

  Monoid monoid = Monoid::of(e, stage.combiner, 1);
  SmallVector<Vals> totals = splitEvenly(own, batch.size());
  for (Vals &total : totals)
    total = group.reduceInWarp(monoid, total);
  e.when(group.getMember() == 0, [&] {
    for (auto [total, at] : llvm::zip_equal(totals, batch))
      worker.write(total, at, feature);
  });
}

/// All loads come first: none could move up past a store.
static void copy(const Worker &worker, ArrayRef<PlacedEntry> batch,
                 const Features &features) {
  auto elements = llvm::map_to_vector(
      batch, [&](const PlacedEntry &at) { return worker.read(at, features); });
  for (auto [element, at] : llvm::zip_equal(elements, batch))
    worker.write(element, at, features);
}

void device::runEntryStage(const Worker &worker) {
  bool hasTerms = worker.layout.hasTerms();
  worker.layout.forEachPanel(worker.turn, [&](const Features &features) {
    auto step = [&](ArrayRef<PlacedEntry> batch, const Vals &) {
      (hasTerms ? combineTerms : copy)(worker, batch, features);
      return Vals();
    };
    worker.forEachBatch(features.exist, {}, step, /*inStep=*/hasTerms);
  });
}
