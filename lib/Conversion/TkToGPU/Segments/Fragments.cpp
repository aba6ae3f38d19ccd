//===- Fragments.cpp - Long segments, cut up for several teams ------------===//

#include "Fragments.h"

#include "Kernel/GPU/Device.h"
#include "Target/GpuModel.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

static Val countWindows(const Places &places, Val logWindow) {
  Val count = places.countEntries() >> logWindow;
  return select((count > 1) & (places.countSegments() > 0) & places.isGrouped(),
                count, 0);
}

// A fragment has the last place of the window that it starts in.
Fragments::Fragments(const Places &places, Val logWindow)
    : e(logWindow.getEmitter()), places(places), logWindow(logWindow),
      numWindows(countWindows(places, logWindow)),
      segments(Buffer::onHeap(e.getIndexType(), numWindows)) {
  forEachThread(numWindows, [&](Val window) {
    Val segment = places.findSegment(((window + 1) << logWindow) - 1);
    auto [begin, end] = places.getRange(segment);
    Cut all = cut(begin, end);
    Val starts = (all.count > 1) & unsignedLess(window - all.first, all.count);
    segments.set(window, select(starts & places.areInOrder(), segment, -1));
  });
}

Fragments::Cut Fragments::cut(Val begin, Val end) const {
  return {begin >> logWindow, (end - begin) >> logWindow};
}

Span Fragments::getSpan(Val number, Val isActive) const {
  Val isFragment = (numWindows > 0) & (number < numWindows);
  Val listed = e.choose(
      isFragment, [&] { return segments.load(number); },
      [&] { return Vals{number - numWindows}; })[0];
  Val segment = max(listed, 0);
  auto [begin, end] = places.getRange(segment);
  Cut all = cut(begin, end);
  Val isLong = (numWindows > 0) & (all.count > 1) & places.areInOrder();
  Val exists = isActive & select(isFragment, listed >= 0, !isLong);

  Val before = select(isFragment, number - all.first, 0);
  begin = begin + (before << logWindow);
  Val count = select(isFragment & (before + 1 < all.count), 1 << logWindow,
                     end - begin);
  Type counter = places.mayOverlap() ? Type(e.getIndexType()) : e.getI32Type();
  return {exists,     segment, begin,    select(exists, count, 0).to(counter),
          isFragment, number,  all.first};
}

void Fragments::forEachLevel(function_ref<void(Val)> launch) const {
  e.loop(0, log2Ceil(numWindows), llvm::Log2_64(e.getGpu().mergedFragments),
         launch);
}

Merge Fragments::getMerge(Val fragment, Val logStride, Val isActive) const {
  int64_t most = e.getGpu().mergedFragments;
  Val listed = segments.get(fragment), segment = max(listed, 0);
  auto [begin, end] = places.getRange(segment);
  Cut all = cut(begin, end);
  Val before = fragment - all.first;
  Val stride = 1 << logStride, reach = stride * most;
  Val leads = isActive & (listed >= 0) & (all.count > stride) &
              ((before & (reach - 1)) == 0);
  Val count = min(((all.count - before - 1) >> logStride) + 1, most);
  return {segment, fragment, select(leads, count, 0), stride,
          all.count <= reach};
}
