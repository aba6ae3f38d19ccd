//===- SparseMatmul.cpp - The definition of tk.sparse_matmul --------------===//
//
// Each entry (i, k) of op(A) adds a multiple of row k of op(B) to row i of the
// result, which is summed in f64 and rounded at the end.
//
//===----------------------------------------------------------------------===//

#include "Definitions.h"
#include "Tensors.h"

#include "Dialect/Tk/IR/SparseChecks.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

namespace {
class SparseMatmul {
public:
  SparseMatmul(Emitter &e, SparseMatmulOp op)
      : e(e), op(op), skips(op.getOutOfBounds() == OutOfBounds::Skip),
        numEntries(e.shapeOf(op.getValues()).front()) {
    for (OpFoldResult size : op.getMixedShape())
      shape.push_back(e.materialize(size));
  }

  /// Returns `sums` plus op(A) · op(B).
  Val addTo(Val sums) {
    return op.getFormat() == SparseFormat::Csr ? addCsr(sums) : addCoo(sums);
  }

private:
  Val readStructure(unsigned operand, ArrayRef<Val> position) {
    return extract(e, op.getStructure()[operand], position)
        .to(e.getIndexType());
  }

  Val addCoo(Val sums) {
    bool hasPairs = op.getStructure().size() == 1;
    auto read = [&](Val entry, unsigned dim) {
      return hasPairs ? readStructure(0, {entry, e.index(dim)})
                      : readStructure(dim, entry);
    };
    return e.loop(0, numEntries, 1, {sums}, [&](Val entry, const Vals &sums) {
      Val row = read(entry, 0), column = read(entry, 1);
      if (!skips)
        checkCooEntry("sparse_matmul", entry, row, column, shape);
      return addEntry(sums, entry, row, column);
    })[0];
  }

  void checkOffsets() {
    e.loop(0, shape[0] + 1, 1, [&](Val row) {
      CsrOffset{row, readStructure(0, row), readStructure(0, max(row - 1, 0)),
                shape[0], numEntries}
          .check("sparse_matmul");
    });
  }

  Val addCsr(Val sums) {
    if (!skips)
      checkOffsets();
    return e.loop(0, shape[0], 1, {sums}, [&](Val row, const Vals &start) {
      Val begin = clamp(readStructure(0, row), 0, numEntries);
      Val end = clamp(readStructure(0, row + 1), 0, numEntries);
      return e.loop(begin, end, 1, start, [&](Val entry, const Vals &sums) {
        Val column = readStructure(1, entry);
        if (!skips)
          checkCsrColumn("sparse_matmul", entry, column, shape);
        return addEntry(sums, entry, row, column);
      });
    })[0];
  }

  /// Adds the entry at (`row`, `column`) of A, unless it is to be skipped.
  Vals addEntry(const Vals &sums, Val entry, Val row, Val column) {
    auto add = [&] {
      Vals value = extractWide(e, op.getValues(), entry);
      return op.getAdjointA() ? addRow(sums, column, conjugate(value), row)
                              : addRow(sums, row, value, column);
    };
    if (!skips)
      return add();
    return e.choose(resolveIndex(e, {row, column}, shape).isInBounds, add,
                    [&] { return sums; });
  }

  /// sums[i, :] += factor · op(B)[k, :]
  Vals addRow(const Vals &start, Val i, ArrayRef<Val> factor, Val k) {
    Val width = e.shapeOf(op.getDense())[op.getAdjointB() ? 0 : 1];
    return e.loop(0, width, 1, start, [&](Val j, const Vals &sums) -> Vals {
      Vals b = op.getAdjointB()
                   ? conjugate(extractWide(e, op.getDense(), {j, k}))
                   : extractWide(e, op.getDense(), {k, j});
      Vals old = extractWide(e, sums[0], {i, j});
      return {insertRounded(add(old, multiply(factor, b)), sums[0], {i, j})};
    });
  }

  Emitter &e;
  SparseMatmulOp op;
  bool skips;
  Val numEntries;
  Vals shape;
};
} // namespace

template <>
Vals reference::define(Emitter &e, SparseMatmulOp op, const Vals &shape) {
  ElementType element = ElementType::of(op.getResult()), wide = widen(element);
  Vals zero = wide.getZero(e);
  Val sums = SparseMatmul(e, op).addTo(createFilled(shape, wide.pack(zero)));
  if (wide.getType() == element.getType())
    return {sums};
  return generic(e, sums, createEmpty(e, shape, element.getType()),
                 std::nullopt, [&](const Vals &in) -> Vals {
                   return {element.pack(wide.unpack(in[0]))};
                 });
}
