//===- Normalizer.h - The arithmetic of softmax on a GPU --------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOGPU_SOFTMAX_NORMALIZER_H
#define TK_LIB_CONVERSION_TKTOGPU_SOFTMAX_NORMALIZER_H

#include "Conversion/TkToGPU/Lines/Tile.h"

namespace mlir::tk::device {

/// Of some elements x: the largest, and the sum of exp(x - getShift()).
struct Statistics {
  /// Where all is masked the sum is then 0, and only NaN or +inf make it NaN.
  Val getShift() const;

  Val largest, sum;
};

/// The steps that all schedules share. A thread's chunks go through them as
/// *numerators*: exp(x - shift), or under `log` just x.
class Normalizer {
public:
  Normalizer(SoftmaxKernelOp op, const Tiling &tiling);
  /// For chunks with a lane in each of `numLines` lines.
  Normalizer(Emitter &e, StageAttr stage, ElementType element,
             int64_t numLines);

  /// What statistics and numerators are computed in.
  Type getType() const { return type; }

  Vals read(const Tile &tile) const;
  Vals getNumerators(ArrayRef<Val> chunks, Statistics statistics) const;
  /// The statistics of a tile, and its numerators by them.
  std::pair<Statistics, Vals> measure(const Team &team,
                                      ArrayRef<Val> chunks) const;
  /// The statistics of a line, from those of its pieces.
  Statistics merge(const Team &team, Val numPieces,
                   function_ref<Statistics(Val piece)> load) const;
  /// The numerators are by the statistics of `piece`, or else of the `line`.
  Vals normalize(ArrayRef<Val> numerators, Statistics line,
                 std::optional<Statistics> piece = {}) const;
  void write(const Tile &tile, ArrayRef<Val> numerators, Statistics line,
             Val isActive, std::optional<Statistics> piece = {}) const;

  Val exp(Val difference) const;
  Monoid getMaximum() const;
  Monoid getSum(Type sumType) const;

private:
  Val reduce(const Team &team, const Monoid &monoid,
             ArrayRef<Val> chunks) const;

  Emitter &e;
  bool isLog, zeroIfMasked;
  int64_t linesPerThread;
  ElementType element;
  Type type;
};

} // namespace mlir::tk::device

#endif // TK_LIB_CONVERSION_TKTOGPU_SOFTMAX_NORMALIZER_H
