//===- SoftmaxColumns.cpp - softmax with a line in each lane --------------===//

#include "Softmax.h"

using namespace mlir;
using namespace mlir::tk;

/// A panel is read twice in a row, and should stay in the second-level cache.
static constexpr int64_t kPanelElements = 32768;
static constexpr int64_t kPanelColumns = 512;
/// How many steps along the axis a vector of columns takes at a time.
static constexpr int64_t kReadRun = 8, kWriteRun = 4;

void tk::emitShortSoftmax(const SoftmaxMath &math, const Bundle &lines,
                          const Bundle &kept) {
  Val length = lines.length.getSize();
  Emitter &e = length.getEmitter();
  int64_t width = lines.lanes.getWidth();
  Val max = e.loop(0, length, 1, {math.getLowest().splat(width)},
                   [&](Val i, const Vals &max) -> Vals {
                     Val x = lines.read(i)[0];
                     if (&kept != &lines)
                       kept.write(x, i);
                     return {SoftmaxMath::raise(max[0], x)};
                   })[0];
  Val sum = e.loop(0, length, 1, {e.constant(max.getType(), 0)},
                   [&](Val i, const Vals &sum) -> Vals {
                     Val weight = SoftmaxMath::weigh(kept.read(i)[0], max);
                     if (!math.isLog())
                       kept.write(weight, i);
                     return {sum[0] + weight};
                   })[0];
  Normalizer line = math.getNormalizer(max, sum);
  e.loop(0, length, 1, [&](Val i) {
    lines.write(math.normalizeKept(kept.read(i)[0], line), i);
  });
}

static void emitShortColumns(const SoftmaxMath &math, const LineView &view,
                             int64_t width) {
  Val length = view.length.getSize();
  Emitter &e = length.getEmitter();
  Panels panels(view, width, length, e.index(kPanelColumns));
  panels.forEach(e.index(1), [&](const Panel &panel) {
    Access scratch(Buffer::onStack(e, math.getType(), kMaxShortSoftmax * width),
                   {length, e.index(width)});
    Bundle kept = {Reader(scratch), Writer(scratch), Axis(length, 0),
                   Axis(e.index(width), 1), width};
    panel.forEachColumn([&](Val column, Lanes lanes) {
      emitShortSoftmax(math, Bundle::of(panel.view, column, lanes), kept);
    });
  });
}

static void measurePanel(const SoftmaxMath &math, const Panel &panel,
                         const BlockTable &table, Val firstSlot) {
  Emitter &e = firstSlot.getEmitter();
  int64_t width = panel.width;
  e.loop(panel.firstColumn, panel.endColumn, width, [&](Val column) {
    table.maxima.set(firstSlot + column, math.getLowest(), width);
    table.sums.set(firstSlot + column, 0, width);
  });
  panel.forEachRun(kReadRun, [&](const Bundle &lines, Val column, Val begin,
                                 Val end) {
    Val slot = firstSlot + column;
    Vals max = e.loop(begin, end, 1, {table.maxima.get(slot, width)},
                      [&](Val i, const Vals &max) -> Vals {
                        return {SoftmaxMath::raise(max[0], lines.read(i)[0])};
                      });
    table.maxima.set(slot, max[0], width);
  });
  panel.forEachRun(kReadRun, [&](const Bundle &lines, Val column, Val begin,
                                 Val end) {
    Val slot = firstSlot + column, max = table.maxima.get(slot, width);
    Vals run =
        e.loop(begin, end, 1, {e.constant(max.getType(), 0)},
               [&](Val i, const Vals &sum) -> Vals {
                 return {sum[0] + SoftmaxMath::weigh(lines.read(i)[0], max)};
               });
    table.sums.set(
        slot, table.sums.get(slot, width) + run[0].to(e.getF64Type()), width);
  });
}

static void emitLongColumns(const SoftmaxMath &math, const LineView &view,
                            int64_t width) {
  Val inner = view.inner.getSize();
  Emitter &e = inner.getEmitter();
  Panels panels(view, width, kPanelElements / min(inner, kPanelColumns),
                e.index(kPanelColumns));
  Val numBlocks = panels.getNumBlocks();
  BlockTable table(math, panels.getNumSlots(numBlocks), width);

  panels.forEach(numBlocks, [&](const Panel &panel) {
    measurePanel(math, panel, table,
                 panels.getSlot(panel.outer, panel.block, e.index(0)));
  });
  Val stride = panels.getSlotStride();
  parallelRanges(
      e, stride, 8 * numBlocks,
      [&](Val from, Val to) {
        e.loop(from, to, width,
               [&](Val slot) { table.merge(slot, stride, numBlocks); });
      },
      width);
  panels.forEach(numBlocks, [&](const Panel &panel) {
    panel.forEachRun(
        kWriteRun, [&](const Bundle &lines, Val column, Val begin, Val end) {
          Normalizer line =
              table.getNormalizer(panels.getSlot(panel.outer, 0, column));
          e.loop(begin, end, 1, [&](Val i) {
            lines.write(math.normalize(lines.read(i)[0], line), i);
          });
        });
  });
  table.free();
}

void tk::emitSoftmaxColumns(const SoftmaxMath &math, const LineView &view,
                            int64_t width) {
  Val length = view.length.getSize();
  length.getEmitter().when(
      length <= kMaxShortSoftmax, [&] { emitShortColumns(math, view, width); },
      [&] { emitLongColumns(math, view, width); });
}
