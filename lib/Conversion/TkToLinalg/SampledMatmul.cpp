//===- SampledMatmul.cpp - The definition of tk.sampled_matmul ------------===//
//
// The result starts as zeros. Each entry that is not skipped gets its dot
// products, which are summed in f64 and rounded at the end.
//
//===----------------------------------------------------------------------===//

#include "Definitions.h"
#include "Entries.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

template <>
Vals reference::define(Emitter &e, SampledMatmulOp op, const Vals &shape) {
  ElementType element = ElementType::of(op.getResult());
  Vals ofA = e.shapeOf(op.getLhs()), ofB = e.shapeOf(op.getRhs());
  auto dot = [&](const Entry &entry, const Vals &head) {
    auto addTerm = [&](Val d, const Vals &sum) {
      Vals a = extractWide(e, op.getLhs(), concat({entry.row, head, d}));
      Vals b = extractWide(e, op.getRhs(), concat({entry.column, head, d}));
      return add(sum, multiply(a, b));
    };
    return e.loop(0, ofA.back(), 1, widen(element).getZero(e), addTerm);
  };
  auto sample = [&](const Entry &entry, const Vals &start) {
    auto sampleHead = [&](const Vals &head, const Vals &result) -> Vals {
      return {insertRounded(dot(entry, head), result[0],
                            concat({entry.number, head}))};
    };
    return forEachPosition(e, ArrayRef(shape).drop_front(), start, sampleHead);
  };
  return forEachEntry(detail::SparsePattern::of(op), {ofA.front(), ofB.front()},
                      shape.front(), {createZeros(e, shape, element)}, sample);
}
