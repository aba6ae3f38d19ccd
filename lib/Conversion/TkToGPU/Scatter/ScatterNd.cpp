//===- ScatterNd.cpp - scatter_nd on a GPU --------------------------------===//
//
// Threads spread over updates x slice, so a few large slices fill the device as
// well as many small ones. The schedules differ in how they treat duplicates:
//
//   direct    there are none
//   winners   `assign`: a hash table finds the last update of each row
//   atomic    they combine in memory, in any order
//   sorted    each row's updates combine in registers, and it is written once
//
// A failing scatter writes nothing, so an earlier launch checks the indices:
// one that reads them anyway, or else one of its own.
//
//===----------------------------------------------------------------------===//

#include "Conversion/TkToGPU/Schedules.h"
#include "Kernel/GPU/Atomics.h"
#include "Kernel/GPU/Device.h"
#include "Kernel/Schedule.h"
#include "Slices.h"
#include "Target/GpuModel.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

static Emitter &getEmitter(const ScatterView &view) {
  return view.list.getSize().getEmitter();
}

static void checkIndices(const ScatterView &view) {
  if (std::optional<Rule> rule = getIndexRule(view))
    enforce(*rule);
}

namespace {
/// An update within one plane. Threads that count through these, and then
/// through the inner axis, read the updates in the order of memory.
struct PlaneUpdate {
  static Val count(const ScatterView &view) {
    return view.list.getSize() * view.outer.getSize();
  }
  static PlaneUpdate get(const ScatterView &view, Val number) {
    if (view.countPlanes().is(1))
      return {view, number, number};
    Val size = view.positions.getSize();
    Val plane = number / size, update = number - plane * size;
    return {view.getPlane(plane), update, view.getFirstUpdate(plane) + update};
  }

  ScatterView plane;
  /// Its place in the list of the plane, and in the whole one.
  Val update, listed;
};
} // namespace

/// Applies the updates that are `chosen`, no two of which name the same row.
static void applyDistinct(const ScatterView &view,
                          function_ref<Val(Val update)> isChosen) {
  Emitter &e = getEmitter(view);
  Vectors vectors = Vectors::get(view.updates, Writer(view.dest), view.inner,
                                 {view.list, view.rows, view.outer});
  vectors.dispatch([&](int64_t width) {
    auto apply = [&](Val number, Val vector) {
      PlaneUpdate at = PlaneUpdate::get(view, number);
      Columns columns = {vector * width, width};
      ScatterView::Place place = at.plane.getPlace(at.update);
      Vals state = readUpdate(at.plane, at.update, columns);
      e.when(place.exists & isChosen(at.listed),
             [&] { combineInto(at.plane, place.row, columns, state); });
    };
    forEachCell(PlaneUpdate::count(view), view.inner.getSize() / width, apply);
  });
}

static void emitDirect(const ScatterView &view) {
  checkIndices(view);
  applyDistinct(view, [&](Val) { return getEmitter(view).boolean(true); });
}

//===----------------------------------------------------------------------===//
// Winners
//===----------------------------------------------------------------------===//

/// 2^64 over the golden ratio. Its multiples spread evenly in their high bits.
static constexpr uint64_t kHashFactor = 0x9e3779b97f4a7c15;
static constexpr int64_t kVacant = -1;

/// Probes from `slot` on for the one that belongs to the row of `update`. A
/// slot holds an update, and so needs no key of its own.
static Val claimSlot(const ScatterView &view, const Buffer &table, Val slot,
                     Val mask, Val update, Val row) {
  Emitter &e = update.getEmitter();
  auto isTaken = [&](const Vals &probed) {
    Val holder = Atomic(table, llvm::getSingleElement(probed))
                     .compareAndSwap(e.index(kVacant), update);
    return view.getPlace(select(holder == kVacant, update, holder)).row != row;
  };
  auto next = [&](const Vals &probed) {
    return Vals{(llvm::getSingleElement(probed) + 1) & mask};
  };
  return e.loopWhile({slot}, isTaken, next).front();
}

static void emitWinners(const ScatterView &view) {
  Emitter &e = getEmitter(view);
  Val numUpdates = view.list.getSize(), numRows = view.rows.getSize();
  Val logSize = log2Ceil(numUpdates) + 1, size = 1 << logSize;
  Buffer table = makeFilled(e.getIndexType(), min(size, numRows), kVacant);
  Buffer slots = Buffer::onHeap(e.getIndexType(), numUpdates);

  std::optional<Rule> rule = getIndexRule(view);
  forEachThread(numUpdates, [&](Val update) {
    ScatterView::Place place = view.getPlace(update);
    auto byHash = [&]() -> Vals {
      Val home = unsignedShiftRight(place.row * kHashFactor, 64 - logSize);
      return {claimSlot(view, table, home, size - 1, update, place.row)};
    };
    auto enter = [&] {
      Val slot =
          e.choose(numRows <= size, [&] { return Vals{place.row}; }, byHash)[0];
      Atomic(table, slot).raiseTo(update);
      slots.set(update, slot);
    };
    e.when(place.exists, enter, [&] {
      slots.set(update, 0);
      if (rule)
        rule->report(rule->findFault(update));
    });
  });
  applyDistinct(
      view, [&](Val update) { return table.get(slots.get(update)) == update; });
  slots.free();
  table.free();
}

//===----------------------------------------------------------------------===//
// Atomic
//===----------------------------------------------------------------------===//

/// Applies the updates `first`, `first + stride`, and so on, in the lanes of
/// `thread`. All loads come first: none could move up past an atomic.
static void applyAtomically(const ScatterView &view, Val first, Val stride,
                            Val thread, const AtomicLanes &lanes) {
  Emitter &e = getEmitter(view);
  Val numUpdates = PlaneUpdate::count(view);
  struct Loaded {
    Access row;
    Val exists;
    Vals state;
  };
  SmallVector<Loaded, 0> updates;
  for (int64_t i : llvm::seq(e.getGpu().scatterUnroll)) {
    Val number = first + stride * i;
    auto [plane, update, listed] =
        PlaneUpdate::get(view, min(number, numUpdates - 1));
    ScatterView::Place place = plane.getPlace(update);
    updates.push_back({plane.dest.at(plane.rows, place.row),
                       place.exists & (number < numUpdates),
                       view.combiner.lift(lanes.read(
                           plane.updates.at(plane.list, update), thread))});
  }
  for (const Loaded &update : updates)
    e.when(update.exists,
           [&] { lanes.combine(update.row, thread, update.state); });
}

static void emitAtomic(const ScatterView &view) {
  checkIndices(view);
  Val stride = ceilDiv(PlaneUpdate::count(view),
                       getEmitter(view).getGpu().scatterUnroll);
  auto launch = [&](const AtomicLanes &lanes) {
    forEachCell(stride, lanes.getThreadsPerRow(), [&](Val first, Val thread) {
      applyAtomically(view, first, stride, thread, lanes);
    });
  };
  AtomicLanes::dispatch(view.combiner, view.updates, view.dest, view.inner,
                        {view.list, view.rows, view.outer}, launch);
}

//===----------------------------------------------------------------------===//
// The choice
//===----------------------------------------------------------------------===//

static Val hasNoDuplicates(const ScatterView &view) {
  return getEmitter(view).boolean(ScatterKernelOp(view.op).getUnique()) |
         (view.positions.getSize() == 1);
}

/// A branch for one update would cost every program more kernels.
static Val isKnownToHaveNoDuplicates(const ScatterView &view) {
  return getEmitter(view).boolean(hasNoDuplicates(view).is(true));
}

static Val assigns(const ScatterView &view) {
  return getEmitter(view).boolean(view.combiner.is(CombinerKind::Assign));
}

static Val mayRace(const ScatterView &view) {
  // Even min and max of floats depend on the order, through zeros and NaNs.
  bool needsOrder = ScatterKernelOp(view.op).getDeterministic() &&
                    isa<FloatType>(view.dest.getElement().getComputeType());
  return getEmitter(view).boolean(hasAtomicForm(view.combiner) && !needsOrder) &
         !assigns(view);
}

static const Schedules<const ScatterView>
    kSchedules(Hardware::Gpu, "scatter_nd",
               {{"direct",
                 {"the op is unique, or has one position", hasNoDuplicates},
                 {"that is known at compile time", isKnownToHaveNoDuplicates},
                 emitDirect},
                {"winners", {"the kind is assign", assigns}, {}, emitWinners},
                {"atomic",
                 {"the kind is not assign, it combines parts of 4 or 8 bytes "
                  "one by one, and floats need not be deterministic",
                  mayRace},
                 {},
                 emitAtomic},
                {"sorted",
                 {"the kind is not assign",
                  [](const ScatterView &view) { return !assigns(view); }},
                 {},
                 emitSortedScatter}});

template <>
void device::emitSchedule(Emitter &e, ScatterKernelOp op) {
  ScatterView view = ScatterView::get(e, op);
  Val numUpdates = view.list.getSize();
  e.when(numUpdates != 0, [&] {
    e.when(
        view.rows.getSize() * view.slice.getSize() != 0,
        [&] { kSchedules.emit(e, view); }, [&] { checkIndices(view); });
  });
}
