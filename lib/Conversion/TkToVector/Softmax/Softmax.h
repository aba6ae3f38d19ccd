//===- Softmax.h - What the CPU schedules of softmax share ------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SOFTMAX_SOFTMAX_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SOFTMAX_SOFTMAX_H

#include "Conversion/TkToVector/Lines/Lines.h"

namespace mlir::tk {

/// All that an element needs to know of its line.
struct Normalizer {
  Val max;
  /// 1 / sum, or log(sum).
  Val factor;
};

/// The arithmetic of softmax. Special values need no branches:
///
/// - A maximum starts at the lowest finite number and ignores NaN. A line of
///   only -inf thus has a sum of 0, and a result of 0 * inf.
/// - NaN, and inf - inf, reach the sum and from there every result.
class SoftmaxMath {
public:
  SoftmaxMath(Emitter &e, const Machine &machine, SoftmaxKernelOp op,
              Type type);

  Type getType() const { return type; }
  bool isLog() const { return log; }
  Val getLowest() const { return lowest; }
  static Val raise(Val max, Val x) { return tk::max(x, max); }
  Val weigh(Val x, Val max) const;

  /// `sum` may be in f64.
  Val getFactor(Val sum) const;
  Val normalize(Val x, const Normalizer &line) const;
  /// Spares the exp: `kept` is the weight of x, or under `log` x itself.
  Val normalizeKept(Val kept, const Normalizer &line) const;

private:
  const Machine &machine;
  Type type;
  Val lowest;
  bool log, zeroIfMasked;
};

/// The maximum of each block of each line, and its sum of exp(x - maximum), for
/// lines that are worked on in blocks. A slot is one element, and lanes take
/// consecutive ones.
class BlockTable {
public:
  BlockTable(const SoftmaxMath &math, Val numSlots, int64_t width);
  void free() const;

  /// Merges `count` blocks, `stride` slots apart, for `getNormalizer(first)`.
  void merge(Val first, Val stride, Val count) const;
  Normalizer getNormalizer(Val first) const;

  Buffer maxima, sums;

private:
  /// Each line's own, in the slot of its first block.
  Buffer lineMaxima;
  const SoftmaxMath &math;
  int64_t width;
};

void emitSoftmaxRows(const SoftmaxMath &math, const Rows &rows);
/// Each row is one line, of at least a vector and at most half of
/// `softmaxWholeRow`. The bits are those of `softmax.rows=whole`.
void emitOverlappedSoftmaxRows(const SoftmaxMath &math, const Rows &rows);
/// Lanes run along `inner`. Short lines have at most `kMaxChunkSteps` elements.
void emitShortSoftmaxColumns(const SoftmaxMath &math, const LineView &view,
                             int64_t width);
void emitSoftmaxColumns(const SoftmaxMath &math, const LineView &view,
                        int64_t width);

/// `lines` are short, and must read what was written to them. `prefetch` runs
/// beside each exponential.
void emitShortSoftmax(const SoftmaxMath &math, const LineVector &lines,
                      function_ref<void(Val position)> prefetch = nullptr);

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SOFTMAX_SOFTMAX_H
