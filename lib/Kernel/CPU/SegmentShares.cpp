//===- SegmentShares.cpp - Segments, shared out by their entries ----------===//

#include "SegmentShares.h"

using namespace mlir;
using namespace mlir::tk;

/// The search for long segments passes over this many at once.
static constexpr int64_t kSegmentsPerProbe = 64;

FirstFailure tk::findDecrease(const Machine &machine, Val numSegments,
                              function_ref<Val(Val, Lanes)> getOffset) {
  return testAll(numSegments.getEmitter().index(1), numSegments + 1,
                 machine.getVectorBytes() / 4, [&](Val position, Lanes lanes) {
                   Val previous = getOffset(position - 1, lanes);
                   return previous <= getOffset(position, lanes);
                 });
}

SegmentShares::SegmentShares(const SegmentList &list, Val size, Val maxEntries)
    : e(size.getEmitter()), list(list),
      fragmentSize((maxEntries <= size).is(true)
                       ? maxEntries + 1
                       : select(list.areInOrder, size, maxEntries + 1)),
      capacity(maxEntries / fragmentSize * 2),
      owners(Buffer::onHeap(e.getIndexType(), capacity)),
      begins(Buffer::onHeap(e.getIndexType(), capacity)),
      numFragments(listFragments()) {}

void SegmentShares::free() const {
  owners.free();
  begins.free();
}

Val SegmentShares::isLong(Val begin, Val end) const {
  return capacity.is(0) ? e.boolean(false) : end - begin > fragmentSize;
}

Val SegmentShares::listFragments() const {
  auto cut = [&](Val segment, Val count) {
    auto [begin, end] = list.getRange(segment);
    return iterate(e, begin, select(isLong(begin, end), end, begin),
                   fragmentSize, count, [&](Val entry, Val fragment) {
                     owners.set(fragment, segment);
                     begins.set(fragment, entry);
                     return fragment + 1;
                   });
  };
  auto probe = [&](Val from, Val to, const Vals &count) {
    Val begin = list.getRange(from).first, end = list.getRange(to - 1).second;
    return e.choose(
        isLong(begin, end),
        [&] { return Vals{iterate(e, from, to, 1, count[0], cut)}; },
        [&] { return count; });
  };
  return forEachRange(e, 0, select(capacity == 0, 0, list.count),
                      kSegmentsPerProbe, {e.index(0)}, probe)[0];
}

Val SegmentShares::getCost() const {
  return list.numEntries + list.count * e.getCpu().segmentCost;
}

/// The first of `count` items that `getCost` puts at `cost` or beyond. That
/// grows with `cost` even if the items are out of order, so shares never
/// overlap.
static Val bisect(Val count, Val cost, function_ref<Val(Val)> getCost) {
  Emitter &e = count.getEmitter();
  if (count.is(0))
    return count;
  struct Range {
    Val low, high;
    auto tie() { return std::tie(low, high); }
  };
  auto isOpen = [](const Range &range) { return range.low < range.high; };
  auto halve = [&](const Range &range) {
    Val middle = (range.low + range.high) / 2;
    Val isEarly = getCost(middle) < cost;
    return Range{select(isEarly, middle + 1, range.low),
                 select(isEarly, range.high, middle)};
  };
  return iterateWhile(e, Range{e.index(0), count}, isOpen, halve).low;
}

std::pair<Val, Val> tk::getShareByCost(Val count, Val totalCost, Val share,
                                       Val numShares,
                                       function_ref<Val(Val)> getCost) {
  Val size = ceilDiv(totalCost, numShares);
  auto findStart = [&](Val n) {
    return count.getEmitter().choose(
        (n == 0) | (n == numShares),
        [&] { return Vals{select(n == 0, 0, count)}; },
        [&] { return Vals{bisect(count, n * size, getCost)}; })[0];
  };
  Val begin = findStart(share);
  return {begin, findStart(share + 1)};
}

SegmentShares::Share SegmentShares::getShare(Val share, Val numShares) const {
  int64_t segmentCost = e.getCpu().segmentCost;
  auto findSegment = [&](Val cost) {
    return bisect(list.count, cost, [&](Val segment) {
      return list.getRange(segment).first + segment * segmentCost;
    });
  };
  auto findFragment = [&](Val cost) {
    return bisect(numFragments, cost, [&](Val fragment) {
      Val begin = begins.get(fragment);
      return begin + owners.get(fragment) * segmentCost;
    });
  };
  Val size = ceilDiv(getCost(), numShares);
  Val from = share * size, to = from + size;
  return {findSegment(from), findSegment(to), findFragment(from),
          findFragment(to)};
}

std::pair<Val, Val> SegmentShares::getRangeOf(Val fragment) const {
  Val begin = begins.get(fragment);
  Val end = list.getRange(owners.get(fragment)).second;
  return {begin, min(begin + fragmentSize, end)};
}

// One loop takes the segments and then the fragments, so `body` is built once.
void SegmentShares::forEachSpan(const Share &share,
                                function_ref<void(const Span &)> body) const {
  Val last = share.endSegment + (share.endFragment - share.firstFragment);
  e.loop(share.firstSegment, last, 1, [&](Val i) {
    Val isFragment =
        numFragments.is(0) ? e.boolean(false) : i >= share.endSegment;
    Vals found = e.choose(
        !likely(!isFragment),
        [&]() -> Vals {
          Val fragment = share.firstFragment + (i - share.endSegment);
          auto [begin, end] = getRangeOf(fragment);
          return {begin, end, fragment};
        },
        [&]() -> Vals {
          auto [begin, end] = list.getRange(i);
          return {begin, end, i};
        });
    Span span = {/*begin=*/found[0], /*end=*/found[1], isFragment,
                 /*number=*/found[2]};
    e.when(likely(!isLong(span.begin, span.end)), [&] { body(span); });
  });
}

void SegmentShares::forEachLongSegment(
    function_ref<void(Val, Val, Val)> body) const {
  if (numFragments.is(0))
    return;
  iterateWhile(
      e, e.index(0), [&](Val first) { return first < numFragments; },
      [&](Val first) {
        Val segment = owners.get(first);
        auto [begin, end] = list.getRange(segment);
        Val last = first + ceilDiv(end - begin, fragmentSize);
        body(segment, first, last);
        return last;
      });
}
