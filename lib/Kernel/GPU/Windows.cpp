//===- Windows.cpp - Equal cuts through a list of entries -----------------===//

#include "Windows.h"

#include "Device.h"
#include "Target/GpuModel.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

/// A team takes under two windows of entries, and counts them in i32.
static constexpr int64_t kLogLargestWindow = 29;

Val device::chooseLogWindow(Val numEntries, Val numColumns) {
  const GpuModel &gpu = numEntries.getEmitter().getGpu();
  return clamp(max(log2Ceil(numEntries) / 2 - 3, log2Ceil(numColumns) - 2),
               llvm::Log2_64(gpu.smallestWindow), kLogLargestWindow);
}

Windows::Windows(const Segments &segments, ElementType element)
    : logSize(chooseLogWindow(segments.numEntries, segments.numColumns)),
      count(segments.numEntries >> logSize),
      totals(
          Buffer::onHeap(element.getWideType(), count * segments.numColumns)) {
  Emitter &e = count.getEmitter();
  if (segments.shareSegment && !segments.searches && !segments.entryRule)
    return;
  if (segments.entryRule)
    faults = Buffer::onHeap(e.getI32Type(), count);
  marks = Buffer::onHeap(e.getI32Type(), count);
  forEachThread(count, [&](Val window) {
    Val mark = segments.shareSegment ? isInOneSegment(segments, window)
                                     : e.boolean(false);
    marks->set(window, mark.to(e.getI32Type()));
    if (faults)
      faults->set(window, 0);
  });
  e.when((count > 0) & !segments.shareSegment, [&] {
    forEachThread(segments.count, [&](Val segment) {
      auto [begin, end] = segments.getRange(segment);
      WholeWindows whole(begin, end, logSize);
      e.loop(0, whole.count, 1, [&](Val i) { marks->set(whole.first + i, 1); });
    });
  });
}

void Windows::free() const {
  for (const std::optional<Buffer> &buffer : {faults, marks})
    if (buffer)
      buffer->free();
  totals.free();
}
