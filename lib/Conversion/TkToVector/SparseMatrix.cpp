//===- SparseMatrix.cpp - CSR times a dense matrix ------------------------===//
//
// B is cut into panels of columns, half as wide as all registers. A row of the
// result stays in those while the entries of that row of A go by.
//
//===----------------------------------------------------------------------===//

#include "Sparse.h"

using namespace mlir;
using namespace mlir::tk;

/// A panel up to this size stays in a thread's cache. The rows of a larger one
/// are fetched ahead.
static constexpr int64_t kCachedBytes = 1 << 20;
static constexpr int64_t kPrefetchEntries = 16;
/// A task packs its panel if it reads each row this often, and work is not cut
/// finer than `kComfortableReuse` for the sake of balance.
static constexpr int64_t kMinReuse = 4, kComfortableReuse = 64;

namespace {

class Product {
public:
  Product(const Machine &machine, const SparseView &view, const SparseRows &a)
      : e(a.numEntries.getEmitter()), view(view), a(a),
        element(view.dense.getElement()), width(machine.getWidth(element)),
        panelVectors(machine.getNumRegisters() / 2 / element.getNumParts()),
        panelColumns(panelVectors * width) {}

  void emit() const;

private:
  /// The rows [from, to) of the result, from `column` on.
  struct Block {
    Val from, to, column;
    /// Whether its columns of B are worth a copy.
    Val packs;
  };

  Val isCached(Term numColumns) const {
    Val bytes = max(e.index(numColumns) * element.getBytes(), kCacheLineBytes);
    return view.inner.getSize() <= kCachedBytes / bytes;
  }

  /// Whether a row of a panel had better bypass the cache, and it can.
  Val shouldStream(const Access &row) const {
    int64_t bytes = row.getElement().getBytes();
    constexpr int64_t kMinStoreBytes = 16;
    if (!row.getStride(view.columns).is(1) || width * bytes < kMinStoreBytes)
      return e.boolean(false);
    Val size = view.rows.getSize() * view.columns.getSize();
    return (size >= kStreamingBytes / bytes) &
           row.getBuffer().isAligned(row.getOffset(),
                                     std::max(kCacheLineBytes, width * bytes));
  }

  void accumulate(const Block &block, const Reader &dense, int64_t numVectors,
                  Lanes lastRead, Lanes lastWritten, Val prefetches) const;
  void multiply(const Block &block, int64_t numVectors, Lanes last) const;
  void multiplyRest(Block block) const;

  Emitter &e;
  const SparseView &view;
  const SparseRows &a;
  ElementType element;
  int64_t width, panelVectors, panelColumns;
};

} // namespace

/// `dense` starts at the block's column. Only the last vector may be partial.
void Product::accumulate(const Block &block, const Reader &dense,
                         int64_t numVectors, Lanes lastRead, Lanes lastWritten,
                         Val prefetches) const {
  auto lanesOf = [&](int64_t v, Lanes last) {
    return v + 1 == numVectors ? last : width;
  };
  size_t numParts = element.getNumParts();
  auto sumOf = [&](const Vals &sums, int64_t v) {
    return ArrayRef(sums).slice(v * numParts, numParts);
  };
  auto prefetch = [&](Val entry) {
    Val k =
        a.getColumn(min(entry + kPrefetchEntries, a.numEntries - 1), Lanes());
    int64_t perLine = kCacheLineBytes / element.getBytes();
    for (int64_t column = 0; column < numVectors * width; column += perLine)
      dense.at(view.inner, k).at(view.columns, column).prefetch();
  };
  auto addEntry = [&](Val entry, const Vals &sums) {
    e.when(prefetches, [&] { prefetch(entry); });
    return a.withColumn(entry, view.inner.getSize(), sums, [&](Val k) {
      Vals value = splatParts(a.getValue(entry, Lanes()), width), next;
      Reader b = dense.at(view.inner, k);
      for (int64_t v : llvm::seq(numVectors))
        next.append(multiplyAdd(
            value, b.read(view.columns, v * width, lanesOf(v, lastRead)),
            sumOf(sums, v)));
      return next;
    });
  };
  Vals zeros(numVectors * numParts,
             e.constant(getLaneType(element.getComputeType(), width), 0));
  e.loop(block.from, block.to, 1, [&](Val row) {
    auto [begin, end] = a.getRange(row);
    Vals sums = e.loop(begin, end, 1, zeros, addEntry);
    Writer out = view.writer.at(view.rows, row).at(view.columns, block.column);
    auto write = [&](const Writer &to) {
      for (int64_t v : llvm::seq(numVectors))
        to.write(sumOf(sums, v), view.columns, v * width,
                 lanesOf(v, lastWritten));
    };
    bool isWhole = numVectors == panelVectors && !lastWritten.isPartial();
    e.when(
        isWhole ? shouldStream(out.getDestination()) : e.boolean(false),
        [&] {
          write(out.streaming(width *
                              out.getDestination().getElement().getBytes()));
        },
        [&] { write(out); });
  });
}

/// In B, the rows of a block may straddle cache lines, and compete for a few
/// sets of the cache. A copy is dense and aligned, widened, and needs no mask.
void Product::multiply(const Block &block, int64_t numVectors,
                       Lanes last) const {
  Reader dense = view.dense.at(view.columns, block.column);
  auto multiplyPacked = [&] {
    Vals shape = {view.inner.getSize(), e.index(numVectors * width)};
    Access packed(Buffer::onHeap(element.getWideType(), e.product(shape)),
                  shape);
    e.loop(0, shape[0], 1, [&](Val k) {
      Reader from = dense.at(view.inner, k);
      Access to = packed.at(view.inner, k);
      for (int64_t v : llvm::seq(numVectors))
        to.store(from.read(view.columns, v * width,
                           v + 1 == numVectors ? last : width),
                 view.columns, v * width, width);
    });
    accumulate(block, Reader(packed), numVectors, width, last,
               e.boolean(false));
    packed.getBuffer().free();
  };
  Val fits = isCached(numVectors * width);
  e.when(block.packs & fits, multiplyPacked,
         [&] { accumulate(block, dense, numVectors, last, last, !fits); });
}

/// The columns after the last whole panel.
void Product::multiplyRest(Block block) const {
  Val numColumns = view.columns.getSize(), rest = numColumns % panelColumns;
  Val numVectors = ceilDiv(rest, width);
  if (std::optional<int64_t> known = numVectors.getConstant())
    return multiply(block, *known, Lanes(width, rest - (*known - 1) * width));
  // Powers of two add up to any number of vectors.
  for (int64_t size = panelVectors; size >= 1; size /= 2) {
    e.when((numVectors & size) != 0, [&] {
      Val count = min(numColumns - block.column - (size - 1) * width, width);
      multiply(block, size, Lanes(width, count));
    });
    block.column = block.column + (numVectors & size) * width;
  }
}

/// Tasks are panels by shares of the rows. Neighbouring tasks have one panel.
void Product::emit() const {
  Val numRows = view.rows.getSize(), numColumns = view.columns.getSize();
  Val numPanels = ceilDiv(numColumns, panelColumns);
  Val threads = countThreadsFor(a.getCost(numRows) * (numColumns / 2 + 4));
  Val reuse = a.numEntries / max(view.inner.getSize(), 1);
  Val mayPack = isCached(min(roundUp(numColumns, width), panelColumns));

  Val fewest = ceilDiv(threads, numPanels);
  Val most = ceilDiv(threads * kSparseTasksPerThread, numPanels);
  Val numShares = select(mayPack & (reuse >= kMinReuse * fewest),
                         clamp(reuse / kComfortableReuse, fewest, most), most);
  numShares = select(threads == 1, 1, roundUp(numShares, fewest));

  Val panelsPerTask = select(threads == 1, numPanels, 1);

  e.parallel(numPanels * numShares / panelsPerTask, [&](Val task) {
    Block block;
    block.packs = reuse >= kMinReuse * numShares;
    std::tie(block.from, block.to) =
        a.getShare(numRows, task % numShares, numShares);
    Val first = task / numShares;
    e.loop(first, first + panelsPerTask, 1, [&](Val panel) {
      block.column = panel * panelColumns;
      Val isWhole = (numColumns % panelColumns == 0) |
                    ((numColumns > panelColumns) & (panel + 1 < numPanels));
      e.when(
          isWhole, [&] { multiply(block, panelVectors, width); },
          [&] { multiplyRest(block); });
    });
  });
}

void tk::multiplyByMatrix(const Machine &machine, const SparseView &view,
                          const SparseRows &a) {
  Product(machine, view, a).emit();
}
