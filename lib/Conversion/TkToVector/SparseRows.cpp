//===- SparseRows.cpp - CSR times a dense matrix --------------------------===//

#include "Sparse.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tk;

/// What a row costs beyond its entries, in entries.
static constexpr int64_t kRowCost = 2;
static constexpr int64_t kTasksPerThread = 8;
/// Rows of B are fetched ahead if the part in use is larger than this.
static constexpr int64_t kCachedBytes = 1 << 20;
static constexpr int64_t kPrefetchEntries = 16;
/// The products that are held at a time when B is one column.
static constexpr int64_t kWindow = 1024;

namespace {

class Product {
public:
  Product(const Machine &machine, const SparseView &view, const SparseRows &a)
      : e(a.numEntries.getEmitter()), view(view), a(a),
        element(view.dense.getElement()), width(machine.getWidth(element)),
        panelVectors(machine.getNumRegisters() / 2 / element.getNumParts()) {}

  void emit() const {
    e.when((view.columns.getSize() == 1) & (view.inner.getSize() != 0),
           [&] {
             forEachTask(e.index(1), [&](Val, Val from, Val to) {
               multiplyVector(from, to);
             });
           },
           [&] {
             forEachTask(ceilDiv(view.columns.getSize(), panelVectors * width),
                         [&](Val panel, Val from, Val to) {
                           multiplyPanel(panel, from, to);
                         });
           });
  }

private:
  Vals getZero(int64_t lanes) const {
    return Vals(element.getNumParts(),
                e.constant(getLaneType(element.getComputeType(), lanes), 0));
  }

  Val findRow(Val cost) const;
  void forEachTask(Val numPanels,
                   function_ref<void(Val panel, Val from, Val to)> body) const;
  void multiplyBlock(Val from, Val to, Val column, int64_t numVectors,
                     Lanes last) const;
  void multiplyPanel(Val panel, Val from, Val to) const;
  Vals getProducts(Val entry, int64_t lanes) const;
  void multiplyVector(Val from, Val to) const;

  Emitter &e;
  const SparseView &view;
  const SparseRows &a;
  ElementType element;
  int64_t width, panelVectors;
};

} // namespace

/// The first row before which lies at least `cost`. Bisection is monotonic in
/// `cost` even where the offsets are not, so tasks never overlap.
Val Product::findRow(Val cost) const {
  return e.loopWhile(
      {e.index(0), view.rows.getSize()},
      [](const Vals &range) { return range[0] < range[1]; },
      [&](const Vals &range) -> Vals {
        Val row = (range[0] + range[1]) / 2;
        Val isEarly = a.getRange(row).first + row * kRowCost < cost;
        return {select(isEarly, row + 1, range[0]),
                select(isEarly, range[1], row)};
      })[0];
}

/// Tasks are panels of columns by ranges of rows with about equal numbers of
/// entries. Neighbouring tasks share a panel of B.
void Product::forEachTask(Val numPanels,
                          function_ref<void(Val, Val, Val)> body) const {
  Val cost = a.numEntries + view.rows.getSize() * kRowCost;
  Val threads = countThreadsFor(cost * (view.columns.getSize() / 2 + 4));
  Val numRanges =
      select(threads == 1, 1, ceilDiv(threads * kTasksPerThread, numPanels));
  Val share = ceilDiv(cost, numRanges);
  Val perTask = select(threads == 1, numPanels, 1);
  e.parallel(numPanels * numRanges / perTask, [&](Val task) {
    Val range = task % numRanges, panel = task / numRanges;
    Val from = findRow(range * share), to = findRow((range + 1) * share);
    e.loop(panel, panel + perTask, 1, [&](Val each) { body(each, from, to); });
  });
}

//===----------------------------------------------------------------------===//
// A row of the result stays in registers while the row's entries go by.
//===----------------------------------------------------------------------===//

void Product::multiplyBlock(Val from, Val to, Val column, int64_t numVectors,
                            Lanes last) const {
  auto lanesOf = [&](int64_t v) { return v + 1 == numVectors ? last : width; };
  size_t numParts = element.getNumParts();
  auto sumOf = [&](const Vals &sums, int64_t v) {
    return ArrayRef(sums).slice(v * numParts, numParts);
  };
  Reader dense = view.dense.at(view.columns, column);
  int64_t bytes = numVectors * width * element.getBytes();
  Val prefetches =
      view.inner.getSize() * std::max(bytes, kCacheLineBytes) > kCachedBytes;

  auto addEntry = [&](Val entry, const Vals &sums) {
    e.when(prefetches, [&] {
      Val ahead = a.getColumn(min(entry + kPrefetchEntries, a.numEntries - 1));
      for (int64_t byte = 0; byte < bytes; byte += kCacheLineBytes)
        dense.at(view.inner, ahead)
            .at(view.columns, byte / element.getBytes())
            .prefetch();
    });
    Val k = a.getColumn(entry);
    return e.choose(
        a.hasBadColumns ? unsignedLess(k, view.inner.getSize())
                        : e.boolean(true),
        [&] {
          Vals value = splatParts(a.getValue(entry, Lanes()), width), next;
          Reader b = dense.at(view.inner, k);
          for (int64_t v : llvm::seq(numVectors))
            next.append(multiplyAdd(value,
                                    b.read(view.columns, v * width, lanesOf(v)),
                                    sumOf(sums, v)));
          return next;
        },
        [&] { return sums; });
  };
  Vals zeros(numVectors * numParts, getZero(width).front());
  e.loop(from, to, 1, [&](Val row) {
    auto [begin, end] = a.getRange(row);
    Vals sums = e.loop(begin, end, 1, zeros, addEntry);
    Writer out = view.writer.at(view.rows, row).at(view.columns, column);
    for (int64_t v : llvm::seq(numVectors))
      out.write(sumOf(sums, v), view.columns, v * width, lanesOf(v));
  });
}

void Product::multiplyPanel(Val panel, Val from, Val to) const {
  Val numColumns = view.columns.getSize();
  Val column = panel * (panelVectors * width);
  Val rest = numColumns % (panelVectors * width);
  auto multiplyRest = [&] {
    // The sizes of the blocks add up to any number of vectors. The last block
    // takes the partial one.
    Val numVectors = ceilDiv(rest, width);
    Lanes tail(width, rest - (numVectors - 1) * width);
    if (std::optional<int64_t> known = numVectors.getConstant())
      return multiplyBlock(from, to, column, *known, tail);
    for (int64_t size = panelVectors; size >= 1; size /= 2) {
      e.when((numVectors & size) != 0, [&] {
        Val count = min(numColumns - column - (size - 1) * width, width);
        multiplyBlock(from, to, column, size, Lanes(width, count));
      });
      column = column + (numVectors & size) * width;
    }
  };
  Val isWhole = (rest == 0) | (column + rest < numColumns);
  e.when(
      isWhole & (numColumns >= panelVectors * width),
      [&] { multiplyBlock(from, to, column, panelVectors, width); },
      multiplyRest);
}

//===----------------------------------------------------------------------===//
// B is one column. A loop over each row's entries would end in a mispredicted
// branch, so products are formed in a window that ignores rows, and a row then
// sums its part of the window, mostly in one masked step.
//===----------------------------------------------------------------------===//

Vals Product::getProducts(Val entry, int64_t lanes) const {
  Vals zero = getZero(1);
  SmallVector<SmallVector<Value>> gathered(zero.size());
  SmallVector<Value> exists;
  for (int64_t lane : llvm::seq(lanes)) {
    Val k = a.getColumn(entry + lane);
    Val isGood = a.hasBadColumns ? unsignedLess(k, view.inner.getSize())
                                 : e.boolean(true);
    exists.push_back(isGood);
    Vals b = view.dense.at(view.inner, select(isGood, k, 0)).read();
    for (auto [list, part] : llvm::zip_equal(gathered, b))
      list.push_back(part);
  }
  auto join = [&](ValueRange list) {
    return lanes == 1 ? e.wrap(list.front())
                      : e.emit<vector::FromElementsOp>(
                            getLaneType(list.front().getType(), lanes), list);
  };
  Vals products = multiply(a.getValue(entry, lanes),
                           llvm::map_to_vector<4>(gathered, join));
  return selectParts(join(exists), products, zero);
}

void Product::multiplyVector(Val from, Val to) const {
  constexpr int64_t kStep = 32;
  Buffer window = Buffer::onStack(e, element.getWideType(), kWindow + kStep);
  auto refill = [&](Val first) -> Vals {
    Val size = min(a.numEntries - first, kWindow);
    Val whole = roundDown(size, width);
    e.loop(0, whole, width, [&](Val i) {
      window.store(getProducts(first + i, width), i, width);
    });
    e.loop(whole, size, 1,
           [&](Val i) { window.store(getProducts(first + i, 1), i); });
    return {first, first + size};
  };
  // The state is the entries that the window holds, and then the row's sum.
  auto addStep = [&](Val begin, Val end, const Vals &state) {
    Vals held = e.choose((begin < state[0]) | (end > state[1]),
                         [&] { return refill(begin); },
                         [&]() -> Vals { return {state[0], state[1]}; });
    Lanes lanes(kStep, end - begin);
    Vals terms = lanes.fill(window.load(begin - held[0], kStep), getZero(1));
    for (auto [sum, term] :
         llvm::zip_equal(ArrayRef(state).drop_front(2), terms))
      held.push_back(sum +
                     reduceLanes(term, [](Val x, Val y) { return x + y; }));
    return held;
  };
  e.loop(from, to, 1, {e.index(0), e.index(0)}, [&](Val row, Vals state) {
    auto [begin, end] = a.getRange(row);
    state.append(getZero(1));
    state = forEachRange(e, begin, end, kStep, state, addStep);
    view.writer.at(view.rows, row).write(ArrayRef(state).drop_front(2));
    state.truncate(2);
    return state;
  });
}

void tk::multiplyRows(const Machine &machine, const SparseView &view,
                      const SparseRows &a) {
  Product(machine, view, a).emit();
}
