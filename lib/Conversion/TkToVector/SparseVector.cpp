//===- SparseVector.cpp - CSR times one column ----------------------------===//
//
// A loop over each row's entries would end in a mispredicted branch. Instead,
// products are formed in a window that ignores rows, and a row then sums its
// part of the window, mostly in one masked step.
//
//===----------------------------------------------------------------------===//

#include "SparseShares.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tk;

/// The products that are held at a time, and that a row sums in one step.
static constexpr int64_t kWindow = 256, kStep = 32;
/// More columns at once would not stay in the integer registers.
static constexpr int64_t kGatherLanes = 4;

namespace {

class Product {
public:
  Product(const Machine &machine, const SparseView &view, const SparseRows &a)
      : e(a.numEntries.getEmitter()), view(view), a(a),
        element(view.dense.getElement()), width(machine.getWidth(element)),
        zero(element.getNumParts(), e.constant(element.getComputeType(), 0)) {}

  void multiplyShare(const RowShares &shares,
                     const RowShares::Share &share) const;

private:
  Vals gather(Val entry, int64_t count) const;
  Val areColumnsGood(Val entry) const;
  Val fill(const Buffer &window, Val first) const;

  Emitter &e;
  const SparseView &view;
  const SparseRows &a;
  ElementType element;
  int64_t width;
  Vals zero;
};

} // namespace

/// The elements of B for a vector of entries. Gather instructions are slower.
Vals Product::gather(Val entry, int64_t count) const {
  SmallVector<SmallVector<Value>> scalars(zero.size());
  for (int64_t lane : llvm::seq(count)) {
    Vals b =
        view.dense.at(view.inner, a.getColumn(entry + lane, Lanes())).read();
    for (auto [list, part] : llvm::zip_equal(scalars, b))
      list.push_back(part);
  }
  Type type = getLaneType(element.getComputeType(), count);
  return llvm::map_to_vector<4>(scalars, [&](ValueRange list) {
    return e.emit<vector::FromElementsOp>(type, list);
  });
}

Val Product::areColumnsGood(Val entry) const {
  if (!a.bad)
    return e.boolean(true);
  return e.emit<vector::ReductionOp>(
      vector::CombiningKind::AND,
      unsignedLess(a.getColumn(entry, width), view.inner.getSize()).getValue());
}

/// Fills the window from entry `first` on, and returns where it ends.
Val Product::fill(const Buffer &window, Val first) const {
  Val size = min(a.numEntries - first, kWindow);
  auto fillOneByOne = [&](Val begin, Val end) {
    e.loop(begin, end, 1, [&](Val i) {
      Vals product =
          a.withColumn(first + i, view.inner.getSize(), zero, [&](Val k) {
            Vals b = view.dense.at(view.inner, k).read();
            return multiply(a.getValue(first + i, Lanes()), b);
          });
      window.store(product, i);
    });
  };
  Val whole = roundDown(size, width);
  e.loop(0, whole, width, [&](Val i) {
    a.prefetch(first + i + 2 * kWindow);
    e.when(
        likely(areColumnsGood(first + i)),
        [&] {
          int64_t count = std::min(width, kGatherLanes);
          for (int64_t lane = 0; lane < width; lane += count) {
            Val entry = first + i + lane;
            Vals b = gather(entry, count);
            window.store(multiply(a.getValue(entry, count), b), i + lane,
                         count);
          }
        },
        [&] { fillOneByOne(i, i + width); });
  });
  fillOneByOne(whole, size);
  return first + size;
}

void Product::multiplyShare(const RowShares &shares,
                            const RowShares::Share &share) const {
  Buffer window = Buffer::onStack(e, element.getWideType(), kWindow + kStep);
  // The state is the entries that the window holds, and then the row's sum.
  auto addStep = [&](Val begin, Val end, const Vals &state) {
    Vals next = e.choose((begin < state[0]) | (end > state[1]),
                         [&]() -> Vals { return {begin, fill(window, begin)}; },
                         [&]() -> Vals { return {state[0], state[1]}; });
    Vals terms = Lanes(kStep, end - begin)
                     .fill(window.load(begin - next[0], kStep), zero);
    for (auto [sum, term] :
         llvm::zip_equal(ArrayRef(state).drop_front(2), terms))
      next.push_back(sum +
                     reduceLanes(term, [](Val x, Val y) { return x + y; }));
    return next;
  };
  shares.forEachSpan(share, {e.index(0), e.index(0)},
                     [&](const RowShares::Span &span, Vals state) {
                       state.append(zero);
                       state = forEachRange(e, span.begin, span.end, kStep,
                                            state, addStep);
                       auto write = [&](const Writer &to) {
                         to.write(ArrayRef(state).drop_front(2));
                       };
                       shares.write(span, write, write);
                       state.truncate(2);
                       return state;
                     });
}

void tk::multiplyByVector(const Machine &machine, const SparseView &view,
                          const SparseRows &a) {
  RowShares shares(view, a);
  Val threads = countThreadsFor(2 * shares.getCost());
  Val numShares = select(threads == 1, 1, threads * kSparseTasksPerThread);
  threads.getEmitter().parallel(numShares, [&](Val share) {
    Product(machine, view, a)
        .multiplyShare(shares, shares.getShare(share, numShares));
  });
  shares.finish(/*width=*/1);
}
