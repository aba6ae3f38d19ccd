//===- StagedRows.cpp - Whole rows on their way past the caches -----------===//

#include "StagedRows.h"

#include "Panels.h"

using namespace mlir;
using namespace mlir::tk;

static Val needsStaging(const ProductView &view, int64_t width) {
  const Access &result = view.writer.getDestination();
  const Buffer &buffer = result.getBuffer();
  int64_t bytes = result.getElement().getBytes();
  Val size = view.columns.getSize();
  Val startOnLines =
      (result.getStride(view.rows) * bytes % kCacheLineBytes == 0) &
      buffer.isAligned(result.getOffset(), kCacheLineBytes);
  return wantsStreaming(view, width) &
         (size >= getCpu(size).minStreamingRowBytes / bytes) & !startOnLines &
         buffer.isAligned(result.getOffset(), bytes);
}

static Access makeRows(const ProductView &view, Val numRows, int64_t width) {
  Vals shape = {numRows, roundUp(view.columns.getSize(), width)};
  return {Buffer::onHeap(view.writer.getDestination().getElement().getType(),
                         numRows.getEmitter().product(shape)),
          shape};
}

StagedRows::StagedRows(const Machine &machine, const ProductView &view,
                       Val takesWholeRows, Term numRows)
    : view(view), width(machine.getWidth(view.dense.getElement())),
      isUsed(takesWholeRows & needsStaging(view, width)),
      rows(makeRows(view, select(isUsed, numRows, 0), width)) {}

void StagedRows::flush(Term slot, const Writer &row) const {
  Emitter &e = isUsed.getEmitter();
  Access from = rows.at(view.rows, slot);
  auto copy = [&](const Access &to, Val column, Lanes lanes) {
    to.store(from.load(view.columns, column, lanes), view.columns, column,
             lanes);
  };
  const Access &start = row.getDestination();
  int64_t bytes = start.getElement().getBytes();
  int64_t line = std::max(kCacheLineBytes / bytes, width);
  Val size = view.columns.getSize();
  Val first = min(
      start.getBuffer().countBeforeAligned(start.getOffset(), kCacheLineBytes),
      size);
  Val last = first + roundDown(size - first, line);
  Access streaming = start.streaming(std::min(width * bytes, kCacheLineBytes));
  e.loop(first, last, width, [&](Val i) { copy(streaming, i, width); });
  // The lines at both ends are shared with other rows. Even under a mask, a
  // vector that reached into a streamed line would fetch it.
  e.loop(0, first + size - last, 1, [&](Val i) {
    copy(start, select(i < first, i, i - first + last), Lanes());
  });
}

void StagedRows::prefetch(const Writer &row) const {
  row.prefetch();
  row.at(view.columns, view.columns.getSize() - 1).prefetch();
}
