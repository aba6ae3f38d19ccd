//===- SegmentSort.cpp - Entries, sorted by their segment -----------------===//
//
// A counting sort. Each thread counts the segments of its share of the entries,
// the counts become each thread's place in each segment, and the threads move
// their entries there. It is stable, so the shares do not show in the result.
//
// Entries that are in order already stay where they are.
//
//===----------------------------------------------------------------------===//

#include "SegmentSort.h"

using namespace mlir;
using namespace mlir::tk;

namespace {
/// How far a test of order has come, and whether all was in order up to there.
struct Progress {
  Val reached, isInOrder;
  auto tie() { return std::tie(reached, isInOrder); }
};
} // namespace

SegmentSort::SegmentSort(Val numSegments, Val numEntries, Ids getId,
                         Val isWorthTesting)
    : e(numSegments.getEmitter()), numSegments(numSegments),
      numEntries(numEntries), getId(std::move(getId)),
      offsets(Buffer::onHeap(e.getIndexType(), numSegments + 1)),
      isSorted(findOffsetsIfSorted(isWorthTesting & (numEntries != 0))) {}

void SegmentSort::beginSegments(Term previous, Val segment, Term entry) const {
  e.loop(e.index(previous) + 1, segment + 1, 1,
         [&](Val i) { offsets.set(i, entry); });
}

/// Returns whether [begin, end) goes on in order, up to `lastSegment`, from the
/// entry before. As far as it does, it sets the offsets of the segments that
/// begin.
Val SegmentSort::followEntries(const Picker &picker, Val begin, Val end,
                               Val lastSegment) const {
  Val whole = roundDown(end - begin, Picker::kLanes);
  Val numStarts = picker.pick(whole, [&](Val i) {
    Val previous = getId(begin + i - 1, Picker::kLanes);
    return previous != getId(begin + i, Picker::kLanes);
  });
  // The last few entries count as starts too.
  auto follow = [&](Val n, const Progress &segments) {
    Val entry =
        begin + e.choose(
                    likely(n < numStarts),
                    [&]() -> Vals { return {picker.get(n)}; },
                    [&]() -> Vals { return {whole + n - numStarts}; })[0];
    Val segment = getId(entry, 1),
        next = clamp(segment, segments.reached, lastSegment);
    beginSegments(segments.reached, next, entry);
    return Progress{next, segments.isInOrder & (next == segment)};
  };
  Val count = numStarts + (end - begin - whole);
  Progress first = {getId(begin - 1, 1), e.boolean(true)};
  return iterate(e, 0, count, 1, first, follow).isInOrder;
}

/// Whether the shares end in rising segments that exist. No two of them then
/// set the same offset.
Val SegmentSort::areSharesInOrder(Val numShares) const {
  auto follow = [&](Val share, const Progress &segments) {
    Val segment =
        getId(getEvenShare(numEntries, share, numShares).second - 1, 1);
    return Progress{segment, segments.isInOrder &
                                 (segments.reached <= segment) &
                                 (segment < numSegments)};
  };
  Val first = getId(0, 1);
  return iterate(e, 0, numShares, 1, Progress{first, first >= 0}, follow)
      .isInOrder;
}

Val SegmentSort::findOffsetsIfSorted(Val isWorthTesting) const {
  if (isWorthTesting.is(false))
    return e.boolean(false);
  FirstFailure disorder(e);
  Val numShares = countThreadsFor(numEntries);
  Val mayBeSorted = e.choose(
      isWorthTesting, [&]() -> Vals { return {areSharesInOrder(numShares)}; },
      [&]() -> Vals { return {e.boolean(false)}; })[0];
  e.parallel(select(mayBeSorted, numShares, 0), [&](Val share) {
    Val first, last;
    std::tie(first, last) = getEvenShare(numEntries, share, numShares);
    Val lastSegment = getId(last - 1, 1);
    int64_t batch = e.getCpu().sortBatchEntries;
    Picker picker(e, batch);
    auto goesOn = [&](const Progress &entries) {
      return (entries.reached < last) & entries.isInOrder;
    };
    auto followBatch = [&](const Progress &entries) {
      Val end = min(entries.reached + batch, last);
      return Progress{end,
                      followEntries(picker, entries.reached, end, lastSegment)};
    };
    Progress entries = iterateWhile(e, Progress{max(first, 1), e.boolean(true)},
                                    goesOn, followBatch);
    e.when(!entries.isInOrder, [&] { disorder.record(entries.reached); });
  });
  Val isSorted = mayBeSorted & !disorder.hasHappened();
  e.when(isSorted, [&] {
    beginSegments(-1, getId(0, 1), 0);
    beginSegments(getId(numEntries - 1, 1), numSegments, numEntries);
  });
  return isSorted;
}

Val SegmentSort::guessSegment(Val entry) const {
  Val segment = getId(min(entry, numEntries - 1), 1);
  return select(unsignedLess(segment, numSegments), segment, 0);
}

/// `places` is [share, segment]. This also sets the offsets.
void SegmentSort::turnCountsIntoPlaces(const Buffer &places,
                                       Val numShares) const {
  Val total =
      iterate(e, 0, numSegments, 1, e.index(0), [&](Val segment, Val begin) {
        offsets.set(segment, begin);
        return iterate(e, 0, numShares, 1, begin, [&](Val share, Val place) {
          Val count = places.get(share * numSegments + segment);
          places.set(share * numSegments + segment, place);
          return place + count;
        });
      });
  offsets.set(numSegments, total);
}

SegmentList SegmentSort::sort(function_ref<void(Val, Val, Visitor)> visitShare,
                              ArrayRef<Buffer> lists) const {
  e.when(!isSorted, [&] {
    constexpr int64_t kEntryWork = 4;
    // Each share has a counter for every segment, so it needs as many entries.
    Val numShares = min(countThreadsFor(kEntryWork * numEntries),
                        max(numEntries / max(numSegments, 1), 1));
    Buffer places = Buffer::onHeap(e.getIndexType(), numShares * numSegments);
    auto advance = [&](Val share, Val segment) {
      Val place = places.get(share * numSegments + segment);
      places.set(share * numSegments + segment, place + 1);
      return place;
    };

    e.parallel(numShares, [&](Val share) {
      e.loop(0, numSegments, 1, [&](Val segment) {
        places.set(share * numSegments + segment, 0);
      });
      visitShare(share, numShares,
                 [&](Val, Val segment, function_ref<void(Val)>) {
                   advance(share, segment);
                 });
    });
    turnCountsIntoPlaces(places, numShares);
    e.parallel(numShares, [&](Val share) {
      visitShare(share, numShares,
                 [&](Val entry, Val segment, function_ref<void(Val)> move) {
                   Val ahead =
                       guessSegment(entry + e.getCpu().sortPrefetchEntries);
                   Val next = places.get(share * numSegments + ahead);
                   for (const Buffer &list : lists)
                     list.prefetch(next, /*forWriting=*/true);
                   move(advance(share, segment));
                 });
    });
    places.free();
  });
  return {numSegments, offsets.get(numSegments),
          [offsets = offsets](Val segment) {
            Val begin = offsets.get(segment);
            return std::pair(begin, offsets.get(segment + 1));
          },
          /*areInOrder=*/e.boolean(true)};
}
