//===- Sort.cpp - A stable sort as plain loops ----------------------------===//
//
// A merge sort from the bottom up. Each round merges neighbouring sorted runs
// into new tensors:
//
//   width 1    5 | 2 | 7 | 1 | 3
//   width 2    2   5 | 1   7 | 3
//   width 4    1   2   5   7 | 3
//
// A round is one parallel loop over shares of all lines. It allocates nothing
// inside, so a GPU can run it as one kernel.
//
//===----------------------------------------------------------------------===//

#include "Sort.h"

#include "Emit/Emitter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tk;

/// Shorter shares would cost more to hand out than to merge. A power of two, so
/// that a share holds whole pairs of runs.
static constexpr int64_t kShortestShare = 256;

namespace {
/// Merges the runs of `width` elements in `sources`.
struct Round {
  Vals build() const;

  /// Fills `outputs`, which stand for [begin, end) of the line at `position`.
  Vals mergeShare(const Vals &position, Val begin, Val end,
                  const Vals &outputs) const;
  SmallVector<Value> read(Vals position, Val step) const;

  Emitter &e;
  Vals sources;
  unsigned dimension;
  Val width;
  BuildComparison comesBefore;
};
} // namespace

SmallVector<Value> Round::read(Vals position, Val step) const {
  position[dimension] = step;
  return llvm::map_to_vector(sources, [&](Value source) -> Value {
    return tensor::ExtractOp::create(e, source, toValues(position));
  });
}

Vals Round::mergeShare(const Vals &position, Val begin, Val end,
                       const Vals &outputs) const {
  auto mergePair = [&](Val first, const Vals &unmerged) {
    Val middle = min(first + width, end), last = min(middle + width, end);
    auto takeNext = [&](Val step, const Vals &state) {
      Val left = state.back(), right = middle + step - left;
      Val takesRight = e.choose(
          (left < middle) & (right < last),
          [&]() -> Vals {
            SmallVector<Value> earlier = read(position, left);
            SmallVector<Value> later = read(position, right);
            return {e.wrap(comesBefore(e, e.getLoc(), later, earlier))};
          },
          [&]() -> Vals { return {right < last}; })[0];
      Vals next;
      for (auto [element, output] :
           llvm::zip(read(position, select(takesRight, right, left)), state))
        next.push_back(e.emit<tensor::InsertOp>(element, output.getValue(),
                                                (step - begin).getValue()));
      next.push_back(select(takesRight, left, left + 1));
      return next;
    };
    Vals merged = e.loop(first, last, 1, concat({unmerged, first}), takeNext);
    merged.pop_back();
    return merged;
  };
  return e.loop(begin, end, width * 2, outputs, mergePair);
}

Vals Round::build() const {
  Vals counts = e.shapeOf(sources.front());
  Val length = counts[dimension], share = max(width * 2, kShortestShare);
  counts[dimension] = ceilDiv(length, share);
  SmallVector<Value> targets;
  for (Value source : sources)
    targets.push_back(
        tensor::EmptyOp::create(e, tensor::getMixedSizes(e, e.getLoc(), source),
                                getElementTypeOrSelf(source)));
  auto loop = scf::ForallOp::create(
      e, ArrayRef<OpFoldResult>(e.product(counts).getValue()), targets,
      /*mapping=*/std::nullopt);

  OpBuilder::InsertionGuard guard(e);
  e.setInsertionPointToStart(loop.getBody());
  Vals position = e.delinearize(e.wrap(loop.getInductionVar(0)), counts);
  Val begin = position[dimension] * share, end = min(begin + share, length);
  position[dimension] = begin;
  SmallVector<OpFoldResult> offsets = getAsOpFoldResult(toValues(position));
  SmallVector<OpFoldResult> strides(offsets.size(), e.getIndexAttr(1));
  SmallVector<OpFoldResult> sizes = strides;
  sizes[dimension] = (end - begin).getValue();

  Vals outputs;
  for (Value target : loop.getRegionIterArgs())
    outputs.push_back(e.emit<tensor::ExtractSliceOp>(
        RankedTensorType::get(ShapedType::kDynamic,
                              getElementTypeOrSelf(target)),
        target, offsets, sizes, strides));
  outputs = mergeShare(position, begin, end, outputs);
  e.setInsertionPointToStart(loop.getTerminator().getBody());
  for (auto [output, target] :
       llvm::zip_equal(outputs, loop.getRegionIterArgs()))
    tensor::ParallelInsertSliceOp::create(e, output.getValue(), target, offsets,
                                          sizes, strides);
  return e.wrapAll(loop.getResults());
}

SmallVector<Value> tk::buildStableSort(OpBuilder &builder, Location loc,
                                       ValueRange operands, unsigned dimension,
                                       BuildComparison comesBefore) {
  Emitter e(loc, builder);
  Vals shape = e.shapeOf(operands.front());
  Val length = shape[dimension];
  if (e.product(shape).is(0) || length.is(1))
    return operands;
  Vals state = e.loopWhile(
      concat({e.wrapAll(operands), e.index(1)}),
      [&](const Vals &state) { return state.back() < length; },
      [&](Vals sources) {
        Val width = sources.pop_back_val();
        Round round{e, sources, dimension, width, comesBefore};
        return concat({round.build(), width * 2});
      });
  state.pop_back();
  return toValues(state);
}
