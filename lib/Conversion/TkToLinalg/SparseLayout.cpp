//===- SparseLayout.cpp - The definition of tk.sparse_layout --------------===//

#include "Definitions.h"
#include "Entries.h"
#include "LayoutMaker.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tk;

namespace {
/// The host of layout::Maker that writes IR. Deallocation frees its arrays.
struct Generator {
  using Int = Val;
  struct Array {
    Val get(Val position) const {
      Emitter &e = position.getEmitter();
      return e.emit<memref::LoadOp>(memory, position.getValue())
          .to(e.getIndexType());
    }
    void set(Val position, Val number) const {
      Emitter &e = position.getEmitter();
      memref::StoreOp::create(e, number.to(e.getI32Type()), memory,
                              position.getValue());
    }

    Value memory;
  };

  Val number(int64_t n) const { return e.index(n); }
  Array fill(Val size, int64_t n) const {
    Array array = {memref::AllocOp::create(
        e, MemRefType::get(ShapedType::kDynamic, e.getI32Type()),
        size.getValue())};
    e.loop(0, size, 1, [&](Val i) { array.set(i, number(n)); });
    return array;
  }
  void loop(Val from, Val to, function_ref<void(Val)> body) const {
    e.loop(from, to, 1, body);
  }
  Val fold(Val from, Val to, Val initial,
           function_ref<Val(Val, Val)> body) const {
    return e.loop(from, to, 1, {initial}, [&](Val i, const Vals &carried) {
      return Vals{body(i, carried[0])};
    })[0];
  }

  Emitter &e;
};
} // namespace

void tk::replaceByLoops(RewriterBase &rewriter, SparseLayoutOp op,
                        const CpuModel &cpu) {
  rewriter.setInsertionPoint(op);
  Emitter e(op.getLoc(), rewriter);
  Vals shape = e.wrapAll(op.checkShapes(e));
  Val numEntries = shape.pop_back_val();
  bool isTransposed = op.getTransposed();
  using Maker = layout::Maker<Generator>;
  auto forEachEntry = [&](Maker::EntryVisitor visit) {
    reference::forEachEntry(detail::SparsePattern::of(op), shape, numEntries,
                            {}, [&](reference::Entry entry, const Vals &) {
                              if (isTransposed)
                                std::swap(entry.row, entry.column);
                              visit(entry.number, entry.row, entry.column);
                              return Vals();
                            });
  };
  Val rowBytes = op.getRowBytes() ? e.wrap(op.getRowBytes())
                                  : e.index(cpu.sparsePanelRowBytes);
  auto [words, order] =
      Maker({e}, cpu, shape[isTransposed], shape[!isTransposed], numEntries,
            rowBytes, forEachEntry)
          .finish();
  auto toTensor = [&](Generator::Array array) -> Value {
    return bufferization::ToTensorOp::create(e, op.getLayout().getType(),
                                             array.memory, /*restrict=*/true,
                                             /*writable=*/true);
  };
  rewriter.replaceOp(op, {toTensor(words), toTensor(order)});
}

void tk::replaceByLoops(RewriterBase &rewriter, SparseLayoutOp op) {
  replaceByLoops(rewriter, op, cantFail(CpuModel::get({}, "avx2")));
}
