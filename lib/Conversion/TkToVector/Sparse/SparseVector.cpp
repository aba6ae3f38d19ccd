//===- SparseVector.cpp - CSR times one column ----------------------------===//
//
// A loop over each short row's entries would end in a mispredicted branch.
// Instead, the products of a batch of rows are formed in a window that ignores
// rows. Several rows then sum their parts of it side by side, under masks.
//
//===----------------------------------------------------------------------===//

#include "ColumnGather.h"
#include "SparseShares.h"

using namespace mlir;
using namespace mlir::tk;

namespace {

class VectorMultiplier {
public:
  VectorMultiplier(const Machine &machine, const SparseView &view,
                   const SparseRows &a, const RowShares &shares)
      : e(a.numEntries.getEmitter()), cpu(e.getCpu()), view(view), a(a),
        shares(shares), element(view.dense.getElement()),
        gather{view.dense, view.inner, view.entryColumns, view.entries},
        usesGathers(gather.usesInstruction()),
        width(machine.getNarrowWidth(element)),
        windowWidth(usesGathers ? machine.getWidth(element) : width),
        batchRows(cpu.sparseBatchRows), zero(element.getZero(e)) {
    assert(cpu.sparseWindowEntries < cpu.fragmentEntries &&
           "a batch has no segments");
  }

  void multiplyShare(const RowShares::Share &share) const;

private:
  Vals getValues(Val entry, int64_t count) const;
  Vals multiplyOneByOne(Val entry, int64_t count) const;
  Val areGood(Val entry, int64_t count, Val arePresent) const;
  Vals multiplyGoodEntries(Val entry, int64_t count) const;
  Vals multiplyEntries(Val entry, int64_t count) const;

  void multiplySpans(const RowShares::Share &share) const;
  Buffer fillWindow(Val first, Val last) const;
  Vals sumRows(const Buffer &window, Val first, Val firstRow,
               const Buffer &lengths, Val i) const;
  void multiplyBatch(Val firstRow) const;

  Emitter &e;
  const CpuModel &cpu;
  const SparseView &view;
  const SparseRows &a;
  const RowShares &shares;
  ElementType element;
  ColumnGather gather;
  bool usesGathers;
  /// The lanes of sums, and of products on their way into the window.
  int64_t width, windowWidth;
  int64_t batchRows;
  Vals zero;
};

} // namespace

/// Without gather instructions, lookups are quickest from scalar indices.
Vals VectorMultiplier::getValues(Val entry, int64_t count) const {
  if (cpu.hasFastGather || view.values.getTables().empty())
    return view.getValue(entry, count);
  return readLanes(count,
                   [&](int64_t lane) { return view.getValue(entry + lane); });
}

Vals VectorMultiplier::multiplyOneByOne(Val entry, int64_t count) const {
  auto insert = [&](Val lane, const Vals &products) {
    return a.withColumn(
        entry + lane, view.inner.getSize(), products, [&](Val k) {
          Vals b = view.dense.at(view.inner, k).read();
          Type i32 = e.getI32Type();
          return selectParts(e.iota(i32, count) == lane.to(i32),
                             multiply(a.getValue(entry + lane), b), products);
        });
  };
  return e.loop(0, min(a.numEntries - entry, count), 1, splatParts(zero, count),
                insert);
}

/// Whether `count` entries from `entry` on are present, and in bounds.
Val VectorMultiplier::areGood(Val entry, int64_t count, Val arePresent) const {
  auto areInBounds = [&]() -> Vals {
    // In the columns' own type, of which a register holds more.
    Val columns = view.entryColumns.read(view.entries, entry, count)[0];
    Type type = columns.getElementType();
    Val last =
        min(view.inner.getSize() - 1, llvm::maxIntN(8 * getByteWidth(type)));
    return {getLaneBits(unsignedLess(last.to(type), columns)) == 0};
  };
  return e.choose(likely(arePresent), areInBounds,
                  [&]() -> Vals { return {e.boolean(false)}; })[0];
}

Vals VectorMultiplier::multiplyGoodEntries(Val entry, int64_t count) const {
  Vals b = gather.read(entry, count);
  return multiply(getValues(entry, count), b);
}

/// `count` products from `entry` on, with 0 for bad and absent entries.
Vals VectorMultiplier::multiplyEntries(Val entry, int64_t count) const {
  return e.choose(
      likely(areGood(entry, count, entry <= a.numEntries - count)),
      [&] { return multiplyGoodEntries(entry, count); },
      [&] { return multiplyOneByOne(entry, count); });
}

void VectorMultiplier::multiplySpans(const RowShares::Share &share) const {
  shares.forEachSpan(share, [&](const RowShares::Span &span) {
    auto addVector = [&](Val entry, Lanes lanes, const Vals &sums) {
      return add(sums, lanes.fill(multiplyEntries(entry, width), zero));
    };
    Vals sum = forEachVector(e, span.begin, span.end, width,
                             splatParts(zero, width), addVector);
    for (Val &part : sum)
      part = reduceLanes(part, [](Val x, Val y) { return x + y; });
    auto write = [&](const Writer &to) { to.write(sum); };
    shares.write(span, write, write);
  });
}

/// The products of the entries [first, last).
Buffer VectorMultiplier::fillWindow(Val first, Val last) const {
  // A short row reads as far as the longest beside it.
  Buffer window = Buffer::onStack(e, element.getWideType(),
                                  2 * cpu.sparseWindowEntries + width);
  int64_t distance = usesGathers ? cpu.sparseGatherPrefetchEntries
                                 : cpu.sparseWindowPrefetchEntries;
  // A cache line of products shares its check and its prefetches.
  int64_t step =
      std::max(windowWidth, kCacheLineBytes / element.getNumParts() /
                                getByteWidth(element.getComputeType()));
  Val end = min(last, a.numEntries - (step - 1)) - first;
  auto isGood = [&](Val place) {
    return areGood(first + place, step, place < end);
  };
  Val filled = iterateWhile(e, e.index(0), isGood, [&](Val place) {
    for (const Reader &list : {view.entryColumns, view.values})
      list.at(view.entries, first + place + distance).prefetch();
    for (int64_t i = 0; i < step; i += windowWidth)
      window.store(multiplyGoodEntries(first + place + i, windowWidth),
                   place + i, windowWidth);
    return place + step;
  });
  // The last few entries, and those from a bad one on, have a loop of their
  // own, so that the first keeps no registers for them.
  e.loop(filled, last - first, width, [&](Val place) {
    window.store(multiplyEntries(first + place, width), place, width);
  });
  return window;
}

/// Lane i of the result is `zero` plus the total of `vectors[i]`. Each round
/// adds pairs of lanes of two vectors into one vector.
static Val sumEach(Vals vectors, Val zero) {
  int64_t width = vectors.size();
  for (int64_t span = width / 2; span > 0; span /= 2) {
    SmallVector<int64_t> own, partner;
    for (int64_t lane : llvm::seq(width)) {
      int64_t source = lane & span ? width : 0;
      own.push_back(source + lane);
      partner.push_back(source + (lane ^ span));
    }
    for (int64_t i : llvm::seq(span)) {
      Val kept = shuffleLanes(vectors[i], vectors[i + span], own);
      // Here, the zero keeps LLVM from a horizontal add, which is slow.
      if (span == 1)
        kept = kept + zero.splat(width);
      vectors[i] = kept + shuffleLanes(vectors[i], vectors[i + span], partner);
    }
  }
  return vectors.front();
}

/// The totals of `width` rows of a batch from its `i`th on, a lane each. The
/// batch starts at `firstRow`, and its `window` at the entry `first`.
Vals VectorMultiplier::sumRows(const Buffer &window, Val first, Val firstRow,
                               const Buffer &lengths, Val i) const {
  Type counter = lengths.getElement().getType();
  size_t numParts = zero.size();
  Val longest = reduceLanes(lengths.get(i, width),
                            [](Val x, Val y) { return max(x, y); });
  // A vector for each part of each row. Its lanes are at `positions` in the
  // row, which is `shift` from the row's first entry in the window.
  auto loadTerms = [&](Val shift, Val positions) {
    Vals terms;
    for (int64_t row : llvm::seq(width)) {
      Val begin = a.getRange(firstRow + i + row).first;
      terms.append(selectParts(positions < lengths.get(i + row),
                               window.load(begin + shift, width), zero));
    }
    return terms;
  };
  // The state is the sums, and then the positions.
  auto addStep = [&](Val shift, const Vals &state) {
    Val positions = state.back() + width;
    Vals next = add(ArrayRef(state).drop_back(), loadTerms(shift, positions));
    next.push_back(positions);
    return next;
  };
  Val origin = 0 - first, lanes = e.iota(counter, width);
  Vals start = loadTerms(origin, lanes);
  start.push_back(lanes);
  Vals sums = e.loop(origin + width, origin + longest.to(e.getIndexType()),
                     width, start, addStep);
  return llvm::map_to_vector<4>(llvm::seq(numParts), [&](size_t part) {
    auto ofRow = [&](int64_t row) { return sums[row * numParts + part]; };
    return sumEach(llvm::map_to_vector<4>(llvm::seq(width), ofRow), zero[part]);
  });
}

void VectorMultiplier::multiplyBatch(Val firstRow) const {
  Val first = a.getRange(firstRow).first;
  Buffer window =
      fillWindow(first, a.getRange(firstRow + batchRows - 1).second);
  // Masks are quickest from integers as wide as what they mask.
  Type counter = e.getIntegerType(8 * getByteWidth(element.getComputeType()));
  Buffer lengths = Buffer::onStack(e, counter, batchRows);
  e.loop(0, batchRows, width, [&](Val i) {
    auto [begins, ends] = view.getRange(firstRow + i, width);
    lengths.set(i, (ends - begins).to(counter), width);
  });
  e.loop(0, batchRows, width, [&](Val i) {
    Vals totals = sumRows(window, first, firstRow, lengths, i);
    view.writer.write(totals, view.rows, firstRow + i, width);
  });
}

/// Batches lie where they do for any shares. One that fits the window goes with
/// its first row.
void VectorMultiplier::multiplyShare(const RowShares::Share &share) const {
  Val none = e.index(0), numRows = view.rows.getSize();
  e.loop(
      roundDown(share.firstSegment, batchRows), share.endSegment, batchRows,
      [&](Val from) {
        Val to = min(from + batchRows, numRows);
        Val size = a.getRange(to - 1).second - a.getRange(from).first;
        Val fits = a.areOffsetsInOrder & (numRows >= batchRows) &
                   (to - from == batchRows) & (size <= cpu.sparseWindowEntries);
        e.when(
            fits,
            [&] {
              e.when(from >= share.firstSegment, [&] { multiplyBatch(from); });
            },
            [&] {
              multiplySpans({max(from, share.firstSegment),
                             min(to, share.endSegment), none, none});
            });
      });
  multiplySpans({none, none, share.firstFragment, share.endFragment});
}

void tk::multiplyByVector(const Machine &machine, const SparseView &view,
                          const SparseRows &a) {
  RowShares shares(view, a);
  Val threads = countGatherThreads(view.dense, shares.getCost());
  Val numShares =
      select(threads == 1, 1, threads * getCpu(threads).segmentTasksPerThread);
  threads.getEmitter().parallel(numShares, [&](Val share) {
    VectorMultiplier(machine, view, a, shares)
        .multiplyShare(shares.getShare(share, numShares));
  });
  shares.finish(/*width=*/1);
}
