//===- Team.cpp - Threads that reduce or scan together --------------------===//

#include "Team.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

SmallVector<Vals> device::splitEvenly(ArrayRef<Val> list, size_t numTuples) {
  size_t size = list.size() / numTuples;
  SmallVector<Vals> tuples;
  for (size_t i : llvm::seq(numTuples))
    tuples.emplace_back(list.slice(i * size, size));
  return tuples;
}

SmallVector<Vals> device::splitLanes(ArrayRef<Val> tuple) {
  SmallVector<Vals> lanes(tuple.front().getWidth());
  for (auto [lane, scalars] : llvm::enumerate(lanes))
    for (Val part : tuple)
      scalars.push_back(part.lane(lane));
  return lanes;
}

Vals device::joinLanes(ArrayRef<Vals> lanes) {
  SmallVector<Vals> parts(lanes.front().size());
  for (const Vals &scalars : lanes)
    for (auto [part, scalar] : llvm::zip_equal(parts, scalars))
      part.push_back(scalar);
  return llvm::map_to_vector<4>(parts, fromLanes);
}

Monoid Monoid::of(Emitter &e, const Combiner &combiner, int64_t width) {
  return {splatParts(combiner.identity(e), width),
          [combiner](ArrayRef<Val> earlier, ArrayRef<Val> later) {
            return combiner.combine(earlier, later);
          }};
}

Prefix Prefix::unpack(ArrayRef<Val> list) {
  size_t half = list.size() / 2;
  return {Vals(list.take_front(half)), Vals(list.take_back(half))};
}

/// A loop of a few steps, which is unrolled where its bounds are known.
static Vals shortLoop(Val begin, Val end, Vals carried,
                      function_ref<Vals(Val, const Vals &)> body) {
  Emitter &e = begin.getEmitter();
  if (!begin.getConstant() || !end.getConstant())
    return e.loop(begin, end, 1, carried, body);
  for (int64_t i = *begin.getConstant(); i < *end.getConstant(); ++i)
    carried = body(e.index(i), carried);
  return carried;
}

Team::Team(TeamShape shape)
    : e(shape.logColumns.getEmitter()), shape(shape),
      logLanes(min(shape.getLogSize(), kLogWarpSize)), lane(getLane(e)),
      rank(getThread(e) & ((1 << shape.getLogSize()) - 1)) {}

Val device::getUniformWarp(Emitter &e) {
  Val warp = (getThread(e) >> kLogWarpSize).to(e.getI32Type());
  return shuffle(warp, e.index(0)).front().to(e.getIndexType()) &
         (kMaxBlockSize / kWarpSize - 1);
}

Team Team::afresh() const {
  Team same = *this;
  same.lane =
      shuffle(lane.to(e.getI32Type()), lane).front().to(e.getIndexType()) &
      (kWarpSize - 1);
  Val thread = same.lane;
  if (!(shape.getLogSize() <= kLogWarpSize).is(true))
    thread = thread | (getUniformWarp(e) << kLogWarpSize);
  same.rank = thread & ((1 << shape.getLogSize()) - 1);
  return same;
}

int64_t Team::getMaxColumns() const {
  return shape.getNumColumns().getConstant().value_or(kWarpSize);
}

Vals Team::reduceInWarp(const Monoid &monoid, const Vals &value) const {
  auto exchange = [&](Val level, const Vals &own) {
    Val distance = 1 << level;
    Vals other = shuffle(own, lane ^ distance);
    Val isLater = (rank & distance) != 0;
    Vals earlier = selectParts(isLater, other, own);
    return monoid.combine(earlier, selectParts(isLater, own, other));
  };
  return shortLoop(shape.logColumns, logLanes, value, exchange);
}

Val Team::getMostInWarp(Val count) const {
  Val logSize = shape.getLogSize();
  auto larger = [](ArrayRef<Val> lhs, ArrayRef<Val> rhs) {
    return Vals{max(lhs.front(), rhs.front())};
  };
  return Team({logSize, kLogWarpSize - logSize, kWarpSize})
      .reduceInWarp({{count}, larger}, {count})
      .front();
}

SmallVector<Prefix> Team::scanInWarp(const Monoid &monoid,
                                     ArrayRef<Vals> values) const {
  Val lanes = 1 << logLanes, place = rank & (lanes - 1);
  auto fromBelow = [&](ArrayRef<Val> own, Val distance) {
    return shuffle(own, (lane - distance) & (kWarpSize - 1));
  };
  auto extend = [&](Val level, const Vals &list) {
    Val distance = 1 << level;
    SmallVector<Vals> sums = splitEvenly(list, values.size());
    for (Vals &sum : sums)
      sum = selectParts(place >= distance,
                        monoid.combine(fromBelow(sum, distance), sum), sum);
    return joinParts(sums);
  };
  Vals inclusive =
      shortLoop(shape.logColumns, logLanes, joinParts(values), extend);

  Val columns = shape.getNumColumns();
  SmallVector<Prefix> prefixes;
  for (const Vals &sum : splitEvenly(inclusive, values.size())) {
    if ((columns == lanes).is(true))
      prefixes.push_back({monoid.identity, sum});
    else
      prefixes.push_back({selectParts(place >= columns, fromBelow(sum, columns),
                                      monoid.identity),
                          shuffle(sum, lane | (lanes - columns))});
  }
  return prefixes;
}

Prefix Team::scanWarps(const Monoid &monoid, const Vals &total) const {
  auto throughSharedMemory = [&] {
    Shared totals(shape.blockSize / kWarpSize * getMaxColumns(), total);
    Val firstWarp = (getThread(e) - rank) >> kLogWarpSize;
    auto getSlot = [&](Val warp) {
      return ((firstWarp + warp) << shape.logColumns) + getColumn();
    };
    e.when(getMemberInWarp() == 0,
           [&] { totals.store(getSlot(getWarp()), total); });
    barrier(e);
    auto addWarp = [&](Val warp, const Vals &list) {
      Prefix sums = Prefix::unpack(list);
      return Prefix{selectParts(warp == getWarp(), sums.total, sums.before),
                    monoid.combine(sums.total, totals.load(getSlot(warp)))}
          .pack();
    };
    Prefix first = {monoid.identity, totals.load(getSlot(e.index(0)))};
    Vals both = shortLoop(e.index(1), 1 << (shape.getLogSize() - kLogWarpSize),
                          first.pack(), addWarp);
    barrier(e);
    return both;
  };
  return Prefix::unpack(
      e.choose(shape.getLogSize() > kLogWarpSize, throughSharedMemory,
               [&] { return Prefix{monoid.identity, total}.pack(); }));
}

Vals Team::reduce(const Monoid &monoid, const Vals &value) const {
  return scanWarps(monoid, reduceInWarp(monoid, value)).total;
}

Prefix Team::scan(const Monoid &monoid, const Vals &value) const {
  Prefix inWarp = scanInWarp(monoid, value).front();
  Prefix ofWarp = scanWarps(monoid, inWarp.total);
  return {monoid.combine(ofWarp.before, inWarp.before), ofWarp.total};
}

Vals Team::computeInFirstWarp(ArrayRef<Val> like,
                              function_ref<Vals()> compute) const {
  Shared results(getMaxColumns(), like);
  e.when(getWarp() == 0, [&] {
    Vals result = compute();
    e.when(getMember() == 0, [&] { results.store(getColumn(), result); });
  });
  barrier(e);
  return results.load(getColumn());
}

void device::forEachTeam(TeamShape shape, Val count,
                         function_ref<void(const Team &, Val, Val)> body,
                         int64_t minBlocks) {
  Emitter &e = count.getEmitter();
  Val logSize = shape.getLogSize();
  auto inBlock = [&](Val block) {
    if (logSize.is(shape.getLogBlockSize()))
      return body(Team(shape), block, e.boolean(true));
    Val task = (block * shape.blockSize + getThread(e)) >> logSize;
    body(Team(shape), min(task, count - 1), task < count);
  };
  forEachBlock(ceilDiv(count << logSize, shape.blockSize),
               LaunchOptions{shape.blockSize, minBlocks}, inBlock);
}
