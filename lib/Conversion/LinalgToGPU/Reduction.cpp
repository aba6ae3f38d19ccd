//===- Reduction.cpp - Teams of threads share the terms of an output ------===//
//
// Neighbouring threads take neighbouring terms or neighbouring outputs,
// whichever lie together in memory. If that leaves the device idle, the terms
// are split among several teams, and a second kernel adds up their totals.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"

#include "Kernel/GPU/Team.h"
#include "Kernel/Schedule.h"
#include "Target/GpuModel.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

namespace {
struct Reduction {
  explicit Reduction(Nest &nest);

  Vals getTerms(Val output, Val step) const;
  /// Combines `total` with what the outputs hold.
  void absorb(Val output, const Vals &total) const;

  Nest &nest;
  Monoid monoid;
  Reader terms;
  Axis outputs, depth;
  TeamShape shape;
  /// How many teams could share the terms of one output.
  Val numSplits;
};
} // namespace

static Monoid getMonoid(Emitter &e, ArrayRef<Reducer> reducers) {
  Monoid monoid;
  for (const Reducer &reducer : reducers)
    monoid.identity.push_back(reducer.identity(e));
  monoid.combine = [reducers](ArrayRef<Val> lhs, ArrayRef<Val> rhs) {
    Vals combined;
    for (auto [reducer, a, b] : llvm::zip_equal(reducers, lhs, rhs))
      combined.push_back(reducer.combine(a, b));
    return combined;
  };
  return monoid;
}

static TeamShape chooseShape(const Reader &terms, const Axis &outputs,
                             const Axis &depth) {
  auto countContiguous = [&](const Axis &axis) {
    Axis tail = axis.getLinearTail();
    int64_t count = llvm::count_if(terms.getInputs(), [&](const Access &input) {
      return input.getStride(tail).is(1);
    });
    // A lookup that chooses along the axis undoes what its index has gained.
    for (const Table &table : terms.getTables())
      count += terms.choosesAlong(tail, table)
                   ? -1
                   : table.getAccess().getStride(tail).is(1);
    return count;
  };
  Emitter &e = depth.getSize().getEmitter();
  int64_t blockSize = e.getGpu().reductionThreads;
  Val logColumns = countContiguous(outputs) > countContiguous(depth)
                       ? min(log2Ceil(outputs.getSize()), kLogWarpSize)
                       : e.index(0);
  return {logColumns,
          min(log2Ceil(depth.getSize() / e.getGpu().termsPerThread),
              llvm::Log2_64(blockSize) - logColumns),
          blockSize};
}

/// As many as fill the device, while each leaves its threads enough terms.
static Val countSplits(TeamShape shape, Val numOutputs, Val numSteps) {
  const GpuModel &gpu = numOutputs.getEmitter().getGpu();
  Val members = shape.getNumMembers();
  return max(
      min(gpu.busyBlocks * shape.blockSize / max(numOutputs * members, 1),
          numSteps / (members * gpu.termsPerSplit)),
      1);
}

Reduction::Reduction(Nest &nest)
    : nest(nest), monoid(getMonoid(nest.getEmitter(), nest.getReducers())),
      terms(nest.readTerms()),
      outputs(nest.getAxis(nest.getParallelDims(), terms)),
      depth(nest.getAxis(nest.getReducedDims(), terms)),
      shape(chooseShape(terms, outputs, depth)),
      numSplits(countSplits(shape, outputs.getSize(), depth.getSize())) {}

Vals Reduction::getTerms(Val output, Val step) const {
  Axis point(nest.getEmitter(), {}, {}, nullptr);
  return joinParts(
      terms.at(outputs, output).at(depth, step).evaluate({}, point, 0, 1));
}

void Reduction::absorb(Val output, const Vals &total) const {
  for (auto [reducer, access, part] :
       llvm::zip_equal(nest.getReducers(), nest.getOutputs(), total)) {
    Access place = access.at(outputs, output);
    place.store(reducer.combine(place.load().front(), part));
  }
}

/// Reduces `getTerms(output, step)` over the steps of each split, and passes
/// the total to `finish(output, split, total)` in one thread.
static void reduce(const Monoid &monoid, TeamShape shape, Val numOutputs,
                   Val numSteps, Val numSplits,
                   function_ref<Vals(Val, Val)> getTerms,
                   function_ref<void(Val, Val, const Vals &)> finish) {
  Emitter &e = numOutputs.getEmitter();
  Val numTasks = ceilDiv(numOutputs, shape.getNumColumns()) * numSplits;
  forEachTeam(shape, numTasks, [&](const Team &team, Val task, Val isActive) {
    Val split = task % numSplits, members = shape.getNumMembers();
    Val output = task / numSplits * shape.getNumColumns() + team.getColumn();
    Val exists = isActive & (output < numOutputs);
    Vals total = e.loop(split * members + team.getMember(),
                        select(exists, numSteps, 0), numSplits * members,
                        monoid.identity, [&](Val step, const Vals &sum) {
                          return monoid.combine(sum, getTerms(output, step));
                        });
    total = team.reduce(monoid, total);
    e.when(exists & (team.getMember() == 0),
           [&] { finish(output, split, total); });
  });
}

static void emitTeams(Reduction &r) {
  reduce(
      r.monoid, r.shape, r.outputs.getSize(), r.depth.getSize(),
      r.nest.getEmitter().index(1),
      [&](Val output, Val step) { return r.getTerms(output, step); },
      [&](Val output, Val, const Vals &total) { r.absorb(output, total); });
}

static void emitSplit(Reduction &r) {
  Emitter &e = r.nest.getEmitter();
  Val numOutputs = r.outputs.getSize();
  SmallVector<Buffer> totals;
  for (Val part : r.monoid.identity)
    totals.push_back(Buffer::onHeap(part.getType(), numOutputs * r.numSplits));
  reduce(
      r.monoid, r.shape, numOutputs, r.depth.getSize(), r.numSplits,
      [&](Val output, Val step) { return r.getTerms(output, step); },
      [&](Val output, Val split, const Vals &total) {
        for (auto [buffer, part] : llvm::zip_equal(totals, total))
          buffer.set(output * r.numSplits + split, part);
      });
  auto getTotals = [&](Val output, Val split) {
    return llvm::map_to_vector<4>(totals, [&](const Buffer &buffer) {
      return buffer.get(output * r.numSplits + split);
    });
  };
  reduce(r.monoid, {e.index(0), e.index(kLogWarpSize), r.shape.blockSize},
         numOutputs, r.numSplits, e.index(1), getTotals,
         [&](Val output, Val, const Vals &total) { r.absorb(output, total); });
  for (const Buffer &buffer : totals)
    buffer.free();
}

static const Schedules<Reduction>
    kSchedules(Hardware::Gpu, "linalg.reduction",
               {{"split",
                 {},
                 {"outputs are too few to fill the device, and have many terms",
                  [](Reduction &r) { return r.numSplits > 1; }},
                 emitSplit},
                {"teams", {}, {}, emitTeams}});

void device::emitReduction(Nest &nest) {
  Reduction reduction(nest);
  kSchedules.emit(nest.getEmitter(), reduction);
}
