//===- SparseMatmul.cpp - The definition of tk.sparse_matmul --------------===//
//
// Each entry (i, k) of op(A) adds a multiple of row k of op(B) to row i of the
// result, which is summed in f64 and rounded at the end.
//
//===----------------------------------------------------------------------===//

#include "Definitions.h"
#include "Entries.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

/// sums[i, h, j] += op(A)[i, k, h] · op(B)[k, h, j], where `within` is (h, j),
/// or j without heads.
static Val addProduct(SparseMatmulOp op, Val sums, const Entry &entry,
                      ArrayRef<Val> within) {
  Emitter &e = sums.getEmitter();
  Val i = entry.row, k = entry.column, j = within.back();
  ArrayRef<Val> head = within.drop_back();
  Vals a = extractWide(e, op.getValues(), concat({entry.number, head}));
  if (op.getAdjointA()) {
    std::swap(i, k);
    a = conjugate(a);
  }
  Vals b = op.getAdjointB()
               ? conjugate(extractWide(e, op.getDense(), concat({j, head, k})))
               : extractWide(e, op.getDense(), concat({k, head, j}));
  Vals target = concat({i, within});
  Vals old = extractWide(e, sums, target);
  return insertRounded(add(old, multiply(a, b)), sums, target);
}

template <>
Vals reference::define(Emitter &e, SparseMatmulOp op, const Vals &shape) {
  auto addEntry = [&](const Entry &entry, const Vals &start) {
    return forEachPosition(e, ArrayRef(shape).drop_front(), start,
                           [&](const Vals &within, const Vals &sums) -> Vals {
                             return {addProduct(op, sums[0], entry, within)};
                           });
  };
  SmallVector<OpFoldResult> ofA = op.getMixedShape();
  ElementType element = ElementType::of(op.getResult()), wide = widen(element);
  Val zeros = createZeros(e, shape, wide);
  Val sums =
      forEachEntry(detail::SparsePattern::of(op),
                   {e.materialize(ofA[0]), e.materialize(ofA[1])},
                   e.shapeOf(op.getValues()).front(), {zeros}, addEntry)[0];
  if (wide.getType() == element.getType())
    return {sums};
  return generic(e, sums, createEmpty(e, shape, element.getType()),
                 std::nullopt, [&](const Vals &in) -> Vals {
                   return {element.pack(wide.unpack(in[0]))};
                 });
}
