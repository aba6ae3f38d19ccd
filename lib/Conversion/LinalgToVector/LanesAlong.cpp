//===- LanesAlong.cpp - The terms of one output in all lanes --------------===//
//
// Row sums, maxima, dot products and matrix-vector products. Several vectors
// accumulate side by side, and are folded into a scalar at the end.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"
#include "Tiling.h"

using namespace mlir;
using namespace mlir::tk;

namespace {
/// Reduces terms along a linear axis. Totals hold a vector for each reducer.
struct Accumulator {
  Vals absorb(const Vals &totals, const Reader &terms, Val step,
              Lanes lanes) const;
  Vals absorbRange(Vals totals, const Reader &terms, Val begin, Val end) const;
  Vals combine(ArrayRef<Val> lhs, ArrayRef<Val> rhs) const;

  ArrayRef<Reducer> reducers;
  Vals identities;
  Axis steps;
  int64_t width;
  /// How many totals are kept apart to hide the latency of the reducers.
  int64_t numChains;
};
} // namespace

Vals Accumulator::combine(ArrayRef<Val> lhs, ArrayRef<Val> rhs) const {
  Vals combined;
  for (auto [reducer, a, b] : llvm::zip_equal(reducers, lhs, rhs))
    combined.push_back(reducer.combine(a, b));
  return combined;
}

Vals Accumulator::absorb(const Vals &totals, const Reader &terms, Val step,
                         Lanes lanes) const {
  Vals values;
  for (const Vals &term : terms.evaluate({}, steps, step, lanes))
    values.push_back(term.front());
  return combine(totals, lanes.fill(values, identities));
}

Vals Accumulator::absorbRange(Vals totals, const Reader &terms, Val begin,
                              Val end) const {
  Emitter &e = begin.getEmitter();
  auto getChain = [&](ArrayRef<Val> all, int64_t chain) {
    return Vals(all.slice(chain * reducers.size(), reducers.size()));
  };
  int64_t stride = numChains * width;
  Val rest = numChains == 1 ? begin : begin + roundDown(end - begin, stride);
  for (int64_t chain = 1; chain < numChains; ++chain)
    totals.append(identities);
  Vals chains =
      e.loop(begin, rest, stride, totals, [&](Val step, const Vals &present) {
        Vals next;
        for (int64_t chain : llvm::seq(numChains))
          next.append(absorb(getChain(present, chain), terms,
                             step + chain * width, width));
        return next;
      });
  totals = getChain(chains, 0);
  for (int64_t chain = 1; chain < numChains; ++chain)
    totals = combine(totals, getChain(chains, chain));
  return forEachVector(e, rest, end, width, totals,
                       [&](Val step, Lanes lanes, const Vals &present) {
                         return absorb(present, terms, step, lanes);
                       });
}

/// The reduced dimensions, with one that an input is contiguous in at the end.
static SmallVector<unsigned> orderDims(const Nest &nest, const Reader &terms) {
  SmallVector<unsigned> dims(nest.getReducedDims());
  auto *found = llvm::find_if(dims, [&](unsigned dim) {
    return llvm::any_of(terms.getTables(), [&](const Table &table) {
      return isContiguous(table.getAccess(), dim);
    });
  });
  if (found == dims.end())
    found = llvm::find_if(dims, [&](unsigned dim) {
      return llvm::any_of(terms.getInputs(), [&](const Access &input) {
        return isContiguous(input, dim);
      });
    });
  if (found != dims.end())
    std::rotate(found, found + 1, dims.end());
  return dims;
}

static Space getSpace(const Nest &nest, const Reader &terms) {
  Axis outputs = nest.getAxis(nest.getParallelDims(), terms);
  return {outputs.withoutLinearTail(), outputs.getLinearTail(),
          nest.getAxis(orderDims(nest, terms), terms)};
}

/// Lanes go the way in which fewer inputs must be gathered. But each output
/// here ends in folding a vector, which a few terms do not pay for.
bool tk::suitsLanesAlong(Nest &nest) {
  Reader terms = nest.readTerms();
  Space space = getSpace(nest, terms);
  if (space.columns.getSize().is(1))
    return true;
  Val length = space.depth.getLinearTail().getSize();
  return !(length <= getCpu(length).reductionShortRow).is(true) &&
         countGathers(terms, space.depth) < countGathers(terms, space.columns);
}

/// Fetches the rows that a later output looks up, along the columns or else
/// along the rows of the outputs.
static void prefetchRowsAhead(const Reader &terms, const Space &space, Val row,
                              Val column) {
  if (terms.getTables().empty())
    return;
  Emitter &e = row.getEmitter();
  const CpuModel &cpu = e.getCpu();
  bool isAcross = terms.choosesAlong(space.columns);
  const Axis &list = isAcross ? space.columns : space.rows;
  Val ahead = min((isAcross ? column : row) + cpu.lookupPrefetchEntries,
                  list.getSize() - 1);
  Reader start = isAcross ? terms.at(space.rows, row) : terms;
  e.when((space.depth.getSize() != 0) & ((column == 0) | isAcross), [&] {
    start.at(list, ahead)
        .prefetchLookups(cpu.lookupPrefetchBytes, cpu.cachedBytes);
  });
}

void tk::emitLanesAlong(Nest &nest, const Machine &machine) {
  Emitter &e = nest.getEmitter();
  ArrayRef<Reducer> reducers = nest.getReducers();
  Reader terms = nest.readTerms();
  Space space = getSpace(nest, terms);
  int64_t width = getWidth(nest, machine);
  // A long body hides the latency by itself.
  bool isLight =
      estimateCost(nest.getOp()) <= 2 && countGathers(terms, space.depth) == 0;
  Accumulator accumulator{reducers,
                          {},
                          space.depth.getLinearTail(),
                          width,
                          isLight ? e.getCpu().reductionSums : 1};
  for (const Reducer &reducer : reducers)
    accumulator.identities.push_back(reducer.identity(e).splat(width));

  Tiling tiling(nest, space, /*minColumns=*/1, /*isTall=*/false);
  tiling.forEachStrip(/*width=*/1, [&](const Tiling::Strip &strip) {
    Reader row = terms.at(space.rows, strip.row);
    e.loop(strip.columnBegin, strip.columnEnd, 1, [&](Val column) {
      prefetchRowsAhead(terms, space, strip.row, column);
      Vals totals = strip.forEachStretch(
          row.at(space.columns, column), accumulator.identities,
          [&](const Reader &reader, Val begin, Val end, const Vals &present) {
            return accumulator.absorbRange(present, reader, begin, end);
          });
      SmallVector<Vals> results = strip.load(column, Lanes());
      for (size_t i : llvm::seq(reducers.size())) {
        auto combine = [&](Val a, Val b) { return reducers[i].combine(a, b); };
        results[i] = {combine(results[i][0], reduceLanes(totals[i], combine))};
      }
      strip.store(results, column, Lanes());
    });
  });
}
