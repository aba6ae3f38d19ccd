//===- Columns.cpp - Lanes across the lines of softmax and scan -----------===//

#include "Columns.h"

using namespace mlir;
using namespace mlir::tk;

Bundle Bundle::of(const LineView &view, Val column, Lanes lanes) {
  return {view.reader.at(view.inner, column),
          view.writer.at(view.inner, column),
          view.length,
          view.inner,
          lanes,
          view.initial ? view.initial->read(view.inner, column, lanes)
                       : Vals()};
}

Vals Bundle::read(Val position) const {
  return reader.at(length, position).read(across, 0, lanes);
}

void Bundle::write(ArrayRef<Val> parts, Val position) const {
  writer.at(length, position).write(parts, across, 0, lanes);
}

void Panel::forEachColumn(function_ref<void(Val, Lanes)> body) const {
  Emitter &e = outer.getEmitter();
  // Only the last panel has a partial vector, so its size may well be static.
  Val rest = view.inner.getSize() % width, tail = view.inner.getSize() - rest;
  e.loop(firstColumn, min(endColumn, tail), width,
         [&](Val column) { body(column, width); });
  e.when((rest != 0) & (endColumn > tail),
         [&] { body(tail, Lanes(width, rest)); });
}

void Panel::forEachRun(
    Term run, function_ref<void(const Bundle &, Val, Val, Val)> body) const {
  forEachRange(outer.getEmitter(), begin, end, run, [&](Val from, Val to) {
    forEachColumn([&](Val column, Lanes lanes) {
      body(Bundle::of(view, column, lanes), column, from, to);
    });
  });
}

Panels::Panels(const LineView &view, int64_t width, Val blockLength,
               Val columns)
    : view(view), width(width), blockLength(blockLength), columns(columns),
      numBlocks(ceilDiv(view.length.getSize(), blockLength)),
      paddedInner(roundUp(view.inner.getSize(), width)) {}

void Panels::forEach(Val blocks, function_ref<void(const Panel &)> body) const {
  Emitter &e = blocks.getEmitter();
  Val length = view.length.getSize(), inner = view.inner.getSize();
  Vals grid = {view.outer.getSize(), blocks, ceilDiv(inner, columns)};
  Val work = min(length, blockLength) * min(paddedInner, columns);
  parallelRanges(e, e.product(grid), work, [&](Val first, Val last) {
    e.loop(first, last, 1, [&](Val panel) {
      Vals at = e.delinearize(panel, grid);
      Val begin = at[1] * blockLength, column = at[2] * columns;
      body({view.at(view.outer, at[0]), width, at[0], at[1], begin,
            min(begin + blockLength, length), column,
            min(column + columns, inner)});
    });
  });
}

Val Panels::getNumSlots(Val blocks) const { return blocks * getSlotStride(); }

Val Panels::getSlot(Val outer, Term block, Val column) const {
  return block * getSlotStride() + outer * paddedInner + column;
}
