//===- SoftmaxStage.cpp - Softmax within each segment ---------------------===//
//
// A member goes over its entries three times: for the maximum, for the sum, and
// to normalise. The sum of each batch joins a total that does not round, so the
// error stays within the budget in Normalizer.cpp at any length.
//
//===----------------------------------------------------------------------===//

#include "Emit/CompensatedSum.h"
#include "Stages.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

static Buffer allocate(const Layout &layout, const Fragments &fragments) {
  return Buffer::onHeap(layout.stage.element.getComputeType(),
                        fragments.getCount() * layout.features.getSize())
      .aligned();
}

SoftmaxStage::SoftmaxStage(const Layout &layout, const Fragments &fragments)
    : e(layout.chunk.getEmitter()), layout(layout),
      maxima(allocate(layout, fragments)), sums(allocate(layout, fragments)) {}

void SoftmaxStage::free() const {
  sums.free();
  maxima.free();
}

Normalizer SoftmaxStage::getNormalizer(const Features &features) const {
  return {e, layout.stage.attr, layout.stage.element, features.width};
}

Statistics SoftmaxStage::load(Val fragment, const Features &features) const {
  Val offset = fragment * layout.features.getSize() + features.first;
  return {maxima.get(offset, features.width), sums.get(offset, features.width)};
}

void SoftmaxStage::store(Statistics statistics, Val fragment,
                         const Features &features) const {
  e.when(features.exist & (Team(layout.shape).getMember() == 0), [&] {
    Val offset = fragment * layout.features.getSize() + features.first;
    maxima.set(offset, statistics.largest, features.width);
    sums.set(offset, statistics.sum, features.width);
  });
}

static Vals readAgain(const Worker &worker, ArrayRef<PlacedEntry> batch,
                      const Features &features) {
  const std::optional<Buffer> &input = worker.own.input;
  return llvm::map_to_vector<4>(batch, [&](const PlacedEntry &at) {
    return input ? worker.load(*input, at, features).front()
                 : worker.read(at, features).front();
  });
}

/// The sum of a member's exponentials.
static Val addUp(const Worker &worker, const Normalizer &normalizer,
                 const Features &features, Val shift, Val takesPart) {
  Type type = normalizer.getType(), f64 = worker.e.getF64Type();
  auto addBatch = [&](ArrayRef<PlacedEntry> batch, const Vals &before) -> Vals {
    Val sum;
    for (auto [x, at] :
         llvm::zip_equal(readAgain(worker, batch, features), batch)) {
      Val term = select(at.exists, normalizer.exp(x - shift), 0);
      sum = sum.isNull() ? term : sum + term;
    }
    if (type != f64)
      return {before.front() + sum.to(f64)};
    CompensatedSum after =
        CompensatedSum{before.front(), before.back()}.plus(sum);
    return {after.high, after.low};
  };
  Vals zeros(type == f64 ? 2 : 1, normalizer.getSum(f64).identity.front());
  Vals total = worker.forEachBatch(takesPart, zeros, addBatch);
  return type == f64 ? CompensatedSum{total.front(), total.back()}.total()
                     : total.front().to(type);
}

Statistics SoftmaxStage::findStatistics(const Worker &worker,
                                        const Features &features,
                                        Val isWanted) const {
  Team team(layout.shape);
  Normalizer normalizer = getNormalizer(features);
  Monoid maximum = normalizer.getMaximum();
  const std::optional<Buffer> &input = worker.own.input;
  // An entry that repeats another changes nothing here.
  auto raise = [&](ArrayRef<PlacedEntry> batch, Vals largest) {
    auto elements = llvm::map_to_vector(batch, [&](const PlacedEntry &at) {
      return worker.read(at, features);
    });
    for (auto [x, at] : llvm::zip_equal(elements, batch)) {
      largest = maximum.combine(largest, x);
      if (input)
        worker.store(*input, x, at, features);
    }
    return largest;
  };
  Vals own = worker.forEachBatch(
      features.exist & (isWanted | input.has_value()), maximum.identity, raise);

  Statistics statistics;
  statistics.largest = team.reduceInWarp(maximum, own).front();
  Val sum = addUp(worker, normalizer, features, statistics.getShift(),
                  features.exist & isWanted);
  statistics.sum =
      team.reduceInWarp(normalizer.getSum(normalizer.getType()), {sum}).front();
  return statistics;
}

void SoftmaxStage::measure(const Worker &worker) const {
  layout.forEachPanel(worker.turn, [&](const Features &features) {
    Statistics own = findStatistics(worker, features, e.boolean(true));
    e.when(worker.span.exists,
           [&] { store(own, worker.span.fragment, features); });
  });
}

void SoftmaxStage::merge(const Merge &merge, const Turn &turn) const {
  layout.forEachPanel(turn, [&](const Features &features) {
    Statistics merged = getNormalizer(features).merge(
        Team(layout.shape), select(features.exist, merge.count, 0),
        [&](Val i) { return load(merge.first + i * merge.stride, features); });
    e.when(merge.count > 0, [&] { store(merged, merge.first, features); });
  });
}

void SoftmaxStage::run(const Worker &worker) const {
  const Span &span = worker.span;
  layout.forEachPanel(worker.turn, [&](const Features &features) {
    Statistics own = findStatistics(worker, features, !span.isFragment);
    auto asList = [](Statistics some) { return Vals{some.largest, some.sum}; };
    Vals both = e.choose(
        span.isFragment & span.exists,
        [&] { return asList(load(span.firstFragment, features)); },
        [&] { return asList(own); });
    Statistics whole = {both.front(), both.back()};

    Normalizer normalizer = getNormalizer(features);
    auto normalize = [&](ArrayRef<PlacedEntry> batch, const Vals &) {
      Vals results = normalizer.normalize(
          normalizer.getNumerators(readAgain(worker, batch, features), whole),
          whole);
      for (auto [result, at] : llvm::zip_equal(results, batch))
        worker.write({result}, at, features);
      return Vals();
    };
    worker.forEachBatch(features.exist, {}, normalize);
  });
}
