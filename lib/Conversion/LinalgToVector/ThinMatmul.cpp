//===- ThinMatmul.cpp - Products with few rows or few columns -------------===//
//
// The wide factor is used too few times to pay for packing, so it is read once,
// where it lies. The thin one is copied, with its terms side by side.
//
//   dots:    the wide factor runs along the terms. Lanes hold terms, and a tile
//            of outputs is folded at the end.
//   streams: it runs along the outputs. Lanes hold outputs, whose sums stay in
//            the first-level cache while a few rows of terms go by.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"
#include "Tiling.h"

using namespace mlir;
using namespace mlir::tk;

/// A tile of this many lines of the thin factor, by this many vectors of the
/// wide one, has enough sums to hide the latency of a multiply-add.
static constexpr int64_t kThinTile = 2, kWideTile = 4;

namespace {
/// A factor, and the axis of the outputs along which it varies.
struct Factor {
  Reader reader;
  Axis lines;
};

class ThinMatmul {
public:
  ThinMatmul(Nest &nest, const Machine &machine, const Contraction &contraction,
             Factor thin, Factor wide);

  void emitDots() const;
  void emitStreams() const;

private:
  /// The thin factor becomes [batch, lines, paddedDepth], with zeros at the
  /// end of each line.
  Buffer copyThin() const;
  /// The last line stands in for missing ones.
  Val findThin(Val matrix, Val line) const {
    return (matrix * numThin + min(line, numThin - 1)) * paddedDepth;
  }
  int64_t getStripSize() const { return e.getCpu().matmulStripVectors * width; }
  /// Shares out the wide factor's lines, `size` at a time.
  void forEachBlock(int64_t size,
                    function_ref<void(Val matrix, Val first)> body) const;
  void addDots(const Buffer &copy, Val matrix, Val firstThin,
               Val firstWide) const;
  void addStrip(const Buffer &copy, Val matrix, Val first) const;

  Emitter &e;
  Access c;
  Axis batch, k;
  Factor thin, wide;
  int64_t width;
  Val numThin, numWide, paddedDepth, zero;
};
} // namespace

ThinMatmul::ThinMatmul(Nest &nest, const Machine &machine,
                       const Contraction &contraction, Factor thinFactor,
                       Factor wideFactor)
    : e(nest.getEmitter()), c(nest.getOutputs().front()),
      batch(contraction.batch), k(contraction.depth),
      thin(std::move(thinFactor)), wide(std::move(wideFactor)),
      width(machine.getWidth(c.getElement())), numThin(thin.lines.getSize()),
      numWide(wide.lines.getSize()), paddedDepth(roundUp(k.getSize(), width)),
      zero(e.constant(getLaneType(c.getElement().getComputeType(), width), 0)) {
}

Buffer ThinMatmul::copyThin() const {
  Val numLines = batch.getSize() * numThin;
  Buffer copy = Buffer::onHeap(zero.getElementType(), numLines * paddedDepth);
  parallelRanges(e, numLines, paddedDepth, [&](Val first, Val last) {
    e.loop(first, last, 1, [&](Val line) {
      Reader from =
          thin.reader.at(batch, line / numThin).at(thin.lines, line % numThin);
      forEachVector(e, 0, k.getSize(), width, [&](Val step, Lanes lanes) {
        copy.set(line * paddedDepth + step,
                 lanes.fill(from.read(k, step, lanes).front(), 0), width);
      });
    });
  });
  return copy;
}

void ThinMatmul::forEachBlock(int64_t size,
                              function_ref<void(Val, Val)> body) const {
  Val numBlocks = ceilDiv(numWide, size);
  Val work = size * k.getSize() * ceilDiv(numThin, kWideTile);
  parallelRanges(e, batch.getSize() * numBlocks, work, [&](Val from, Val to) {
    forEachStretch(
        from, to, numBlocks, {}, [&](const Stretch &blocks, const Vals &) {
          e.loop(blocks.begin, blocks.end, 1,
                 [&](Val block) { body(blocks.outer, block * size); });
          return Vals();
        });
  });
}

void ThinMatmul::addDots(const Buffer &copy, Val matrix, Val firstThin,
                         Val firstWide) const {
  SmallVector<Reader, kWideTile> lines;
  for (int64_t i : llvm::seq(kWideTile))
    lines.push_back(wide.reader.at(batch, matrix)
                        .at(wide.lines, min(firstWide + i, numWide - 1)));
  auto absorb = [&](Val step, Lanes lanes, const Vals &sums) {
    Vals factors, next;
    for (int64_t i : llvm::seq(kThinTile))
      factors.push_back(
          copy.get(findThin(matrix, firstThin + i) + step, width));
    for (const Reader &line : lines) {
      line.at(wide.lines, kWideTile).at(k, step).prefetch();
      Val terms = lanes.fill(line.read(k, step, lanes).front(), 0);
      for (Val factor : factors)
        next.push_back(fma(terms, factor, sums[next.size()]));
    }
    return next;
  };
  Vals sums = forEachVector(e, 0, k.getSize(), width,
                            Vals(kWideTile * kThinTile, zero), absorb);
  for (int64_t i : llvm::seq(kWideTile * kThinTile)) {
    Val inWide = firstWide + i / kThinTile, inThin = firstThin + i % kThinTile;
    e.when((inWide < numWide) & (inThin < numThin), [&] {
      Access to =
          c.at(batch, matrix).at(wide.lines, inWide).at(thin.lines, inThin);
      to.store(to.load().front() +
               reduceLanes(sums[i], [](Val a, Val b) { return a + b; }));
    });
  }
}

void ThinMatmul::emitDots() const {
  Buffer copy = copyThin();
  forEachBlock(kWideTile, [&](Val matrix, Val first) {
    e.loop(0, numThin, kThinTile,
           [&](Val line) { addDots(copy, matrix, line, first); });
  });
  copy.free();
}

void ThinMatmul::addStrip(const Buffer &copy, Val matrix, Val first) const {
  int64_t pitch = getStripSize();
  Val size = min(numWide - first, pitch);
  Reader strip = wide.reader.at(batch, matrix).at(wide.lines, first);
  Buffer sums = Buffer::onStack(e, zero.getElementType(),
                                e.getCpu().matmulThinLines * pitch);
  e.loop(0, roundUp(numThin, kThinTile) * pitch, width,
         [&](Val i) { sums.set(i, zero, width); });
  auto absorb = [&](Val step, int64_t numSteps) {
    e.loop(0, numThin, kThinTile, [&](Val line) {
      Vals factors;
      for (int64_t i : llvm::seq(kThinTile * numSteps))
        factors.push_back(copy.get(findThin(matrix, line + i / numSteps) +
                                   step + i % numSteps)
                              .splat(width));
      forEachVector(e, 0, size, width, [&](Val column, Lanes lanes) {
        Vals terms;
        for (int64_t i : llvm::seq(numSteps)) {
          Reader row = strip.at(k, step + i);
          row.at(k, 2 * kWideTile).at(wide.lines, column).prefetch();
          terms.push_back(
              lanes.fill(row.read(wide.lines, column, lanes).front(), 0));
        }
        for (int64_t i : llvm::seq(kThinTile)) {
          Val place = (line + i) * pitch + column, sum = sums.get(place, width);
          for (auto [n, term] : llvm::enumerate(terms))
            sum = fma(term, factors[i * numSteps + n], sum);
          sums.set(place, sum, width);
        }
      });
    });
  };
  Val rest = roundDown(k.getSize(), kWideTile);
  e.loop(0, rest, kWideTile, [&](Val step) { absorb(step, kWideTile); });
  e.loop(rest, k.getSize(), 1, [&](Val step) { absorb(step, 1); });
  e.loop(0, numThin, 1, [&](Val line) {
    Access to = c.at(batch, matrix).at(thin.lines, line).at(wide.lines, first);
    forEachVector(e, 0, size, width, [&](Val column, Lanes lanes) {
      to.store(to.load(wide.lines, column, lanes).front() +
                   sums.get(line * pitch + column, width),
               wide.lines, column, lanes);
    });
  });
}

void ThinMatmul::emitStreams() const {
  Buffer copy = copyThin();
  forEachBlock(getStripSize(),
               [&](Val matrix, Val first) { addStrip(copy, matrix, first); });
  copy.free();
}

/// Whether the product is thin along `few`, and its other factor runs `along`.
static Val isThin(const Contraction &product, const Axis &few,
                  const Reader &other, const Axis &along) {
  const CpuModel &cpu = getCpu(few.getSize());
  return (few.getSize() <= cpu.matmulThinLines) &
         (product.depth.getSize() >= cpu.matmulThinTerms) &
         (countGathers(other, along) == 0);
}

/// A single row is no more than a reduction, which can split its terms.
static Val hasThinA(const Contraction &product, const Axis &along) {
  return isThin(product, product.rows, product.b, along) &
         (product.rows.getSize() != 1);
}

static Val hasThinB(const Contraction &product) {
  return isThin(product, product.columns, product.a, product.depth) &
         (product.rows.getSize() != 1);
}

Val tk::suitsDots(const Contraction &product) {
  return hasThinA(product, product.depth) | hasThinB(product);
}

void tk::emitDots(Nest &nest, const Machine &machine,
                  const Contraction &product) {
  Factor a = {product.a, product.rows}, b = {product.b, product.columns};
  nest.getEmitter().when(
      hasThinA(product, product.depth),
      [&] { ThinMatmul(nest, machine, product, a, b).emitDots(); },
      [&] { ThinMatmul(nest, machine, product, b, a).emitDots(); });
}

Val tk::allowsStreams(const Contraction &product) {
  Val numRows = product.rows.getSize();
  return numRows <= getCpu(numRows).matmulThinLines;
}

Val tk::suitsStreams(const Contraction &product) {
  return hasThinA(product, product.columns);
}

void tk::emitStreams(Nest &nest, const Machine &machine,
                     const Contraction &product) {
  ThinMatmul(nest, machine, product, {product.a, product.rows},
             {product.b, product.columns})
      .emitStreams();
}
