//===- Softmax.cpp - What the CPU schedules of softmax share --------------===//

#include "Softmax.h"

#include "Conversion/TkToVector/Schedules.h"
#include "Emit/Math.h"

using namespace mlir;
using namespace mlir::tk;

SoftmaxMath::SoftmaxMath(Emitter &e, const Machine &machine, SoftmaxKernelOp op,
                         Type type)
    : machine(machine), type(type),
      lowest(e.constant(type, type.isF64()
                                  ? std::numeric_limits<double>::lowest()
                                  : std::numeric_limits<float>::lowest())),
      log(op.getLog()), zeroIfMasked(op.getZeroIfMasked()) {}

Val SoftmaxMath::getFactor(Val sum) const {
  sum = sum.to(type);
  if (zeroIfMasked)
    sum = select(sum == 0, 1, sum);
  return log ? tk::log(sum) : 1 / sum;
}

Val SoftmaxMath::normalize(Val x, const Normalizer &line) const {
  return normalizeKept(log ? x : weigh(x, line.max), line);
}

Val SoftmaxMath::normalizeKept(Val kept, const Normalizer &line) const {
  return log ? (kept - line.max) - line.factor : kept * line.factor;
}

BlockTable::BlockTable(const SoftmaxMath &math, Val numSlots, int64_t width)
    : maxima(Buffer::onHeap(math.getType(), numSlots)),
      sums(Buffer::onHeap(numSlots.getEmitter().getF64Type(), numSlots)),
      lineMaxima(Buffer::onHeap(math.getType(), numSlots)), math(math),
      width(width) {}

void BlockTable::free() const {
  maxima.free();
  sums.free();
  lineMaxima.free();
}

void BlockTable::merge(Val first, Val stride, Val count) const {
  Emitter &e = first.getEmitter();
  Type f64 = e.getF64Type();
  Val max = iterate(e, 1, count, 1, maxima.get(first, width),
                    [&](Val block, Val max) {
                      return SoftmaxMath::raise(
                          max, maxima.get(first + block * stride, width));
                    });
  // Kahan's sum, for f64 to keep its bound over any number of blocks.
  struct Sum {
    Val value, error;
    auto tie() { return std::tie(value, error); }
  };
  auto addBlock = [&](Val block, const Sum &sum) {
    Val slot = first + block * stride;
    Val scale = math.weigh(maxima.get(slot, width).to(f64), max.to(f64));
    Val term = sums.get(slot, width) * scale - sum.error;
    Val total = sum.value + term;
    return Sum{total, (total - sum.value) - term};
  };
  Val zero = e.constant(getLaneType(f64, width), 0);
  Val sum = iterate(e, 0, count, 1, Sum{zero, zero}, addBlock).value;
  lineMaxima.set(first, max, width);
  sums.set(first, math.getFactor(sum), width);
}

Normalizer BlockTable::getNormalizer(Val first) const {
  return {lineMaxima.get(first, width),
          sums.get(first, width).to(math.getType())};
}

namespace {
struct Softmax : LineShape {
  Val areShort() const { return length <= e.getCpu().softmaxShortLine; }
  Val suitsTransposed() const {
    return areNarrow() & (length <= e.getCpu().softmaxTransposedLine);
  }

  void emitTransposed() const {
    forEachTransposed(view, *plane, width, [&](const LineVector &lines) {
      emitShortSoftmax(math, lines);
    });
  }
  void emitRows(const LineView &rows) const {
    emitSoftmaxRows(
        math,
        Rows(machine, rows, e.getCpu().rowUnroll).withLikelyInners({2, 3, 4}));
  }

  SoftmaxMath math;
};
} // namespace

static const Schedules<const Softmax> kSchedules(
    Hardware::Cpu, "softmax",
    {
        {"transposed",
         {LineShape::kCanTranspose, &Softmax::canTranspose},
         {"lines have at most softmax-transposed-line elements, and a row has "
          "fewer lines than a vector has lanes",
          &Softmax::suitsTransposed},
         &Softmax::emitTransposed},
        {"rows",
         {LineShape::kAreRows, &Softmax::areRows},
         {},
         [](const Softmax &op) { op.emitRows(op.view.asRows()); }},
        {"interleaved",
         {"a row has several lines but fewer than a vector has lanes, and no "
          "stride or broadcast breaks it up",
          [](const Softmax &op) { return op.canInterleave(op.width - 1); }},
         {},
         [](const Softmax &op) { op.emitRows(op.view); }},
        {"short-columns",
         {"lines have at most 32 elements",
          [](const Softmax &op) { return op.length <= kMaxChunkSteps; }},
         {"lines have at most softmax-short-line elements", &Softmax::areShort},
         [](const Softmax &op) {
           emitShortSoftmaxColumns(op.math, op.view, op.getColumnWidth());
         }},
        {"columns",
         {},
         {},
         [](const Softmax &op) {
           emitSoftmaxColumns(op.math, op.view, op.getColumnWidth());
         }},
    });

template <>
void tk::emitSchedule(Emitter &e, const Machine &machine, SoftmaxKernelOp op) {
  LineView view = LineView::get(e, op, op.getAxis());
  SoftmaxMath math(e, machine, op, view.reader.getElement().getComputeType());
  Softmax softmax{{e, machine, view}, math};
  e.when(view.getNumElements() != 0, [&] { kSchedules.emit(e, softmax); });
}
