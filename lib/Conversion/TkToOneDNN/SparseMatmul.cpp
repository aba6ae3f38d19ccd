//===- SparseMatmul.cpp - CSR sparse_matmul on oneDNN ---------------------===//
//
// oneDNN trusts its indices, so it only gets a matrix without a single bad one.
// Reporting or skipping those is left to the generated code.
//
//===----------------------------------------------------------------------===//

#include "Offload.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::onednn;

/// Tasks are larger than generated ones, to pay for entering the library.
static constexpr int64_t kProductsPerWork = 16;

Obstacle onednn::findObstacle(SparseMatmulKernelOp op) {
  if (!op.getWriter().getArgument(0).getType().isF32())
    return kNotF32;
  if (op.getFormat() != SparseFormat::Csr)
    return "oneDNN's COO product is wrong on unsorted entries";
  if (op.getAdjoint())
    return "oneDNN cannot transpose a sparse matrix";
  for (KernelBody list : llvm::drop_begin(KernelBody::getAll(op),
                                          SparseMatmulKernelOp::kRowsOrOffsets))
    if (!list.getPlainInput())
      return "oneDNN takes the sparse matrix from memory, and fused work "
             "computes it";
  return std::nullopt;
}

/// Whether `isValid` holds on all of [begin, end).
static Val allOf(Emitter &e, Term begin, Val end, int64_t width,
                 function_ref<Val(Val, Lanes)> isValid) {
  Type i32 = e.getI32Type();
  Buffer result = Buffer::onHeap(i32, e.index(1));
  result.set(0, 1);
  parallelRanges(
      e, end - begin, 1,
      [&](Val from, Val to) {
        Val lanesOk = forEachVector(
            e, begin + from, begin + to, width,
            {e.constant(getLaneType(i32, width), 1)},
            [&](Val i, Lanes lanes, const Vals &ok) -> Vals {
              return {ok[0] & lanes.fill(isValid(i, lanes).to(i32), 1)};
            })[0];
        memref::AtomicRMWOp::create(
            e, arith::AtomicRMWKind::andi,
            reduceLanes(lanesOk, [](Val a, Val b) { return a & b; }),
            result.getMemory(), e.index(0).getValue());
      },
      width);
  Val holds = result.get(0) != 0;
  result.free();
  return holds;
}

static Val isWellFormed(Emitter &e, const SparseView &view, int64_t width) {
  Val hasOffsets =
      allOf(e, 1, view.rows.getSize() + 1, width, [&](Val row, Lanes lanes) {
        return view.getOffsetInContext(row, lanes).isValid();
      });
  Val hasColumns =
      allOf(e, 0, view.entries.getSize(), width, [&](Val entry, Lanes lanes) {
        return view.isInBounds(entry, lanes);
      });
  return view.getOffsetInContext(e.index(0)).isValid() & hasOffsets &
         hasColumns;
}

namespace {
/// The operands as the library needs them, copied where they are not so.
class Operands {
public:
  Operands(Emitter &e, int64_t width) : e(e), width(width) {}
  Operands(const Operands &) = delete;
  ~Operands() {
    for (const Buffer &copy : copies)
      copy.free();
  }

  Span getList(const Reader &list, Val size, Type type) {
    Axis axis(size, 0);
    if (list.isPlain() && list.getElement().getType() == type &&
        list.getInputs().front().getStride(axis).is(1))
      return Span::of(list.getInputs().front());
    Span copy = allocate(type, size);
    parallelRanges(e, size, 1, [&](Val begin, Val end) {
      forEachVector(e, begin, end, width, [&](Val i, Lanes lanes) {
        copy.set(i, list.read(axis, i, lanes).front().to(type), lanes);
      });
    });
    return copy;
  }

  Span getDense(const SparseView &view) {
    if (readsDenseMemory(view.op, view.dense))
      return Span::of(view.dense.getInputs().front());
    Val n = view.columns.getSize();
    Span copy = allocate(e.getF32Type(), view.inner.getSize() * n);
    parallelRanges(e, view.inner.getSize(), n, [&](Val begin, Val end) {
      e.loop(begin, end, 1, [&](Val row) {
        Reader reader = view.dense.at(view.inner, row);
        forEachVector(e, 0, n, width, [&](Val i, Lanes lanes) {
          copy.set(row * n + i, reader.read(view.columns, i, lanes)[0], lanes);
        });
      });
    });
    return copy;
  }

private:
  Span allocate(Type type, Val count) {
    Span copy = Span::onHeap(type, count);
    copies.push_back(copy.buffer);
    return copy;
  }

  Emitter &e;
  int64_t width;
  SmallVector<Buffer> copies;
};
} // namespace

/// Lets `compute` write the rows [begin, end) of the result.
static void writeRows(Emitter &e, const SparseView &view, Val begin, Val end,
                      int64_t width, function_ref<void(Span)> compute) {
  if (writesDenseMemory(view.op, view.writer))
    return compute(Span::of(view.writer.getDestination().at(view.rows, begin)));
  Val n = view.columns.getSize();
  Span tile = Span::onHeap(e.getF32Type(), (end - begin) * n);
  compute(tile);
  e.loop(begin, end, 1, [&](Val row) {
    Writer writer = view.writer.at(view.rows, row);
    forEachVector(e, 0, n, width, [&](Val i, Lanes lanes) {
      writer.write(tile.get((row - begin) * n + i, lanes), view.columns, i,
                   lanes);
    });
  });
  tile.buffer.free();
}

Val onednn::tryOffload(Emitter &e, Library &library, const Machine &machine,
                       SparseMatmulKernelOp op) {
  SparseView view = SparseView::get(e, op);
  int64_t width = machine.getWidth(view.dense.getElement());
  Val m = view.rows.getSize(), n = view.columns.getSize(),
      k = view.inner.getSize(), entries = view.entries.getSize();
  Val fits = library.offers(e, TkOneDNNSparseMatmul) & isAddressable(entries) &
             isAddressable(m * n) & isAddressable(k * n);
  Val suits = e.choose(
      fits, [&] { return Vals{isWellFormed(e, view, width)}; },
      [&] { return Vals{e.boolean(false)}; })[0];

  e.when(suits, [&] {
    Operands operands(e, width);
    Span offsets = operands.getList(view.rowsOrOffsets, m + 1, e.getI32Type());
    Span columns = operands.getList(view.entryColumns, entries, e.getI32Type());
    Span values = operands.getList(view.values, entries, e.getF32Type());
    Span dense = operands.getDense(view);
    Val workPerRow = (entries / m + 1) * roundUp(n, width) / kProductsPerWork;
    parallelRanges(e, m, workPerRow, [&](Val begin, Val end) {
      writeRows(e, view, begin, end, width, [&](Span result) {
        library.call(e, "tkrt_onednn_sparse_matmul",
                     {offsets.at(begin).getAddress(), columns.getAddress(),
                      values.getAddress(), dense.getAddress(),
                      result.getAddress(), end - begin, n, k, entries});
      });
    });
  });
  return suits;
}
