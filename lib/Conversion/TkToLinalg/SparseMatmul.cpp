//===- SparseMatmul.cpp - The definitions of the sparse products ----------===//
//
// Each entry (i, k) of op(A) adds a multiple of row k of op(B) to row i of the
// result, which is summed in f64 and rounded at the end.
//
//===----------------------------------------------------------------------===//

#include "Definitions.h"
#include "Dialect/Tk/IR/SparseLayout.h"
#include "Entries.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

/// sums[i, h, j] += op(A)[i, k, h] · op(B)[k, h, j], where `within` is (h, j),
/// or j without heads.
template <typename Op>
static Val addProduct(Op op, bool adjointA, Val sums, const Entry &entry,
                      ArrayRef<Val> within) {
  Emitter &e = sums.getEmitter();
  Val i = entry.row, k = entry.column, j = within.back();
  ArrayRef<Val> head = within.drop_back();
  Vals a = extractWide(e, op.getValues(), concat({entry.number, head}));
  if (adjointA) {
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

using EntryStep = function_ref<Vals(const Entry &, const Vals &carried)>;

/// `walk` takes a step for each entry of A.
template <typename Op>
static Vals sumProducts(Emitter &e, Op op, bool adjointA, const Vals &shape,
                        function_ref<Vals(const Vals &, EntryStep)> walk) {
  auto addEntry = [&](const Entry &entry, const Vals &start) {
    return forEachPosition(
        e, ArrayRef(shape).drop_front(), start,
        [&](const Vals &within, const Vals &sums) -> Vals {
          return {addProduct(op, adjointA, sums[0], entry, within)};
        });
  };
  ElementType element = ElementType::of(op.getResult()), wide = widen(element);
  Val sums = walk({createZeros(e, shape, wide)}, addEntry)[0];
  if (wide.getType() == element.getType())
    return {sums};
  return generic(e, sums, createEmpty(e, shape, element.getType()),
                 std::nullopt, [&](const Vals &in) -> Vals {
                   return {element.pack(wide.unpack(in[0]))};
                 });
}

template <>
Vals reference::define(Emitter &e, SparseMatmulOp op, const Vals &shape) {
  auto walk = [&](const Vals &initial, EntryStep step) {
    SmallVector<OpFoldResult> ofA = op.getMixedShape();
    return forEachEntry(detail::SparsePattern::of(op),
                        {e.materialize(ofA[0]), e.materialize(ofA[1])},
                        e.shapeOf(op.getValues()).front(), initial, step);
  };
  return sumProducts(e, op, op.getAdjointA(), shape, walk);
}

template <>
Vals reference::define(Emitter &e, PreparedMatmulOp op, const Vals &shape) {
  layout::Words words = layout::Words::ofTensor(e, op.getLayout());
  const layout::Geometry<Val> &a = words.getGeometry();
  auto walk = [&](const Vals &initial, EntryStep step) {
    auto takeSlot = [&](Val slot, Val row, Val column, const Vals &carried) {
      return step({slot, row, column}, carried);
    };
    return forEachPosition(e, {a.countBands(), a.countBlocks()}, initial,
                           [&](const Vals &at, const Vals &carried) {
                             layout::Tile tile = words.getTile(at[0], at[1]);
                             layout::Words::checkTile(words.isSound(tile),
                                                      tile.firstRow);
                             return words.forEachEntry(tile, carried, takeSlot);
                           });
  };
  return sumProducts(e, op, /*adjointA=*/false, shape, walk);
}
